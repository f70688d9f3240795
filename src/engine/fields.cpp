#include "engine/fields.h"

#include <algorithm>

namespace cda {
namespace {

void swap_in(const float* donor, std::uint32_t turn, float level, Key key, std::span<const Field> fields,
             std::span<float> row) {
  for (std::size_t j = 0; j < (fields.empty() ? row.size() : fields.size()); ++j) {
    if (key.uniform(j) >= level || donor_of(key, j) != turn) continue;
    if (fields.empty()) {
      row[j] = donor[j];
    } else if (const Field& field = fields[j];
               std::any_of(donor + field.first_class(), donor + field.end(), std::identity())) {
      std::copy(donor + field.first, donor + field.end(), &row[field.first]);
    }
  }
}

}  // namespace

void corrupt_fields(Corruption kind, float level, Key key, std::span<const Field> fields, const Rows& donors,
                    std::span<float> row, float* scratch) {
  if (kind == Corruption::swap) {
    for (std::uint32_t turn = 0; turn < donor_count; ++turn) {
      donors.read(row_of_donor(key, turn, donors.count()), {scratch, row.size()});
      swap_in(scratch, turn, level, key, fields, row);
    }
    return;
  }
  for (std::size_t j = 0; j < fields.size(); ++j) {
    if (key.uniform(j) < level) std::fill(row.data() + fields[j].first, row.data() + fields[j].end(), 0.0F);
  }
}

}  // namespace cda
