#pragma once

#include <nlohmann/json.hpp>

#include "cda/schema.h"

namespace cda {

/// Adds the schema to a model's description, which has its layers. docs/model-file.md says where.
void put_schema(nlohmann::json& description, const Schema& schema);
/// Throws Damage if its parts don't fit each other.
Schema take_schema(const nlohmann::json& description);

}  // namespace cda
