#include <functional>
#include <map>

#include "cda/report.h"
#include "cda/text.h"
#include "report/page.h"
#include "report/sections.h"

namespace cda {
namespace {

constexpr std::size_t most_cards_across = 4;

/// The filters of one block of a first layer.
struct Card {
  const ReportedModel* shown;
  const BlockStatistics* block;
  std::size_t first_unit;
};

/// Noisiest first.
using CardsByLevel = std::map<double, std::vector<Card>, std::greater<>>;

CardsByLevel cards_by_level(ReportedModels reported) {
  CardsByLevel levels;
  for (const ReportedModel& shown : reported) {
    std::size_t first_unit = 0;
    for (const BlockStatistics& block : shown.blocks) {
      if (block.layer == 1) levels[block.noise].push_back({&shown, &block, first_unit});
      first_unit += block.units;
    }
  }
  return levels;
}

Html draw_card(const Card& card, const Renderer& view, bool names_the_model) {
  const auto& [shown, block, first_unit] = card;
  Matrix strongest(std::min(block->units, view.max_filters()), shown->filters.cols());
  std::copy_n(shown->filters.row(first_unit).data(), strongest.values().size(), strongest.data());

  std::string name = fmt::format("Block {}", block->block);
  if (names_the_model) {
    const bool is_whole = block->units == shown->filters.rows();
    name = is_whole ? shown->name : fmt::format("{}, block {}", shown->name, block->block);
  }
  const std::string part =
      strongest.rows() < block->units ? fmt::format("the first {} of ", strongest.rows()) : "";
  return figure(name, fmt::format("noise {:g} · {}{}", block->noise, part, counted(block->units, "unit")),
                view.draw_filters(strongest, name + "'s filters"));
}

/// A line of cards for each level. Levels that have one card each share their lines.
Html draw_side_by_side(const CardsByLevel& levels, bool are_pictures) {
  std::size_t widest = 0;
  for (const auto& [level, cards] : levels) widest = std::max(widest, cards.size());
  const std::size_t across =
      are_pictures ? std::min(widest > 1 ? widest : levels.size(), most_cards_across) : 1;

  Html lines;
  Html all;
  for (const auto& [level, cards] : levels) {
    Html line;
    for (const Card& card : cards) line += draw_card(card, *card.shown->view(across), true);
    lines += side_by_side(line, across);
    all += line;
  }
  return widest > 1 ? lines : side_by_side(all, across);
}

}  // namespace

Html filters_section(ReportedModels reported) {
  const CardsByLevel levels = cards_by_level(reported);
  std::string introduction = "Each block of units learns from its own level of noise.";
  if (most_layers(reported) > 1) introduction += " These are of the first layer.";
  for (const ReportedModel& shown : reported) {
    const std::string key = shown.view()->filter_key();
    if (introduction.find(key) == std::string::npos) introduction += " " + key;
  }
  if (reported.size() > 1) {
    const bool are_pictures =
        std::ranges::all_of(reported, [](const ReportedModel& e) { return e.picture.has_value(); });
    return section("Filters", introduction, draw_side_by_side(levels, are_pictures));
  }
  const auto view = reported[0].view();
  Html figures;
  for (const auto& [level, cards] : levels) {
    for (const Card& card : cards) figures += draw_card(card, *view, false);
  }
  return section("Filters", introduction, figures);
}

}  // namespace cda
