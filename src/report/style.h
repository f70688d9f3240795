#pragma once

namespace cda {

inline constexpr int series_colours = 6;

inline constexpr const char* style_sheet = R"(
:root {
  color-scheme: light dark;
  --page: #f6f6f3; --card: #fff; --ink: #1d2126; --muted: #626a75; --line: #e3e4e2;
  --series-0: #2563c9; --series-1: #d9601a; --series-2: #12866a;
  --series-3: #9448bc; --series-4: #c2305c; --series-5: #8a7410;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #121417; --card: #1c1f24; --ink: #e8eaed; --muted: #9aa3ae; --line: #30353c;
    --series-0: #6ea8ff; --series-1: #ff9d5c; --series-2: #46cfa9;
    --series-3: #cb94ec; --series-4: #ff80a4; --series-5: #dcc552;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1020px; margin: 0 auto; padding: 48px 20px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word;
}
h1 { margin: 0; font-size: 30px; line-height: 1.25; letter-spacing: -.02em; }
h2 { margin: 48px 0 0; font-size: 21px; letter-spacing: -.01em; }
p { max-width: 52em; margin: 4px 0 16px; }
p, span, dt, footer, td:last-child { color: var(--muted); }
footer { margin-top: 48px; font-size: 13px; }

figure, .tiles > div { border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
figure { margin: 0 0 14px; padding: 14px 18px 18px; overflow-x: auto; break-inside: avoid; }
figcaption { margin-bottom: 10px; }
figcaption span { margin-left: 8px; }
img, svg { display: block; width: 100%; }
img { image-rendering: pixelated; }
.cards { display: grid; grid-template-columns: repeat(var(--across), minmax(0, 1fr)); column-gap: 14px; }
.cards figcaption span { display: block; margin: 0; font-size: 13px; }

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 14px; margin: 24px 0; }
.tiles > div { padding: 12px 16px; overflow-wrap: anywhere; }
.tiles dt, .tiles span { font-size: 13px; }
.tiles dd { margin: 0; }
.tiles b { display: block; font-size: 22px; letter-spacing: -.02em; }

.strip { display: grid; grid-template-columns: 120px minmax(0, 1fr); gap: 0 12px; align-items: center; margin-top: 6px; }
.strip > div { font-size: 14px; line-height: 1.3; }
.strip > div > span { display: block; font-size: 12px; }
.columns { display: flex; margin: 6px 0 0; padding: 0; list-style: none; font-size: 11px; line-height: 1; }
.columns li { display: flex; flex: 1; justify-content: center; align-items: start; min-width: 0; }
.columns span { flex: none; max-height: 12em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.columns span { writing-mode: vertical-rl; }

table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 6px 20px 6px 0; border-top: 1px solid var(--line); text-align: left; vertical-align: baseline; }
th, td:nth-child(2) { font: 13px ui-monospace, monospace; white-space: nowrap; }
td:nth-child(2) { font-weight: bold; }

.comparison th, .matrix th { border: 0; color: var(--muted); font: 13px system-ui, sans-serif; }
.comparison tr > td, .matrix tr > td { display: table-cell; color: var(--ink); font: inherit; white-space: nowrap; }
.comparison, .matrix { font-variant-numeric: tabular-nums; }
.matrix { width: auto; border-collapse: separate; border-spacing: 3px; font-size: 17px; }
.matrix tr > * { padding: 6px 14px; border: 0; text-align: center; vertical-align: middle; }
.matrix tr > td { min-width: 130px; height: 68px; border-radius: 6px; background: rgb(47 116 224 / var(--shade, 0)); }
.matrix span { display: block; color: inherit; font-size: 12px; opacity: .8; }

svg { min-width: 560px; }
svg text { fill: var(--muted); font-size: 13px; }
svg .grid { stroke: var(--line); }
svg .mark { color: var(--muted); stroke: currentColor; stroke-dasharray: 4 4; }
svg polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
svg circle { fill: currentColor; }
svg .star { fill: currentColor; stroke: var(--card); stroke-width: 1.5; }
.legend { display: flex; flex-wrap: wrap; gap: 0 20px; margin: 8px 0 0; padding: 0; list-style: none; font-size: 13px; }
.legend i { display: inline-block; width: 22px; margin-right: 6px; border-top-width: 3px; vertical-align: middle; }

@media (max-width: 600px) {
  .strip, .cards { grid-template-columns: minmax(0, 1fr); }
  .strip > div > span { display: inline; }
  table:not(.comparison, .matrix) td:last-child { display: none; }
}
)";

}  // namespace cda
