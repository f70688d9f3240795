#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/matrix.h"
#include "cda/matrix_writer.h"
#include "cda/model.h"
#include "cda/rows.h"
#include "cda/table.h"

namespace cda {

struct DenoiseOptions {
  /// The standard deviation of the images' Gaussian noise, in their own units. By default each one's is
  /// estimated.
  std::optional<double> sigma;
  /// Return the network's reconstruction after one pass, however clean a row looks.
  bool one_pass = false;
};

/// The clean rows behind noisy ones, on the scale that they were given in. Images are changed as much as
/// their own noise calls for, and clipped to the range of pixels. Other rows, and all rows of a model that
/// learnt from pairs, get one pass. docs/denoise.md has the method.
Matrix denoise(const Model& model, const Rows& rows, const DenoiseOptions& options = {},
               const Context& context = {});

/// The same, for more rows than memory holds: `take` gets one chunk after another.
void denoise_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                       const DenoiseOptions& options = {}, const Context& context = {});

constexpr std::size_t max_draws = 1000;

struct ImputeOptions {
  /// Cells that are not 0 here are gaps too. It has a row for each row, or one row's values for all of them.
  /// For colour images, a value may stand for all channels of a pixel.
  std::optional<Rows> mask;
  /// Which of the random imputations to make, counted from 0. Without one, each gap gets its best estimate.
  std::optional<std::size_t> draw;
  std::uint64_t seed = 0;
  /// The columns to fill: names, or positions from 1. By default all, but for their structural gaps.
  std::vector<std::string> columns;
  bool fills_structural_gaps = false;
  /// Is told how many cells were filled in each of the model's columns.
  std::function<void(std::span<const std::size_t>)> on_filled;
};

/// `rows` with their gaps filled and all other values as they were. A table's come in the model's columns.
/// Values are less their columns' origins.
Matrix impute(const Model& model, const Rows& rows, const ImputeOptions& options = {},
              const Context& context = {});

/// The same a row at a time, for rows that may not fit in memory, with all of an array's digits and with its
/// origins.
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

struct SampleOptions {
  std::size_t steps = 4;  ///< Of corrupting and reconstructing. 0 gives the chain's start.
  std::uint64_t seed = 0;
  /// For a table: columns, each with the text of the value that all samples are to have.
  std::vector<std::pair<std::string, std::string>> given;
};

/// New rows like the training rows and on their scale, each from a chain of its own through the first layer.
/// Throws InputError for a model that learnt from pairs, or from counts.
Matrix sample(const Model& model, std::size_t count, const SampleOptions& options = {},
              const Context& context = {});

/// How samples compare with real rows. For both shares, 0.5 is ideal.
struct SampleCheck {
  double detector_auc = 0;  ///< Of a forest that tells samples from real rows.
  /// How often a sample lies nearer to a real row than a real row does to another.
  double nearer = 0;
  std::size_t copies = 0;  ///< Samples that equal a real row.
};

/// Of what `sample` gave. Throws InputError unless there are 20 of each.
SampleCheck check_samples(const Model& model, const Matrix& samples, const Rows& real,
                          const Context& context = {});

/// One value of each for each row, which depends on no other row.
struct Scores {
  std::vector<float> scores;  ///< Higher is more unusual. A usual row has about 1.
  /// How often a normal row is at least as unusual. NaN for a model that was only trained in parts.
  std::vector<double> p_values;
};

/// Anomaly scores. A note says so if the p-values compare with rows that the network has learnt from.
Scores score(const Model& model, const Rows& rows, const Context& context = {});

/// Each column's part of each row's score: rows × the model's columns. A gap has none.
Matrix score_contributions(const Model& model, const Rows& rows, const Context& context = {});

/// Writes scores whole or not at all, to the destinations of `write_matrix`. A .npy file
/// holds them as one vector. A CSV file has a table's identifiers, "score", "p_value", and the names of the
/// `top` columns that contributed most. Returns how many rows have a p-value under 0.05.
std::size_t write_scores(const std::filesystem::path& destination, const Model& model, const Dataset& data,
                         std::size_t top, std::ostream& standard_output, const Context& context = {});

/// Writes a CSV file that lists each suspect cell, with the value expected there and its 95% range. Returns
/// how many there are. Throws InputError unless the model has the conditional loss.
std::size_t write_suspect_cells(const std::filesystem::path& destination, const Model& model,
                                const Dataset& data, std::ostream& standard_output,
                                const Context& context = {});

/// The name of one of the model's columns. One that has none is "column_N".
std::string column_name(const Model& model, std::size_t column);

/// An error of the column's `ColumnFit` in words, such as "12.5% wrong" or "±3.1".
std::string error_text(const Model& model, std::size_t column, float error);

/// How to draw what a task makes of `rows`, or without any, samples. Nothing unless they or the model are of
/// images.
std::optional<ImageFormat> image_format(const Model& model, const std::optional<Rows>& rows = {},
                                        const std::optional<Rows>& mask = {});

/// How rows like a model's own are written.
struct RowsLayout {
  std::optional<ImageFormat> picture;
  std::optional<ImageShape> array_item;  ///< The shape of a row in a .npy file.
  std::vector<std::string> column_names;
  std::vector<Column> columns;  ///< Of a table, or of an array that has origins.
  bool is_table = false;
  RowPrefix identifiers;
  std::optional<Table> source;  ///< That the rows came from, if any.
};

/// For what a task makes of `data`, or without any for samples.
RowsLayout layout_of(const Model& model, const Dataset* data = nullptr);

/// Throws InputError if `write_rows` would refuse `count` rows. Call it before long work.
void require_writable(const std::filesystem::path& path, const RowsLayout& layout, std::size_t count);

/// To the destinations of `write_matrix`. Images can also go to one .png sheet, or to a folder of PNG files.
void write_rows(const std::filesystem::path& path, const Matrix& rows, const RowsLayout& layout,
                std::ostream& standard_output, const Context& context = {});

/// Writes the best estimates, or each of the draws, in the form that `path` asks for. Returns the files.
std::vector<std::filesystem::path> write_imputed(const std::filesystem::path& path, const Model& model,
                                                 const Dataset& data, const ImputeOptions& options,
                                                 std::optional<std::size_t> draws,
                                                 std::ostream& standard_output, const Context& context = {});

}  // namespace cda
