#pragma once

// Products for few classes. There a general matrix product spends its time waiting for rows from memory;
// these fetch the next block of rows while they work on this one.

#include <cstddef>
#include <span>

namespace cda::probe {

/// The kernels work on whole tiles. Each size is padded with zeros to a multiple of these.
constexpr std::size_t row_tile = 4;
constexpr std::size_t class_tile = 5;
constexpr std::size_t column_tile = 64;

struct Shape {
  std::size_t rows;
  std::size_t classes;
  std::size_t columns;
  std::size_t stride;  ///< From one row to the next, in all matrices that have `columns`. They are aligned.
};

/// Rows of `length` values to bring into the cache, as far as the work lasts.
struct Upcoming {
  std::span<const float* const> rows;
  std::size_t length = 0;
};

/// out = (row − mean) · factor
void scale_row(const float* row, const float* mean, const float* factor, std::size_t count, float* out);

/// scores = block weightsᵀ
void score_block(Shape shape, const float* block, const float* weights, float* scores, Upcoming upcoming);

/// gradient += residualsᵀ block
void add_block_gradient(Shape shape, const float* block, const float* residuals, float* gradient,
                        Upcoming upcoming);

}  // namespace cda::probe
