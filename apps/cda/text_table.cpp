#include "text_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace cda::cli {

std::string text_table(const std::vector<std::vector<std::string>>& lines, std::size_t left) {
  constexpr std::size_t widest = 40;  // One long name must not push all other lines apart.
  std::vector<std::size_t> widths(lines.front().size());
  for (const auto& cells : lines) {
    for (std::size_t k = 0; k < cells.size(); ++k)
      widths[k] = std::max(widths[k], std::min(cells[k].size(), widest));
  }
  std::string text;
  for (const auto& cells : lines) {
    for (std::size_t k = 0; k < cells.size(); ++k)
      text += k < left ? fmt::format("{:<{}}  ", cells[k], widths[k])
                       : fmt::format("{:>{}}  ", cells[k], widths[k]);
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace cda::cli
