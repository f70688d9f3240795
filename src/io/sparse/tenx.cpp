#include "io/sparse/tenx.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cda/error.h"
#include "core/text.h"
#include "data/table/record.h"
#include "io/sparse/lines.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

using Fields = std::vector<std::string>;

/// The fields of each line that has any. A name alone may hold commas, so they separate only if all lines do.
std::vector<Fields> read_list(const fs::path& path) {
  std::vector<std::string> texts;
  Transcoder decoder("UTF-8");
  Lines lines{InputStream(path)};
  while (const auto line = lines.next()) {
    const auto text = decoder.decode(std::string(*line));
    if (!text) lines.refuse("the name is not valid UTF-8. Save the file as UTF-8");
    if (!trimmed(*text).empty()) texts.push_back(*text);
  }
  constexpr std::string_view separators = "\t;,";
  const auto found = std::ranges::find_if(separators, [&](char separator) {
    return std::ranges::all_of(texts,
                               [=](const std::string& text) { return text.find(separator) != text.npos; });
  });
  std::vector<Fields> list;
  Record record;
  for (const std::string& text : texts) {
    record.split(text, 0, found == separators.end() ? '\t' : *found);
    if (record.extent() > 0) list.emplace_back(record.cells.begin(), record.cells.begin() + record.extent());
  }
  return list;
}

/// A line is a barcode, perhaps after its number and before notes on the cell.
std::vector<std::string> read_barcodes(const fs::path& path) {
  std::vector<std::string> barcodes;
  for (const Fields& fields : read_list(path))
    barcodes.push_back(fields[fields.size() > 1 && parse_number<std::size_t>(fields[0]) ? 1 : 0]);
  return barcodes;
}

std::string type_key(std::string_view type) {
  std::string key = lower_case(type);
  std::ranges::replace(key, '_', ' ');
  return key;
}

constexpr std::string_view gene_type = "gene expression";

/// Where the features' types stand, if any feature is a gene.
std::optional<std::size_t> type_column(const std::vector<Fields>& list, const fs::path& path) {
  for (const Fields& fields : list) {
    for (std::size_t j = 0; j < fields.size(); ++j) {
      const std::string key = type_key(fields[j]);
      if (j > 0 && key == gene_type) return j;
      if (j > 0 || key.find(gene_type) == key.npos) continue;
      throw InputError(fmt::format(
          "'{}' has no tabs between a feature's ID, name and type. Save it with tabs.", path.string()));
    }
  }
  return std::nullopt;
}

/// A chromosome, a start and an end, as in peaks.bed.
bool is_interval(const Fields& fields) {
  return parse_number<std::size_t>(fields[1]) && parse_number<std::size_t>(fields[2]);
}

/// A line is an ID, a name and a type, of which the type, or the ID, or both may be missing.
std::vector<Feature> read_features(const fs::path& path) {
  std::vector<Fields> list = read_list(path);
  const std::optional<std::size_t> type = type_column(list, path);
  const std::size_t name = type.value_or(2) - 1;
  std::vector<Feature> features;
  for (Fields& fields : list) {
    fields.resize(name + 2);
    if (!type && is_interval(fields))
      fields = {"", fmt::format("{}:{}-{}", fields[0], fields[1], fields[2]), ""};
    const std::string id = name > 0 ? fields[name - 1] : "";
    const bool is_gene = !type || type_key(fields[*type]) == gene_type;
    features.push_back({id, fields[name].empty() ? id : fields[name], is_gene ? "" : fields[*type]});
  }
  return features;
}

/// What stands in the place of IDs may be only the names again, a filler, or the lines' numbers.
bool have_ids(const std::vector<Feature>& features) {
  std::set<std::string_view> ids;
  std::set<std::string_view> names;
  const std::size_t first = features.empty() || features[0].id == "0" ? 0 : 1;
  bool count_lines = true;
  for (std::size_t j = 0; j < features.size(); ++j) {
    ids.insert(features[j].id);
    names.insert(features[j].name);
    count_lines = count_lines && features[j].id == std::to_string(first + j);
  }
  return ids != names && !ids.contains("") && ids.size() >= names.size() && !count_lines;
}

/// The genes, and the other features that are `wanted` once the genes have had their names.
std::vector<std::size_t> kept_columns(const std::vector<Feature>& features,
                                      const std::vector<std::string>& wanted) {
  std::map<std::string_view, int> unclaimed;
  for (const std::string& name : wanted) ++unclaimed[name];
  for (const Feature& feature : features) {
    if (feature.other_type.empty()) --unclaimed[feature.name];
  }
  std::vector<std::size_t> kept;
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (features[j].other_type.empty() || unclaimed[features[j].name]-- > 0) kept.push_back(j);
  }
  return kept;
}

std::string warning_of_left_out(const std::vector<Feature>& features, const std::vector<std::size_t>& kept,
                                const std::string& name) {
  std::set<std::string> types;
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (!std::ranges::binary_search(kept, j)) types.insert(features[j].other_type);
  }
  return fmt::format("features of {} that are no genes are left out: {} of the type {}.", name,
                     features.size() - kept.size(), some_names({types.begin(), types.end()}));
}

/// A square matrix has genes as rows, as 10x's all do.
void turn_to_fit(SparseEntries& entries, const TenxFiles& files, std::size_t features, std::size_t barcodes) {
  if (!files.features && !files.barcodes) return;
  const auto fits = [&](std::size_t cells, std::size_t genes) {
    return (!files.features || features == genes) && (!files.barcodes || barcodes == cells);
  };
  if (fits(entries.width, entries.height)) return entries.transpose();
  if (fits(entries.height, entries.width)) return;
  std::string counts;
  if (files.features) counts = fmt::format("'{}' names {} genes", files.features->string(), features);
  if (files.barcodes)
    counts += fmt::format("{}'{}' names {} cells", counts.empty() ? "" : " and ", files.barcodes->string(),
                          barcodes);
  throw InputError(
      fmt::format("{}, but '{}' is {} x {}. Give a line for each, with no header, or move a matrix that they "
                  "don't describe to another folder.",
                  counts, files.matrix.string(), entries.height, entries.width));
}

}  // namespace

Dataset with_genes(const std::vector<Feature>& features, const Source& source,
                   const std::function<Rows(const std::vector<std::size_t>&)>& read) {
  const std::vector<std::size_t> kept = kept_columns(features, source.kept_features);
  const bool has_ids = have_ids(features);
  ColumnNames names;
  for (const std::size_t j : kept) {
    names.names.push_back(features[j].name);
    if (has_ids) names.ids.push_back(features[j].id);
  }
  Dataset data{.rows = read(kept).named(std::move(names))};
  if (kept.size() < features.size())
    data.warnings.push_back(warning_of_left_out(features, kept, source.name));
  return data;
}

Dataset cells_as_rows(SparseEntries entries, const TenxFiles& files, const Source& source) {
  const auto features = files.features ? read_features(*files.features) : std::vector<Feature>();
  const auto barcodes = files.barcodes ? read_barcodes(*files.barcodes) : std::vector<std::string>();
  turn_to_fit(entries, files, features.size(), barcodes.size());
  Dataset data = with_genes(features, source, [&](const std::vector<std::size_t>& kept) {
    if (kept.size() < features.size()) entries.keep_columns(kept);
    return entries.to_rows(source.name);
  });
  data.warnings.insert(data.warnings.begin(), files.warnings.begin(), files.warnings.end());
  if (!files.barcodes) return data;
  data.row_names = RowNames{"barcode", barcodes};
  data.rows = data.rows.with_cells({});
  return data;
}

}  // namespace cda
