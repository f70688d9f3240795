#include "model/schema_file.h"

#include <algorithm>

#include "model/layout_json.h"
#include "model/tensor_file.h"

namespace cda {

NLOHMANN_JSON_SERIALIZE_ENUM(Scale, {{Scale::plain, "plain"},
                                     {Scale::bytes, "bytes"},
                                     {Scale::sixteen_bits, "sixteen-bits"},
                                     {Scale::fractions, "fractions"}})

namespace {

void share_layout(TableLayout layout, std::vector<Column>& columns) {
  if (layout.names.size() != layout.roles.size() ||
      std::cmp_not_equal(std::ranges::count(layout.roles, ColumnRole::input), columns.size())) {
    throw Damage("its table does not fit its columns");
  }
  const auto shared = std::make_shared<const TableLayout>(std::move(layout));
  for (Column& column : columns) column.layout = shared;
}

bool folds(const ImageShape& image, std::size_t width) {
  return image.height <= width && image.width <= width && image.channels <= 4 &&
         image.height * image.width * image.channels == width;
}

void require_sound(const Schema& schema) {
  const auto fits = [&](const auto& list) { return list.empty() || list.size() == schema.width; };
  const auto has_categories = [](const Column& column) {
    return column.categories.size() >= (column.is_categorical() ? 1 : 0) + (column.folded ? 1U : 0U);
  };
  if (!fits(schema.columns) || !std::ranges::all_of(schema.columns, has_categories))
    throw Damage("its columns do not fit its width");
  if ((schema.image && !folds(*schema.image, schema.width)) || !fits(schema.names.names) ||
      !fits(schema.names.ids) || schema.names.ids.size() > schema.names.names.size())
    throw Damage("its image shape or column names do not fit its width");
  if (schema.first_index > 1) throw Damage("its columns count from neither 0 nor 1");
  if (!(schema.white >= 0 && schema.divisor() > 0)) throw Damage("its pixels have no range");
}

}  // namespace

void put_schema(nlohmann::json& description, const Schema& schema) {
  using Json = nlohmann::json;
  Json& first = description["layers"][0];
  first["preparation"]["scale"] = schema.scale;
  first["preparation"]["columns"] = schema.columns;
  first["table"] =
      schema.columns.empty() || !schema.columns[0].layout ? Json() : Json(*schema.columns[0].layout);
  first["first_index"] = schema.first_index ? Json(*schema.first_index) : Json();
  if (schema.image) description["image"] = *schema.image;
  description.update({{"column_names", schema.names.names},
                      {"column_ids", schema.names.ids},
                      {"is_flat", schema.is_flat},
                      {"is_stretched", schema.is_stretched},
                      {"white", schema.white},
                      {"has_whole_counts", schema.has_whole_counts}});
  if (!schema.batch_key.empty()) description["batch_key"] = schema.batch_key;
  if (!schema.counts_layer.empty()) description["counts_layer"] = schema.counts_layer;
}

Schema take_schema(const nlohmann::json& description) {
  const nlohmann::json& first = description.at("layers").at(0);
  const nlohmann::json& preparation = first.at("preparation");
  Schema schema{.width = preparation.at("width"),
                .columns = preparation.at("columns"),
                .names = {description.at("column_names"), description.at("column_ids")},
                .is_flat = description.at("is_flat"),
                .is_stretched = description.at("is_stretched"),
                .scale = preparation.at("scale"),
                .white = description.at("white"),
                .has_whole_counts = description.at("has_whole_counts"),
                .batch_key = description.value("batch_key", ""),
                .counts_layer = description.value("counts_layer", "")};
  if (!first.at("table").is_null()) share_layout(first["table"], schema.columns);
  if (!first.at("first_index").is_null()) schema.first_index = first["first_index"].get<std::size_t>();
  if (description.contains("image")) schema.image = description["image"].get<ImageShape>();
  require_sound(schema);
  return schema;
}

}  // namespace cda
