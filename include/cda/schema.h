#pragma once

// What a model's data is, and the one way in for new data.

#include <optional>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"

namespace cda {

/// How pixels reach the network: as they are, over 255, over 65,535, or as fractions that they were already.
enum class Scale { plain, bytes, sixteen_bits, fractions };

/// It is inferred once, from the training rows, and saved with the model.
struct Schema {
  std::size_t width = 0;
  /// Of a table, or of an array that has sentinels or needs origins to keep its digits.
  std::vector<Column> columns;
  ColumnNames names;
  std::optional<std::size_t> first_index;  ///< Where the training file numbered its columns.

  std::optional<ImageShape> image;
  bool is_flat = true;        ///< The rows came without a shape, so `image` is only a guess.
  bool is_stretched = false;  ///< The pictures were brought to that shape as they were read.
  Scale scale = Scale::plain;
  float white = 0;  ///< In the training rows' units. 0 where they are no pixels of a known depth.

  bool has_whole_counts = false;  ///< The model takes counts, and none of training's had a fraction.
  std::string batch_key;          ///< Of cells, as in `CellNotes`.
  std::string counts_layer;
  Matrix gene_shares;  ///< Of training's molecules, for a model of cells. Later cells may lack a small part.

  bool is_table() const { return !columns.empty() && !(columns[0].layout && columns[0].layout->is_array); }
  /// What the training rows were divided by.
  float divisor() const { return scale == Scale::plain ? 1 : white; }
};

/// All of a schema that the rows alone decide. Their scale depends on the options too. It warns of what it
/// assumes, and throws InputError where a table is ambiguous.
Schema infer_schema(const Rows& rows, const Context& context = {});

/// Data as a model takes it, and the way back for results.
struct Conformed {
  Rows rows;   ///< In the schema's columns, order and scale.
  Rows given;  ///< In their own order and units. A table, and an array with origins, are coded as in `rows`.
  float factor = 1;                    ///< From the scale of `rows` to the units of `given`.
  std::vector<std::size_t> positions;  ///< Of the schema's columns in `given`. Empty if they are the same.

  /// Moves the columns of `results` to their places in `given`. Any further columns there get `filler`, or
  /// without one keep their values.
  Matrix in_given_order(Matrix results, std::optional<float> filler = {}) const;
};

/// Matches columns by ID or name, channels by layout, and pixels by depth. Cells where `mask` is not 0 become
/// gaps. No row's values depend on another row. It warns of what it assumes, and throws InputError if the
/// rows don't suit the schema.
Conformed conform(const Schema& schema, const Rows& rows, const Context& context = {},
                  const std::optional<Rows>& mask = {});

/// The columns by which `conform` reads a table's `rows`: the schema's, or else plain numbers.
std::vector<Column> columns_for(const Schema& schema, const Rows& rows);

/// The schema's columns as `rows` order them, unless those are a table. Results are less their origins.
std::vector<Column> columns_in_order_of(const Schema& schema, const Rows& rows);

/// `options` for `source`, with what training had: its words for a gap, and the size of its pictures.
ReadOptions read_options_for(const Schema& schema, const std::string& source, ReadOptions options = {});

}  // namespace cda
