#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "cda/labels.h"
#include "cda/matrix.h"

namespace cda::probe {

/// Some rows of a feature matrix that someone else owns, each with its class.
struct Examples {
  const Matrix* features = nullptr;
  std::vector<std::size_t> rows;
  std::vector<int> codes;

  std::size_t size() const { return rows.size(); }
  const float* row(std::size_t i) const { return features->row(rows[i]).data(); }
  void add(std::size_t row_index, int code) {
    rows.push_back(row_index);
    codes.push_back(code);
  }
  bool operator==(const Examples&) const = default;
};

/// The rows that have a label, of which there must be one. `name`, such as "training", is for messages.
Examples labelled_examples(const Matrix& features, const Labels& labels, std::string_view name);
/// The same, with the labels matched by name to `classes`.
Examples labelled_examples(const Matrix& features, const Labels& labels, std::string_view name,
                           const std::vector<std::string>& classes);

/// Throws InputError at the first value that is not finite, or so large that sums would overflow.
void check_values(const Matrix& features, std::string_view name);

}  // namespace cda::probe
