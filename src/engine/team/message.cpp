#include "engine/team/message.h"

#include <numeric>

#include "cda/error.h"
#include "data/packing.h"
#include "model/layout_json.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueRange, min, max, whole, has_gaps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowSource::Facts, count, width, range, holds_bytes, is_sparse)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Packing, width, as_bytes, divisor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Labels, codes, classes)

namespace {

template <class T>
Message or_null(const std::optional<T>& value) {
  return value ? Message(*value) : Message();
}

template <class T>
std::optional<T> unless_null(const Message& content) {
  return content.is_null() ? std::nullopt : std::optional<T>(content.get<T>());
}

struct SparseCell {
  std::uint32_t column;
  float value;
};

/// The cells that are not 0, and where each row's start.
void put_sparse(const Rows& rows, Message& content) {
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
  content["starts"] = starts;
  content["values"] =
      as_binary({reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(SparseCell)});
}

class ReceivedSource final : public RowSource {
 public:
  explicit ReceivedSource(Message& content)
      : packing_(content.at("packing")),
        values_(std::move(content.at("values").get_binary())),
        starts_(content.value("starts", std::vector<std::size_t>())),
        columns_(content.at("columns").get<std::vector<Column>>()) {
    facts_ = content.at("facts");
    facts_.first_index = unless_null<std::size_t>(content.at("first_index"));
    if (!content.contains("table")) return;
    const auto layout = std::make_shared<const TableLayout>(content["table"].get<TableLayout>());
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

std::string sealed(Message content) {
  content["version"] = CDA_VERSION;
  std::string bytes;
  Message::to_cbor(content, bytes);
  return bytes;
}

Message opened(std::string_view bytes) {
  Message content = Message::from_cbor(bytes, true, false);
  if (content.is_object() && content["version"] == CDA_VERSION) return content;
  throw InputError("a message from another process is not from cda " CDA_VERSION
                   ". Install the same version everywhere.");
}

Message packed(const Rows& rows) {
  RowSource::Facts facts = rows.source().facts();
  facts.count = rows.count();
  facts.range = rows.range();
  facts.holds_bytes = facts.holds_bytes && rows.divisor() == 1;
  const std::vector<Column> columns = rows.source().columns();
  Message content{
      {"name", rows.name()},
      {"image", or_null(rows.image())},
      {"names", rows.names()},
      {"white", or_null(rows.white() ? std::optional(*rows.white() / rows.divisor()) : std::nullopt)},
      {"facts", facts},
      {"first_index", or_null(facts.first_index)},
      {"packing", Packing::of(rows)},
      {"columns", columns}};
  if (!columns.empty() && columns[0].layout) content["table"] = *columns[0].layout;
  if (facts.is_sparse) {
    put_sparse(rows, content);
  } else {
    std::vector<std::size_t> all(rows.count());
    std::iota(all.begin(), all.end(), std::size_t{0});
    content["values"] = Message::binary(Packing::of(rows).pack(rows, all));
  }
  return content;
}

Rows unpack_rows(Message content) {
  const Rows rows = Rows(std::make_shared<ReceivedSource>(content), content.at("name"),
                         unless_null<ImageShape>(content.at("image")))
                        .named(content.at("names"));
  return content.at("white").is_null() ? rows : rows.with_white(content["white"]);
}

Message packed(const Dataset& data) {
  Message content{
      {"labels", or_null(data.labels)}, {"groups", data.groups}, {"is_stretched", data.is_stretched}};
  content["rows"] = packed(data.rows);
  return content;
}

Dataset unpack_dataset(Message content) {
  return {.rows = unpack_rows(std::move(content.at("rows"))),
          .labels = unless_null<Labels>(content.at("labels")),
          .groups = content.at("groups"),
          .is_stretched = content.at("is_stretched")};
}

}  // namespace cda
