#pragma once

#include <string>
#include <vector>

namespace cda::cli {

/// The lines with their cells in aligned columns. The first `left` are set flush left, and the rest flush
/// right.
std::string text_table(const std::vector<std::vector<std::string>>& lines, std::size_t left = 1);

}  // namespace cda::cli
