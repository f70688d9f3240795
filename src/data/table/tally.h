#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/table/words.h"

namespace cda {

/// How often each text occurs. Once it is full, it takes no new ones.
class Tally {
 public:
  struct Entry {
    std::string text;
    std::size_t count = 0;
  };

  void add(std::string_view text, std::size_t count = 1);
  /// Most frequent first, with the texts of one `matching_key` as one, in their usual spelling. Texts that
  /// differ in letter case stay apart where two of them are common.
  std::vector<Entry> merged() const;
  /// Of the cells that it saw before it was full, the share that were new.
  double novelty() const;
  double mean_words() const;
  /// The texts of `merged`.
  std::vector<std::string> texts() const;
  const TextMap<std::size_t>& counts() const { return counts_; }

 private:
  TextMap<std::size_t> counts_;
  std::size_t seen_ = 0;
};

/// Finds the one of some categories that a cell means, however it is spelt.
class CategoryIndex {
 public:
  explicit CategoryIndex(std::span<const std::string> categories);
  std::optional<std::size_t> find(std::string_view cell) const;

 private:
  /// From the strictest way to compare to the loosest. A key that two categories share finds neither.
  std::array<TextMap<std::optional<std::size_t>>, 4> by_key_;
};

/// The usual words for false and true in a tally, or `otherwise` if it has neither.
std::vector<std::string> boolean_spellings(const Tally& tally, std::vector<std::string> otherwise);

}  // namespace cda
