#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "cda/labels.h"
#include "cda/matrix.h"
#include "cda/rows.h"
#include "cda/table.h"

namespace cda {

/// What tells rows apart where no table does, such as the files of pictures.
struct RowNames {
  std::string heading;
  std::vector<std::string> names;
};

struct Dataset {
  Rows rows;
  std::optional<Labels> labels;
  /// For each row, what it shows, such as a toy of NORB. A group is held out whole. Empty if rows stand
  /// alone.
  std::vector<int> groups;
  /// The text behind the rows, if they are a whole table's. A selection has none.
  std::optional<Table> table;
  std::optional<RowNames> row_names;  ///< A selection has none.
  bool is_stretched = false;          ///< Some pictures were brought to another size, or lost their colours.
  std::vector<std::string> warnings;  ///< What the reader left out or had to assume, a sentence each.

  /// The rows at `indices`, with their labels and groups. They share the values.
  Dataset select(const std::vector<std::size_t>& indices) const;
};

/// Throws InputError unless there is a label and a group for each row, where there are any.
void require_aligned(const Dataset& data);

/// Indices of rows, in rising order.
struct Split {
  std::vector<std::size_t> training;
  std::vector<std::size_t> validation;
};

/// Holds out about `share` of the rows, or of the groups, of each class. Every class keeps some for training.
Split hold_out(const Dataset& data, double share, std::uint64_t seed = 0);

/// The size that pictures are brought to.
struct PictureSize {
  std::size_t height = 0;
  std::size_t width = 0;
  std::optional<std::size_t> channels;  ///< 1 or 3. By default 3, unless every file is grey.
};

/// Where labels come from. With neither given, they are the source's own, if it has any.
struct ReadOptions {
  /// `--label`: a name, a position counted from 1, or "last". That column is taken out of the rows.
  /// In a .npz file, it may name an array.
  std::string label_column;
  /// `--labels`: a .npy or IDX file, "file.npz:name", or text with one label a line.
  std::filesystem::path labels_file;
  /// `--label-map`: labels to rename, each from the first text to the second. An empty one is no label.
  std::vector<std::pair<std::string, std::string>> label_map;
  TableOptions table;
  std::optional<PictureSize> resize;       ///< `--resize`.
  std::optional<std::size_t> first_index;  ///< `--first-index`: whether a LIBSVM file counts from 0 or 1.
  /// The names of a model's columns. Features of a 10x matrix that are no genes, such as antibodies, are left
  /// out unless they are among these. A gene has the first claim to a name.
  std::vector<std::string> kept_features;
  std::string batch_key;  ///< `--batch-key`: the column of an AnnData's obs that names each cell's batch.
  std::string
      counts_layer;  ///< `--counts-layer`: "X", a layer's name or "raw". By default, where counts are.
  std::string trained_batch_key;  ///< A model's, which serves if the data has that column.
};

/// Reads a path, an array in an archive ("file.npz:name") or a named set ("cifar10:train").
/// Bytes stay bytes; other numbers become float32. Throws InputError naming the file and the fault.
Dataset read_dataset(const std::string& source, const ReadOptions& options = {});

/// Throws InputError if `write_matrix` would refuse `destination`. Call it before long work.
void require_matrix_writable(const std::filesystem::path& destination);

/// Cells that go before each row of a CSV file, to tell which row it is.
struct RowPrefix {
  std::vector<std::string> names;
  std::function<std::vector<std::string>(std::size_t row)> cells;

  /// A table's identifiers, for the results of a model that has `columns`; or else any names of the rows.
  static RowPrefix identifiers_of(const Dataset& data, const std::vector<Column>& columns);
};

/// Writes a .npy or .csv file, whole or not at all. The destination "-" means CSV on `standard_output`.
/// `column_names`, one for each column, make the CSV's header; without any it has none.
/// In a .npy file, each row takes the shape of `image`, if there is one.
void write_matrix(const std::filesystem::path& destination, const Matrix& matrix,
                  const std::vector<std::string>& column_names, std::ostream& standard_output,
                  const std::optional<ImageShape>& image = {}, const RowPrefix& prefix = {});

/// Writes a label for each row to the same destinations. A CSV has the header "label". A .npy file holds
/// int64 if every class is spelt as a whole number, and else text.
void write_labels(const std::filesystem::path& destination, const Labels& labels,
                  std::ostream& standard_output, const RowPrefix& prefix = {});

/// Whether the path is a picture's file, or a folder that has some.
bool is_pictures(const std::filesystem::path& path);

}  // namespace cda
