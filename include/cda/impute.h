#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "cda/context.h"
#include "cda/images.h"
#include "cda/matrix.h"
#include "cda/model.h"
#include "cda/rows.h"
#include "cda/table.h"

namespace cda {

constexpr std::size_t max_draws = 1000;

struct ImputeOptions {
  /// Cells that are not 0 here are gaps too. It has a row for each row, or one row's values for all of them.
  /// For colour images, a value may stand for all channels of a pixel.
  std::optional<Rows> mask;
  /// Which of the random imputations to make, counted from 0. Without one, each gap gets its best estimate.
  std::optional<std::size_t> draw;
  std::uint64_t seed = 0;
};

/// `rows` with their gaps filled and all other values as they were. A table's come in the model's columns.
/// Values are less their columns' origins.
Matrix impute(const Model& model, const Rows& rows, const ImputeOptions& options = {},
              const Context& context = {});

/// The same for rows that may not fit in memory: `take` gets them a chunk at a time, in order.
void impute_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                      const ImputeOptions& options = {}, const Context& context = {});

/// The same a row at a time, with all of an array's digits and with its origins.
void impute_exactly(const Model& model, const Rows& rows,
                    const std::function<void(std::span<const long double>)>& take,
                    const ImputeOptions& options = {}, const Context& context = {});

/// The fills alone, with NaN in each cell that stays. A category that the model doesn't know stays.
Matrix fills(const Model& model, const Rows& rows, const ImputeOptions& options = {},
             const Context& context = {});
/// The same for a table, with a warning of gaps in its other columns.
Matrix fills(const Model& model, const Table& table, const ImputeOptions& options = {},
             const Context& context = {});

/// What `Table::write` needs to fill the gaps in the model's columns, in the table's own spellings.
Table::Changes imputed_cells(const Model& model, const Table& table, const ImputeOptions& options = {},
                             const Context& context = {});

/// How to draw what `impute` gives. Nothing if the rows are not images.
std::optional<ImageFormat> imputed_format(const Model& model, const Rows& rows,
                                          const ImputeOptions& options = {});

}  // namespace cda
