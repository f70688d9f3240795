#include "cda/matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cda/error.h"
#include "data/pictures/folder.h"
#include "data/table/words.h"

namespace cda {
namespace {

/// Column j of these rows is column order[j] of others.
class ReorderedSource final : public RowSource {
 public:
  ReorderedSource(Rows rows, std::vector<std::size_t> order)
      : rows_(std::move(rows)), order_(std::move(order)) {
    facts_ = rows_.source().facts();
    facts_.count = rows_.count();
  }

  void read(std::size_t row, std::span<float> out) const override {
    rows_.read(row, out);
    thread_local std::vector<float> given;  // It allocates only for the widest row so far.
    given.assign(out.begin(), out.end());
    std::ranges::transform(order_, out.begin(), [](std::size_t j) { return given[j]; });
  }

 private:
  Rows rows_;
  std::vector<std::size_t> order_;
};

Rows reordered(const Rows& rows, std::vector<std::size_t> order, const std::optional<ImageShape>& image) {
  return Rows(std::make_shared<ReorderedSource>(rows, std::move(order)), rows.name(), image);
}

Rows in_shape(const Rows& rows, const ImageShape& wanted) {
  const ImageShape& own = *rows.image();
  if (own.height != wanted.height || own.width != wanted.width || own.channels != wanted.channels) {
    throw InputError(fmt::format(
        "{} has images of {}x{}x{} (height x width x channels), but the model's are {}x{}x{}. Bring them to "
        "that size.",
        rows.name(), own.height, own.width, own.channels, wanted.height, wanted.width, wanted.channels));
  }
  if (own.planar == wanted.planar || own.channels == 1) return rows;
  std::vector<std::size_t> order(rows.width());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t pixel = i / own.channels;
    const auto index_in = [&](const ImageShape& shape) {
      return shape.index(pixel / own.width, pixel % own.width, i % own.channels);
    };
    order[index_in(wanted)] = index_in(own);
  }
  return reordered(rows, std::move(order), wanted);
}

/// Names that come twice, as some genes' do, pair up in order.
std::vector<std::size_t> order_by_name(const Dataset& data, const std::vector<std::string>& wanted) {
  std::multimap<std::string_view, std::size_t> unclaimed;
  for (std::size_t j = 0; j < data.column_names.size(); ++j) unclaimed.emplace(data.column_names[j], j);
  std::vector<std::size_t> order;
  for (const std::string& name : wanted) {
    const auto found = unclaimed.lower_bound(name);
    if (found == unclaimed.end() || found->first != name) {
      throw InputError(
          fmt::format("{} lacks the column {}, which training had. Give the same columns, in any order.",
                      data.rows.name(), excerpt(name)));
    }
    order.push_back(unclaimed.extract(found).mapped());
  }
  return order;
}

bool has_own_names(const Model& model) {
  const std::vector<Column>& columns = model.layers.front().preparation.columns;
  return !model.column_names.empty() &&
         (columns.empty() || !columns[0].layout || columns[0].layout->has_header);
}

/// An unknown category may be only another spelling.
void note_unknown_categories(const Table& table, const std::vector<Column>& columns, const Context& context) {
  constexpr std::size_t most_named = 10;
  if (std::ranges::none_of(columns, &Column::is_categorical)) return;
  const Rows rows = table.rows().matched_to(columns);
  const std::vector<std::size_t> positions = table.positions_of(columns);
  std::vector<float> values(columns.size());
  std::set<std::string> unseen;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    rows.read(row, values);
    for (std::size_t j = 0; j < columns.size() && unseen.size() < most_named; ++j) {
      if (columns[j].is_unknown(values[j]))
        unseen.insert(
            fmt::format("{} in {}", excerpt(table.cells(row)[positions[j]]), excerpt(columns[j].name)));
    }
  }
  if (unseen.empty()) return;
  context.note(fmt::format("categories that training never saw reach the network as gaps: {}{}",
                           fmt::join(unseen, ", "), unseen.size() < most_named ? "" : ", and any others"));
}

}  // namespace

ReadOptions read_options_for(const Model& model, const std::string& source, ReadOptions options) {
  const std::vector<Column>& columns = model.layers.front().preparation.columns;
  if (!columns.empty() && columns[0].layout && options.table.gaps.empty())
    options.table.gaps = columns[0].layout->gaps;
  if (const auto& image = model.image;
      image && (image->channels == 1 || image->channels == 3) && is_pictures(source)) {
    if (!options.resize) options.resize = {image->height, image->width};
    if (!options.resize->channels) options.resize->channels = image->channels;
  }
  return options;
}

Dataset matched_to_model(Dataset data, const Model& model, const Context& context) {
  const Layer& layer = model.layers.front();
  if (data.table) {
    if (const auto line = data.table->first_skipped_line())
      context.note(
          fmt::format("lines of separators alone are no rows, and get no result: the first is line {}. Put "
                      "NA in one to keep it.",
                      *line));
    note_unknown_categories(*data.table, layer.preparation.columns, context);
    if (!layer.preparation.columns.empty() || !data.table->layout().has_header) return data;
  }
  // The shape of flat training rows is only a guess.
  if (model.image && data.rows.image() && !layer.outline.is_flat)
    data.rows = in_shape(data.rows, *model.image);
  if (has_own_names(model) && data.column_names.size() == model.column_names.size() &&
      data.column_names != model.column_names) {
    data.rows = reordered(data.rows, order_by_name(data, model.column_names), {});
    data.column_names = model.column_names;
  }
  return data;
}

}  // namespace cda
