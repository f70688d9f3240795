#pragma once

#include <span>
#include <utility>

#include "cda/schema.h"

namespace cda {

using Keys = std::span<const std::string>;

/// What training's columns and new ones are both known by: IDs where both sides have them, and else names.
std::pair<Keys, Keys> shared_keys(const ColumnNames& trained, const ColumnNames& given);

/// The position of a rare gene that later cells lack. Its counts are 0.
constexpr std::size_t absent_column = SIZE_MAX;

/// Where the schema's columns are in `rows`, by their keys or their pictures' layout. Empty if they are in
/// place, or if nothing tells. Throws InputError if a column is missing, or the pictures' size differs.
std::vector<std::size_t> positions_of(const Schema& schema, const Rows& rows);

}  // namespace cda
