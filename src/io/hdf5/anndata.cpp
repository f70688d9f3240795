#include "io/hdf5/anndata.h"

#include <fmt/format.h>

#include <fstream>
#include <numeric>

#include "cda/cells.h"
#include "cda/error.h"
#include "core/text.h"
#include "io/hdf5/matrix.h"
#include "io/sparse/tenx.h"

namespace cda {
namespace hdf5 {
namespace {

std::vector<std::string> plain_or_nullable(const Node& column) {
  if (!column.is_group()) return column.texts();
  std::vector<std::string> texts = column["values"].texts();
  for (std::size_t i = 0;
       const std::int64_t is_missing : column["mask"].read<std::int64_t>(0, texts.size())) {
    if (is_missing != 0) texts.at(i).clear();
    ++i;
  }
  return texts;
}

/// In any of anndata's encodings. A missing value is the empty text.
std::vector<std::string> column_of(const Node& frame, const std::string& name) {
  const Node column = frame[name];
  const bool is_of_0_7 = frame.has("__categories") && frame["__categories"].has(name);
  if (!is_of_0_7 && !column.has("codes")) return plain_or_nullable(column);
  const std::vector<std::string> categories =
      plain_or_nullable(is_of_0_7 ? frame["__categories"][name] : column["categories"]);
  const Node codes = is_of_0_7 ? column : column["codes"];
  std::vector<std::string> texts;
  for (const std::int64_t code : codes.read<std::int64_t>(0, codes.size())) {
    if (code >= std::ssize(categories)) codes.refuse("has a code without a category. Write it again");
    texts.push_back(code < 0 ? "" : categories[code]);
  }
  return texts;
}

/// The names of the rows of `obs` or `var`.
std::vector<std::string> index_of(const Node& frame) {
  if (!frame.is_group()) frame.refuse("is from an anndata before 0.7. Read and write it with a current one");
  return column_of(frame, frame.text("_index"));
}

std::vector<std::string> sized(std::vector<std::string> texts, std::size_t size, const Node& place) {
  if (texts.size() != size) place.refuse("does not fit the matrix. Write it again");
  return texts;
}

std::vector<std::string> columns_in(const Node& frame) {
  std::vector<std::string> names = frame.children();
  std::erase_if(names, [](const std::string& name) { return name == "_index" || name == "__categories"; });
  return names;
}

Labels labels_in(const Node& obs, const std::string& name, std::size_t cells) {
  return Labels::from_text(
      sized(column_of(obs, obs_column(name, columns_in(obs), obs.file_name())), cells, obs));
}

/// X, each layer and raw, under the names that `counts_layer` takes.
std::vector<std::pair<std::string, Node>> matrices_of(const Node& root) {
  std::vector<std::pair<std::string, Node>> matrices;
  if (root.has("X") && root["X"].text("encoding-type") != "null") matrices.emplace_back("X", root["X"]);
  for (const std::string& name : root.has("layers") ? root["layers"].children() : std::vector<std::string>())
    matrices.emplace_back(name, root["layers"][name]);
  if (root.has("raw") && root["raw"].has("X")) matrices.emplace_back("raw", root["raw"]["X"]);
  return matrices;
}

Dataset read_anndata(const Node& root, const Source& source) {
  const auto matrices = matrices_of(root);
  std::vector<CountsCandidate> candidates;
  for (const auto& [name, node] : matrices) candidates.push_back({name, glimpse_of(matrix_at(node))});
  const CountsChoice choice = choose_counts(candidates, source.counts_layer, source.name);
  const auto& [layer, node] = matrices[choice.index];
  const StoredMatrix matrix = matrix_at(node);
  const Node var =
      layer == "raw" && !(root.has("layers") && root["layers"].has("raw")) ? root["raw"]["var"] : root["var"];
  const Node obs = root["obs"];

  ColumnNames genes = genes_in(var);
  genes.names = sized(std::move(genes.names), matrix.width, var);
  CellNotes notes{.counts_layer = source.counts_layer};
  if (source.needs_batches || obs.has(source.batch_key)) {
    notes.batch_key = obs_column(source.batch_key, columns_in(obs), source.name);
    notes.batches = labels_in(obs, notes.batch_key, matrix.height);
  }
  const auto labels = source.label_column.empty()
                          ? std::nullopt
                          : std::optional(labels_in(obs, source.label_column, matrix.height));
  const RowNames cells{"barcode", sized(index_of(obs), matrix.height, obs)};
  std::vector<std::size_t> all(matrix.width);
  std::iota(all.begin(), all.end(), std::size_t{0});
  Dataset data{
      .rows = read_rows(matrix, all, source.name).named(std::move(genes)).with_cells(std::move(notes)),
      .labels = labels,
      .row_names = cells};
  if (!choice.warning.empty()) data.warnings.push_back(choice.warning);
  return data;
}

/// Cell Ranger 3 and later have one group, "matrix". Earlier releases have one for each genome.
Dataset read_tenx(const Node& root, const Source& source) {
  source.refuse_label_column();
  const std::vector<std::string> groups =
      root.has("matrix") ? std::vector<std::string>{"matrix"} : root.children();
  if (groups.size() != 1 || !root[groups[0]].has("barcodes"))
    root.refuse(
        "is neither AnnData nor 10x's matrix of one genome. Read it with Scanpy, and write an .h5ad file");
  const Node group = root[groups[0]];
  const bool is_old = !group.has("features");
  const Node list = is_old ? group : group["features"];
  const std::vector<std::string> ids = list[is_old ? "genes" : "id"].texts();
  const std::vector<std::string> names =
      sized(list[is_old ? "gene_names" : "name"].texts(), ids.size(), list);
  const std::vector<std::string> types =
      is_old ? std::vector<std::string>(ids.size()) : sized(list["feature_type"].texts(), ids.size(), list);
  const bool has_genes = std::ranges::count(types, "Gene Expression") > 0;
  std::vector<Feature> features;
  for (std::size_t j = 0; j < ids.size(); ++j)
    features.push_back({ids[j], names[j], !has_genes || types[j] == "Gene Expression" ? "" : types[j]});
  const std::vector<std::string> barcodes = group["barcodes"].texts();
  if (barcodes.empty() || ids.empty()) group.refuse("holds no cell, or no gene");
  Dataset data = with_genes(features, source, [&](const std::vector<std::size_t>& kept) {
    return read_rows({group, barcodes.size(), ids.size()}, kept, source.name).with_cells({});
  });
  data.row_names = RowNames{"barcode", barcodes};
  return data;
}

}  // namespace

ColumnNames genes_in(const Node& var) {
  ColumnNames genes{index_of(var)};
  if (var.has("gene_ids")) genes.ids = sized(column_of(var, "gene_ids"), genes.names.size(), var);
  return genes;
}

}  // namespace hdf5

bool is_hdf5(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  const std::string ending = lower_case(path.extension().string());
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return ending == ".h5ad" || ending == ".h5" || start == "\x89HDF";
}

Dataset read_hdf5(const Source& source) {
  const hdf5::Node root(source.path);
  return is_anndata(root) ? hdf5::read_anndata(root, source) : hdf5::read_tenx(root, source);
}

}  // namespace cda
