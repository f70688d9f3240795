#include "cda/text.h"

#include <algorithm>

#include "cda/matrix.h"

namespace cda {
namespace {

constexpr std::size_t max_slips = 3;

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  BasicMatrix<std::size_t> d(a.size() + 1, b.size() + 1);
  for (std::size_t i = 0; i <= a.size(); ++i) d(i, 0) = i;
  for (std::size_t j = 0; j <= b.size(); ++j) d(0, j) = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    for (std::size_t j = 1; j <= b.size(); ++j) {
      d(i, j) =
          std::min({d(i - 1, j) + 1, d(i, j - 1) + 1, d(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) d(i, j) = std::min(d(i, j), d(i - 2, j - 2) + 1);
    }
  }
  return d(a.size(), b.size());
}

}  // namespace

std::string did_you_mean(std::string_view word, std::span<const std::string> known) {
  std::string suggestion;
  std::size_t least = std::clamp<std::size_t>(word.size() / 3, 1, max_slips) + 1;
  for (const std::string& candidate : known) {
    if (word.size() > candidate.size() + max_slips) continue;
    const bool shortened = word.size() > max_slips && candidate.starts_with(word);
    const std::size_t distance = shortened ? 1 : edit_distance(word, candidate);
    if (distance >= least) continue;
    least = distance;
    suggestion = " Did you mean '" + candidate + "'?";
  }
  return suggestion;
}

}  // namespace cda
