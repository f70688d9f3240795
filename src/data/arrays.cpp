#include "data/arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/privacy.h"
#include "data/range_scanner.h"
#include "data/table/sentinels.h"
#include "data/table/words.h"

namespace cda {
namespace {

constexpr std::size_t surveyed_cells = 5'000'000;

bool needs_coding(const Column& column) {
  return column.origin != 0 || (!column.is_categorical() && !column.gaps.empty());
}

class CodedArraySource final : public RowSource {
 public:
  CodedArraySource(Rows rows, const std::vector<Column>& columns)
      : rows_(std::move(rows)), columns_(columns), gaps_(columns.begin(), columns.end()) {
    facts_ = rows_.source().facts();
    facts_.count = rows_.count();
    facts_.element = Element::coded;
    RangeScanner scanner(facts_.width, rows_.name());
    std::vector<float> row(facts_.width);
    std::vector<const std::string*> met(facts_.width);
    for (std::size_t i = 0; i < facts_.count; ++i) {
      code(i, row, [&](std::size_t j, const std::string* sentinel) { met[j] = sentinel; });
      scanner.add(row);
    }
    facts_.range = scanner.range();
    for (std::size_t j = 0; j < met.size(); ++j) {
      if (met[j] != nullptr)
        warnings_.push_back(fmt::format("{} in {} is taken for a gap.", *met[j], excerpt(columns[j].name)));
    }
  }

  void read(std::size_t row, std::span<float> out) const override {
    code(row, out, [](std::size_t, const std::string*) {});
  }
  std::vector<Column> columns() const override { return columns_; }
  std::vector<std::string> warnings() const override { return warnings_; }

 private:
  template <class Note>
  void code(std::size_t row, std::span<float> out, Note note_sentinel) const {
    thread_local std::vector<long double> exact;  // It allocates only for the widest row so far.
    exact.resize(out.size());
    rows_.read_exactly(row, exact);
    const bool has_lost_origins = rows_.source().facts().element == Element::coded;
    for (std::size_t j = 0; j < out.size(); ++j) {
      const long double value = has_lost_origins ? columns_[j].origin + exact[j] : exact[j];
      const std::string* sentinel =
          columns_[j].is_categorical() ? nullptr : gaps_[j].find(static_cast<double>(value));
      if (sentinel != nullptr) note_sentinel(j, sentinel);
      out[j] = sentinel != nullptr
                   ? NAN
                   : static_cast<float>(has_lost_origins ? exact[j] : value - columns_[j].origin);
    }
  }

  Rows rows_;
  std::vector<Column> columns_;
  std::vector<GapValues> gaps_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<Column> number_columns(const std::vector<std::string>& names, std::size_t width) {
  const auto layout = std::make_shared<TableLayout>(
      TableLayout{!names.empty(), names, std::vector(width, ColumnRole::input), {}, true});
  std::vector<Column> columns;
  for (std::size_t j = 0; j < width; ++j) {
    if (names.empty()) layout->names.push_back(fmt::format("column_{}", j + 1));
    columns.push_back({.name = layout->names[j], .layout = layout});
  }
  return columns;
}

std::vector<Column> infer_array_columns(const Rows& rows, const Context& context) {
  if (const ValueRange range = rows.range(); range.min >= -1 && range.max <= 1) return {};
  const std::size_t count = std::clamp<std::size_t>(surveyed_cells / rows.width(), 1, rows.count());
  std::vector<Extremes> extremes(rows.width());
  std::vector<long double> row(rows.width());
  for (std::size_t i = 0; i < count; ++i) {
    rows.read_exactly(i * rows.count() / count, row);
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (!std::isnan(row[j])) extremes[j].add(static_cast<double>(row[j]));
    }
  }
  std::vector<Column> columns = number_columns(rows.names().names, rows.width());
  const bool has_more_digits = rows.source().facts().element > Element::float32;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    add_sentinels(columns[j], extremes[j], rows.width());
    if (!columns[j].gaps.empty()) context.warn(sentinel_warning(columns[j]));
    const double low = extremes[j].lowest(least_group(count));
    if (has_more_digits && loses_digits(low, extremes[j].highest(least_group(count)) - low))
      columns[j].origin = std::floor(low);
  }
  return std::ranges::any_of(columns, needs_coding) ? columns : std::vector<Column>();
}

Rows coded_array(const Rows& rows, const std::vector<Column>& columns) {
  if (std::ranges::none_of(columns, needs_coding) || !rows.source().columns().empty()) return rows;
  return rows.derived(std::make_shared<CodedArraySource>(rows, columns));
}

bool are_numbers(const std::vector<Column>& columns) {
  return std::ranges::none_of(columns, [](const Column& column) {
    return column.is_categorical() || column.type == ColumnType::date;
  });
}

bool are_plain_numbers(const std::vector<Column>& columns) {
  return are_numbers(columns) && std::ranges::all_of(columns, std::logical_not(), &Column::origin);
}

}  // namespace cda
