#include <fmt/format.h>

#include <fstream>

#include "cda/cells.h"
#include "cda/error.h"
#include "core/text.h"
#include "io/hdf5/anndata.h"

namespace cda {
namespace hdf5 {
namespace {

Node encoded(Node node, const char* type, const char* version) {
  node.set("encoding-type", type);
  node.set("encoding-version", version);
  return node;
}

/// Rows without names are numbered.
Node add_frame(const Node& root, const char* name, std::vector<std::string> index, std::size_t size) {
  while (index.size() < size) index.push_back(std::to_string(index.size()));
  Node frame = encoded(root.add_group(name), "dataframe", "0.2.0");
  frame.set("_index", "_index");
  frame.set("column-order", std::vector<std::int64_t>());
  encoded(frame.add_texts("_index", index), "string-array", "0.2.0");
  return frame;
}

void fill_anndata(const Node& root, const Dataset& data) {
  const Rows& rows = data.rows;
  encoded(root, "anndata", "0.1.0");
  add_frame(root, "obs", data.row_names.value_or(RowNames()).names, rows.count());
  const Node var = add_frame(root, "var", rows.names().names, rows.width());
  if (!rows.names().ids.empty()) {
    encoded(var.add_texts("gene_ids", rows.names().ids), "string-array", "0.2.0");
    var.set("column-order", "gene_ids", true);
  }
  const Node matrix = encoded(root.add_group("X"), "csr_matrix", "0.1.0");
  matrix.set("shape",
             std::vector{static_cast<std::int64_t>(rows.count()), static_cast<std::int64_t>(rows.width())});
  const Node stored_values = matrix.add_array<float>("data");
  const Node stored_columns = matrix.add_array<std::int64_t>("indices");
  std::vector<std::int64_t> starts{0};
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    std::vector<float> values;
    std::vector<std::int64_t> columns;
    for (std::int64_t j = 0; j < std::ssize(row); ++j) {
      if (row[j] == 0) continue;
      values.push_back(row[j]);
      columns.push_back(j);
    }
    stored_values.append<float>(values);
    stored_columns.append<std::int64_t>(columns);
    starts.push_back(starts.back() + std::ssize(values));
  }
  matrix.add_array<std::int64_t>("indptr").append<std::int64_t>(starts);
}

void add_result(const Node& root, const Dataset& data, const CellResult& result) {
  const bool is_layer = result.kind == CellResult::Kind::counts;
  const char* group_name = is_layer ? "layers" : "obsm";
  const Node group =
      root.has(group_name) ? root[group_name] : encoded(root.add_group(group_name), "dict", "0.1.0");
  const std::vector<std::size_t> columns =
      is_layer ? columns_for_layer(data.rows.names(), genes_in(root["var"])) : std::vector<std::size_t>();
  std::optional<Node> array;
  result.make([&](const Matrix& chunk) {
    Matrix kept = is_layer ? Matrix(chunk.rows(), columns.size()) : chunk;
    for (std::size_t i = 0; i < kept.rows(); ++i) {
      for (std::size_t j = 0; j < columns.size(); ++j) kept(i, j) = chunk(i, columns[j]);
    }
    if (!array)
      array =
          encoded(group.add_array<float>(is_layer ? "cda_denoised" : "X_cda", kept.cols()), "array", "0.2.0");
    array->append<float>(kept.values());
  });
}

void copy_into(AtomicFile& file, const std::filesystem::path& source) {
  std::ifstream stream(source, std::ios::binary);
  for (std::string bytes(1 << 20, '\0'); stream.read(bytes.data(), std::ssize(bytes)).gcount() > 0;
       Interruptible::poll())
    file.write(std::string_view(bytes).substr(0, stream.gcount()));
  if (!stream.eof()) throw IoError(fmt::format("reading '{}' failed. Try again.", source.string()));
}

}  // namespace
}  // namespace hdf5

bool wants_anndata(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".h5ad";
}

void write_anndata(const std::filesystem::path& path, const std::filesystem::path& source,
                   const Dataset& data, const CellResult& result) {
  if (data.table || data.rows.image())
    throw InputError(
        "an .h5ad file is for cells, as from .h5ad, .h5 or 10x's folders. Write a .csv or .npy file.");
  const bool is_copy = is_hdf5(source) && is_anndata(hdf5::Node(source));
  AtomicFile file(path);
  if (is_copy) hdf5::copy_into(file, source);
  {
    const hdf5::Node root(file, in_quotes(path.string()));
    if (!is_copy) hdf5::fill_anndata(root, data);
    hdf5::add_result(root, data, result);
    root.flush();
  }
  file.commit();
}

}  // namespace cda
