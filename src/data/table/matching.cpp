#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cda/error.h"
#include "cda/text.h"
#include "data/table/contents.h"

namespace cda {
namespace {

using Positions = std::vector<std::size_t>;

Positions match_by_name(const Table::Contents& table, const std::vector<Column>& columns) {
  const auto& names = table.layout->names;
  TextMap<std::size_t> unclaimed;
  for (std::size_t j = 0; j < names.size(); ++j) unclaimed.emplace(names[j], j);
  // Exact names go first, so that "x" and "X" can be two columns.
  Positions positions(columns.size(), names.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (const auto node = unclaimed.extract(columns[i].name)) positions[i] = node.mapped();
  }
  TextMap<std::size_t> by_key;
  std::vector<std::string> spare;
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (unclaimed.contains(names[j])) by_key.emplace(name_key(spare.emplace_back(names[j])), j);
  }
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (positions[i] < names.size()) continue;
    if (const auto node = by_key.extract(name_key(columns[i].name)))
      positions[i] = node.mapped();
    else
      missing.push_back(columns[i].name);
  }
  for (const std::size_t j : positions) {
    if (j == names.size() || table.layout->roles[j] != ColumnRole::label) continue;
    throw InputError(
        fmt::format("the model was trained with {0} as an input, so it would see the labels. Train it again "
                    "with --label {0}.",
                    excerpt(names[j])));
  }
  if (missing.empty()) return positions;

  const std::size_t count = missing.size();
  const std::string hint = count == columns.size() && table.grid.is_file()
                               ? " If its first line is a row, give --no-header."
                               : did_you_mean(missing[0], spare);
  missing.resize(std::min<std::size_t>(count, 10));
  std::ranges::transform(missing, missing.begin(), excerpt);
  throw InputError(
      fmt::format("{} lacks the column{} {}{}, which training had. Add {}, empty if need be.{}",
                  table.grid.name, count == 1 ? "" : "s", fmt::join(missing, ", "),
                  count > missing.size() ? fmt::format(" and {} more", count - missing.size()) : "",
                  count == 1 ? "it" : "them", hint));
}

Positions positions_without(const TableLayout& layout, std::initializer_list<ColumnRole> roles) {
  Positions positions;
  for (std::size_t j = 0; j < layout.roles.size(); ++j) {
    if (std::ranges::find(roles, layout.roles[j]) == roles.end()) positions.push_back(j);
  }
  return positions;
}

/// Where training's columns of one role are. The table may have all of training's columns, all but the
/// labels, or only the inputs.
Positions match_by_position(const Table::Contents& table, const TableLayout& trained, ColumnRole role) {
  const Positions own = positions_without(*table.layout, {ColumnRole::label});
  const std::size_t spare = table.grid.width - table.grid.used_width;
  const Positions inputs = positions_with(trained, ColumnRole::input);
  std::vector<Positions> forms{positions_without(trained, {ColumnRole::label}), inputs};
  if (own.size() == table.grid.width) forms.insert(forms.begin(), positions_without(trained, {}));
  for (Positions form : forms) {
    const std::size_t most = form.size();
    while (!form.empty() && trained.roles[form.back()] == ColumnRole::empty) form.pop_back();
    if (own.size() < form.size() || own.size() > most + spare) continue;
    Positions positions;
    for (std::size_t j = 0; j < form.size(); ++j) {
      if (trained.roles[form[j]] == role) positions.push_back(own[j]);
    }
    return positions;
  }
  throw InputError(
      fmt::format("{} has {} columns besides any labels, but training had {}. As {} no header, they match by "
                  "position: give "
                  "the same columns in the same order, and name any labels with --label, in training too.",
                  table.grid.name, own.size(), positions_without(trained, {ColumnRole::label}).size(),
                  table.layout->has_header ? "training's table had" : "it has"));
}

}  // namespace

std::vector<std::size_t> match_columns(const Table::Contents& table, const std::vector<Column>& columns) {
  if (columns.empty()) return {};
  const TableLayout* trained = columns[0].layout.get();
  if (table.layout->has_header && (trained == nullptr || trained->has_header))
    return match_by_name(table, columns);
  if (trained != nullptr && positions_with(*trained, ColumnRole::input).size() == columns.size())
    return match_by_position(table, *trained, ColumnRole::input);
  return match_by_position(table, {.roles = std::vector(columns.size(), ColumnRole::input)},
                           ColumnRole::input);
}

std::vector<std::size_t> match_identifiers(const Table::Contents& table, const TableLayout& trained) {
  if (!trained.has_header || !table.layout->has_header)
    return match_by_position(table, trained, ColumnRole::identifier);
  Positions positions;
  for (const std::size_t j : positions_with(trained, ColumnRole::identifier)) {
    if (const auto position = find_name(table.layout->names, trained.names[j]))
      positions.push_back(*position);
  }
  return positions;
}

std::optional<std::size_t> find_name(const std::vector<std::string>& names, const std::string& name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, name_key(name), name_key);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

std::vector<std::size_t> positions_with(const TableLayout& layout, ColumnRole role) {
  Positions positions;
  for (std::size_t j = 0; j < layout.roles.size(); ++j) {
    if (layout.roles[j] == role) positions.push_back(j);
  }
  return positions;
}

}  // namespace cda
