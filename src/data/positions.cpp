#include "data/positions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cda/error.h"
#include "data/table/words.h"

namespace cda {
namespace {

constexpr float most_lacking_molecules = 0.05F;

bool are_distinct(Keys keys) {
  return !keys.empty() && std::set<std::string_view>(keys.begin(), keys.end()).size() == keys.size();
}

std::vector<std::size_t> positions_of_pixels(const ImageShape& wanted, const Rows& rows) {
  const ImageShape& own = *rows.image();
  if (own.height != wanted.height || own.width != wanted.width || own.channels != wanted.channels) {
    throw InputError(fmt::format(
        "{} has images of {}x{}x{} (height x width x channels), but the model's are {}x{}x{}. Bring them to "
        "that size.",
        rows.name(), own.height, own.width, own.channels, wanted.height, wanted.width, wanted.channels));
  }
  if (own.planar == wanted.planar || own.channels == 1) return {};
  std::vector<std::size_t> positions(rows.width());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::size_t pixel = i / own.channels;
    const auto index_in = [&](const ImageShape& shape) {
      return shape.index(pixel / own.width, pixel % own.width, i % own.channels);
    };
    positions[index_in(wanted)] = index_in(own);
  }
  return positions;
}

/// Ensembl's IDs may end in a version, which changes with each release of the annotation.
std::string_view without_version(std::string_view key) {
  return key.starts_with("ENS") ? key.substr(0, key.find('.')) : key;
}

/// Keys that come twice, as some genes' names do, pair up in order.
std::vector<std::size_t> positions_of_keys(const Schema& schema, const Rows& rows) {
  const ColumnNames& trained = schema.names;
  const auto [wanted, given] = shared_keys(trained, rows.names());
  if (std::ranges::equal(wanted, given)) return {};
  std::multimap<std::string_view, std::size_t> unclaimed;
  for (std::size_t j = 0; j < given.size(); ++j) unclaimed.emplace(without_version(given[j]), j);
  std::vector<std::size_t> positions;
  float lacking = 0;
  for (const std::string& key : wanted) {
    const auto found = unclaimed.lower_bound(without_version(key));
    if (found == unclaimed.end() || found->first != without_version(key)) {
      lacking += schema.gene_shares.empty() ? 1 : schema.gene_shares(0, positions.size());
      if (lacking <= most_lacking_molecules) {
        positions.push_back(absent_column);
        continue;
      }
      const std::string& name = trained.names[positions.size()];
      throw InputError(
          fmt::format("{} lacks the column {}{}, which training had. Give the same columns, in any order.",
                      rows.name(), excerpt(name), name == key ? "" : fmt::format(" ({})", excerpt(key))));
    }
    positions.push_back(unclaimed.extract(found).mapped());
  }
  return positions;
}

}  // namespace

std::pair<Keys, Keys> shared_keys(const ColumnNames& trained, const ColumnNames& given) {
  const auto holds = [](Keys keys, const std::string& key) {
    return std::ranges::find(keys, without_version(key), without_version) != keys.end();
  };
  const bool has_ids = are_distinct(trained.ids);
  const bool gets_ids = are_distinct(given.ids);
  if (has_ids && gets_ids) return {trained.ids, given.ids};
  if (has_ids && holds(given.names, trained.ids[0])) return {trained.ids, given.names};
  if (gets_ids && holds(given.ids, trained.names[0])) return {trained.names, given.ids};
  return {trained.names, given.names};
}

std::vector<std::size_t> positions_of(const Schema& schema, const Rows& rows) {
  if (schema.image && !schema.is_flat && rows.image()) return positions_of_pixels(*schema.image, rows);
  if (schema.names.names.empty() || rows.names().names.empty()) return {};
  return positions_of_keys(schema, rows);
}

}  // namespace cda
