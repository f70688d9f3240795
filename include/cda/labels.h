#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace cda {

/// A class for each row.
struct Labels {
  static constexpr int missing = -1;

  std::vector<int> codes;            ///< For each row, an index into `classes`, or `missing`.
  std::vector<std::string> classes;  ///< Sorted: by value where all are numbers, else as text.

  /// An empty text is a missing label.
  static Labels from_text(std::span<const std::string> texts);

  /// Throws InputError if a code is none of the classes'.
  void validate() const;

  /// Whether they measure something, or name each row, rather than sort rows into classes.
  bool is_quantity() const;
  /// Throws InputError if they do.
  void require_classes() const;
  Labels select(std::span<const std::size_t> rows) const;
  /// With each class that is the first of a pair called by the second. Classes may merge or become missing.
  Labels renamed(const std::vector<std::pair<std::string, std::string>>& new_names) const;
  /// The same labels as indices into a classifier's classes. Letter case is forgiven where that leaves no
  /// doubt. Throws InputError naming any it lacks.
  Labels recoded(const std::vector<std::string>& known_classes) const;
};

}  // namespace cda
