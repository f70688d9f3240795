#pragma once

#include <functional>

#include "cda/tasks.h"

namespace cda {

/// Finds the gaps of some rows, and what belongs in them. The model and the options must outlive it.
class Filler {
 public:
  /// Gets the fills of the rows from `first` on, like `input().given` and with NaN in each known cell.
  using Visit = std::function<void(std::size_t first, const Matrix& fills)>;

  Filler(const Model& model, const Rows& rows, const ImputeOptions& options, const Context& context);

  const Conformed& input() const { return input_; }
  void for_each_chunk(const Visit& visit, const Context& context) const;

 private:
  Matrix fills_of(const Matrix& gappy, const Matrix& filled) const;

  const Model& model_;
  const ImputeOptions& options_;
  Conformed input_;
};

}  // namespace cda
