#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace cda {

/// A class for each row.
struct Labels {
  static constexpr int missing = -1;

  std::vector<int> codes;            ///< For each row, an index into `classes`, or `missing`.
  std::vector<std::string> classes;  ///< Sorted: by value where all are numbers, else as text.

  /// An empty text is a missing label.
  static Labels from_text(std::span<const std::string> texts);

  Labels select(std::span<const std::size_t> rows) const;
  /// The same labels as indices into a classifier's classes. Throws InputError naming any it lacks.
  Labels recoded(const std::vector<std::string>& known_classes) const;
};

}  // namespace cda
