#pragma once

// How rows are laid out, as JSON. Saved models depend on these names.

#include <nlohmann/json.hpp>

#include "cda/column.h"
#include "cda/rows.h"

namespace cda {

NLOHMANN_JSON_SERIALIZE_ENUM(ColumnType, {{ColumnType::number, "number"},
                                          {ColumnType::whole, "whole"},
                                          {ColumnType::boolean, "boolean"},
                                          {ColumnType::category, "category"},
                                          {ColumnType::date, "date"}})
NLOHMANN_JSON_SERIALIZE_ENUM(DateOrder, {{DateOrder::unknown, "unknown"},
                                         {DateOrder::day_first, "day-first"},
                                         {DateOrder::month_first, "month-first"},
                                         {DateOrder::year_first, "year-first"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ColumnRole, {{ColumnRole::input, "input"},
                                          {ColumnRole::label, "label"},
                                          {ColumnRole::identifier, "identifier"},
                                          {ColumnRole::free_text, "free-text"},
                                          {ColumnRole::empty, "empty"},
                                          {ColumnRole::ignored, "ignored"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, name, type, categories, origin, folded, decimal_mark, decimals,
                                   date_order, ordered, gaps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableLayout, has_header, names, roles, gaps, is_array)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ColumnNames, names, ids)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageShape, height, width, channels, planar, has_lone_channel_axis)

}  // namespace cda
