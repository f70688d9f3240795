#pragma once

#include "model/tensor_file.h"

namespace cda {

/// Rewrites a model, classifier or checkpoint of an earlier format `version` as today's. Nothing else knows
/// of those versions.
void migrate(TensorFile& file, int version);

/// The same for the record of a search.
void migrate_journal(nlohmann::json& journal);

}  // namespace cda
