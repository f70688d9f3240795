#include "report/chart.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "report/style.h"

namespace cda {
namespace {

using Point = LineChart::Point;

// The drawing and the plot within it, in SVG units.
constexpr double width = 940;
constexpr double height = 320;
constexpr double left = 84;
constexpr double right = width - 24;
constexpr double top = 24;
constexpr double bottom = height - 48;

constexpr std::size_t max_line_points = 1000;
constexpr std::size_t max_dots = 60;

struct LineStyle {
  const char* name;    ///< In CSS.
  const char* dashes;  ///< In SVG.
};
constexpr LineStyle line_styles[] = {{"solid", "none"}, {"dashed", "8 5"}, {"dotted", "2 4"}};

/// Maps values to positions, and has ticks at multiples of 1, 2 or 5 times a power of ten.
class Axis {
 public:
  Axis(const std::vector<Point>& points, double Point::*coordinate, double start, double end)
      : start_(start), end_(end) {
    const auto [least, most] = std::ranges::minmax(points, {}, coordinate);
    const double size = std::max(std::abs(least.*coordinate), std::abs(most.*coordinate));
    const double extent = most.*coordinate - least.*coordinate;
    const double margin = extent > 1e-6 * size ? 0.04 * extent : size > 0 ? 0.1 * size : 1;
    low_ = least.*coordinate - margin;
    high_ = most.*coordinate + margin;

    const double rough_step = (high_ - low_) / 7;
    const double power = std::pow(10, std::floor(std::log10(rough_step)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= rough_step) step_ = factor * power;
    }
    const auto is_whole = [&](const Point& point) {
      return point.*coordinate == std::round(point.*coordinate);
    };
    if (std::ranges::all_of(points, is_whole)) step_ = std::max(step_, 1.0);
  }

  double position(double value) const { return start_ + (value - low_) / (high_ - low_) * (end_ - start_); }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (auto i = std::llround(std::ceil(low_ / step_)); i * step_ <= high_; ++i) values.push_back(i * step_);
    return values;
  }

 private:
  double start_;
  double end_;
  double low_ = 0;
  double high_ = 0;
  double step_ = 1;
};

std::vector<Point> finite_points(const LineChart::Series& series) {
  std::vector<Point> points;
  std::ranges::copy_if(series.points, std::back_inserter(points),
                       [](const Point& point) { return std::isfinite(point.x) && std::isfinite(point.y); });
  return points;
}

/// Keeps the lowest and the highest point of each run, so that a spike survives.
std::vector<Point> thinned(const std::vector<Point>& points) {
  if (points.size() <= max_line_points) return points;
  constexpr std::size_t runs = max_line_points / 2;
  std::vector<Point> kept;
  for (std::size_t run = 0; run < runs; ++run) {
    const auto [lowest, highest] =
        std::ranges::minmax_element(points.data() + points.size() * run / runs,
                                    points.data() + points.size() * (run + 1) / runs, {}, &Point::y);
    kept.insert(kept.end(), {*std::min(lowest, highest), *std::max(lowest, highest)});
  }
  return kept;
}

Html draw_axes(const LineChart& chart, const Axis& x, const Axis& y) {
  Html svg;
  for (const double tick : y.ticks()) {
    svg += html(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/>)"
                R"(<text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:.8g}</text>)",
                left, y.position(tick), right, left - 8, tick);
  }
  for (const double tick : x.ticks()) {
    svg += html(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:.8g}</text>)", x.position(tick),
                bottom + 20, tick);
  }
  svg += html(R"(<path class="grid" d="M{} {}V{}H{}" fill="none"/>)", left, top, bottom, right);
  svg += html(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left + right) / 2, height - 4,
              chart.x_label);
  svg += html(R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
              (top + bottom) / 2, chart.y_label);
  return svg;
}

Html colour_of(std::optional<std::size_t> series) {
  return series ? html(R"css( style="color: var(--series-{})")css", *series % series_colours) : Html{};
}

/// Dots have no dashes to tell them apart, so past the palette their hues go round by the golden angle.
Html dot_colour_of(std::size_t series) {
  if (series < series_colours) return colour_of(series);
  return html(R"css( style="color: hsl({} 55% {}%)")css", series * 137 % 360, 35 + series % 3 * 15);
}

/// Leaves out a line or a label that would run into the one before it.
Html draw_marks(const std::vector<LineChart::Mark>& marks, const Axis& x) {
  constexpr double line_spacing = 4;
  constexpr double letter_width = 8;
  Html svg;
  double next_line = left;
  double next_label = 0;
  for (const auto& mark : marks) {
    const double at = x.position(mark.x);
    if (!(at >= next_line && at <= right)) continue;
    next_line = at + line_spacing;
    svg += html(R"(<path class="mark" d="M{:.1f} {}V{}"{}/>)", at, top, bottom, colour_of(mark.series));
    const double half_label = letter_width * static_cast<double>(mark.label.size() + 1) / 2;
    if (at - half_label < next_label) continue;
    next_label = at + half_label;
    svg += html(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", at, top - 8, mark.label);
  }
  return svg;
}

Html draw_line(const std::vector<Point>& points, const Axis& x, const Axis& y) {
  Html path;
  Html dots;
  for (const Point& point : thinned(points)) {
    path += html("{:.1f},{:.1f} ", x.position(point.x), y.position(point.y));
    if (points.size() > max_dots) continue;
    dots += html(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{:g}: {:g}</title></circle>)",
                 x.position(point.x), y.position(point.y), point.x, point.y);
  }
  return html(R"(<polyline points="{}"/>{})", path, dots);
}

Html draw_dots(const std::vector<Point>& points, const Axis& x, const Axis& y) {
  Html dots;
  for (const Point& point : points) {
    dots += html(R"(<circle cx="{:.0f}" cy="{:.0f}" r="2.5"/>)", x.position(point.x), y.position(point.y));
  }
  return html(R"(<g opacity="0.6">{}</g>)", dots);
}

Html draw_star(const Point& point, const Axis& x, const Axis& y) {
  return html(
      R"(<path class="star" d="M{:.1f} {:.1f}m0-12 3.2 7.6 8.2.7-6.2 5.4 1.9 8-7.1-4.3-7.1 4.3 1.9-8-6.2-5.4 8.2-.7z">)"
      "<title>{:g}: {:g}</title></path>",
      x.position(point.x), y.position(point.y), point.x, point.y);
}

}  // namespace

Html draw(const LineChart& chart) {
  std::vector<Point> all_points;
  for (const auto& series : chart.series)
    std::ranges::copy(finite_points(series), std::back_inserter(all_points));
  if (all_points.empty()) return {};
  const Axis x(all_points, &Point::x, left, right);
  const Axis y(all_points, &Point::y, bottom, top);

  Html lines;
  Html stars;
  Html legend;
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const LineChart::Series& series = chart.series[i];
    if (series.points.empty()) continue;
    // Once the colours run out, dashes tell the lines apart.
    const std::size_t round = chart.is_scatter ? 0 : i / series_colours % std::size(line_styles);
    const Html colour = chart.is_scatter ? dot_colour_of(i) : colour_of(i);
    lines += html("<g{} stroke-dasharray=\"{}\">{}</g>\n", colour, line_styles[round].dashes,
                  (chart.is_scatter ? draw_dots : draw_line)(finite_points(series), x, y));
    if (series.star) stars += html("<g{}>{}</g>\n", colour_of(i), draw_star(*series.star, x, y));
    legend += html(R"(<li{}><i style="border-top-style: {}"></i><span>{}</span></li>)", colour,
                   line_styles[round].name, series.name);
  }
  lines += stars;
  return html("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{} by {}\">\n{}\n{}\n{}</svg>\n{}", width,
              height, chart.y_label, chart.x_label, draw_axes(chart, x, y), draw_marks(chart.marks, x), lines,
              chart.series.size() > 1 ? html("<ul class=\"legend\">{}</ul>\n", legend) : Html{});
}

}  // namespace cda
