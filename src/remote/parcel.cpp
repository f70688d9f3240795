#include "remote/parcel.h"

#include <numeric>

#include "base/packing.h"
#include "cda/error.h"
#include "model/layout_json.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueRange, min, max, whole, has_gaps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowSource::Facts, count, width, range, holds_bytes, is_sparse)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Packing, width, as_bytes, divisor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Labels, codes, classes)

namespace {

template <class T>
Parcel or_null(const std::optional<T>& value) {
  return value ? Parcel(*value) : Parcel();
}

template <class T>
std::optional<T> unless_null(const Parcel& parcel) {
  return parcel.is_null() ? std::nullopt : std::optional<T>(parcel.get<T>());
}

struct SparseCell {
  std::uint32_t column;
  float value;
};

/// The cells that are not 0, and where each row's start.
void put_sparse(const Rows& rows, Parcel& parcel) {
  std::vector<float> row(rows.width());
  std::vector<std::size_t> starts{0};
  std::vector<SparseCell> cells;
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    for (std::uint32_t j = 0; j < row.size(); ++j) {
      if (row[j] != 0) cells.push_back({j, row[j]});
    }
    starts.push_back(cells.size());
  }
  parcel["starts"] = starts;
  parcel["values"] =
      as_binary({reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(SparseCell)});
}

class ReceivedSource final : public RowSource {
 public:
  explicit ReceivedSource(Parcel& parcel)
      : packing_(parcel.at("packing")),
        values_(std::move(parcel.at("values").get_binary())),
        starts_(parcel.value("starts", std::vector<std::size_t>())),
        columns_(parcel.at("columns").get<std::vector<Column>>()) {
    facts_ = parcel.at("facts");
    facts_.first_index = unless_null<std::size_t>(parcel.at("first_index"));
    if (!parcel.contains("table")) return;
    const auto layout = std::make_shared<const TableLayout>(parcel["table"].get<TableLayout>());
    for (Column& column : columns_) column.layout = layout;
  }

  void read(std::size_t row, std::span<float> out) const override {
    if (!facts_.is_sparse) {
      for (std::size_t j = 0; j < out.size(); ++j) out[j] = packing_.value(values_.data(), row, j);
      return;
    }
    std::ranges::fill(out, 0.0F);
    const auto* cells = reinterpret_cast<const SparseCell*>(values_.data());
    for (std::size_t k = starts_[row]; k < starts_[row + 1]; ++k) out[cells[k].column] = cells[k].value;
  }

  std::vector<Column> columns() const override { return columns_; }

 private:
  Packing packing_;
  std::vector<std::uint8_t> values_;
  std::vector<std::size_t> starts_;
  std::vector<Column> columns_;
};

}  // namespace

std::string sealed(Parcel parcel) {
  parcel["version"] = CDA_VERSION;
  std::string bytes;
  Parcel::to_cbor(parcel, bytes);
  return bytes;
}

Parcel opened(std::string_view bytes) {
  Parcel parcel = Parcel::from_cbor(bytes, true, false);
  if (parcel.is_object() && parcel["version"] == CDA_VERSION) return parcel;
  throw InputError("a message from another process is not from cda " CDA_VERSION
                   ". Install the same version everywhere.");
}

Parcel packed(const Rows& rows) {
  RowSource::Facts facts = rows.source().facts();
  facts.count = rows.count();
  facts.range = rows.range();
  facts.holds_bytes = facts.holds_bytes && rows.divisor() == 1;
  const std::vector<Column> columns = rows.source().columns();
  Parcel parcel{
      {"name", rows.name()},
      {"image", or_null(rows.image())},
      {"names", rows.names()},
      {"white", or_null(rows.white() ? std::optional(*rows.white() / rows.divisor()) : std::nullopt)},
      {"facts", facts},
      {"first_index", or_null(facts.first_index)},
      {"packing", Packing::of(rows)},
      {"columns", columns}};
  if (!columns.empty() && columns[0].layout) parcel["table"] = *columns[0].layout;
  if (facts.is_sparse) {
    put_sparse(rows, parcel);
  } else {
    std::vector<std::size_t> all(rows.count());
    std::iota(all.begin(), all.end(), std::size_t{0});
    parcel["values"] = Parcel::binary(Packing::of(rows).pack(rows, all));
  }
  return parcel;
}

Rows unpack_rows(Parcel parcel) {
  const Rows rows = Rows(std::make_shared<ReceivedSource>(parcel), parcel.at("name"),
                         unless_null<ImageShape>(parcel.at("image")))
                        .named(parcel.at("names"));
  return parcel.at("white").is_null() ? rows : rows.with_white(parcel["white"]);
}

Parcel packed(const Dataset& data) {
  Parcel parcel{
      {"labels", or_null(data.labels)}, {"groups", data.groups}, {"is_stretched", data.is_stretched}};
  parcel["rows"] = packed(data.rows);
  return parcel;
}

Dataset unpack_dataset(Parcel parcel) {
  return {.rows = unpack_rows(std::move(parcel.at("rows"))),
          .labels = unless_null<Labels>(parcel.at("labels")),
          .groups = parcel.at("groups"),
          .is_stretched = parcel.at("is_stretched")};
}

}  // namespace cda
