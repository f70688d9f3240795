#include <fmt/format.h>

#include <string>

#include "cda/error.h"
#include "data/arrays.h"
#include "data/pixels.h"
#include "modality/kind.h"
#include "modality/modality.h"

namespace cda {
namespace {

constexpr std::size_t least_pixels_in_a_row = 64;
constexpr float darkest_training_set = 128;

bool could_be_bytes(const ValueRange& range) {
  return range.whole && range.min >= 0 && range.max <= byte_white;
}

Scale scale_of(const Rows& rows, const Config& config) {
  const ValueRange range = rows.range();
  if (modality_of(config.loss).has_named_columns()) return Scale::plain;
  if (config.loss == Loss::cross_entropy && rows.holds_bytes() && range.max > 1) return Scale::bytes;
  if (config.standardize || !(rows.image() || rows.width() >= least_pixels_in_a_row)) return Scale::plain;
  if (rows.white() > byte_white) return Scale::sixteen_bits;
  if (config.loss != Loss::cross_entropy && could_be_bytes(range) && range.max >= darkest_training_set)
    return Scale::bytes;
  return !range.whole && range.min >= -1 && range.max <= 2 ? Scale::fractions : Scale::plain;
}

}  // namespace

Schema infer_schema(const Rows& rows, const Context& context) {
  const RowSource& source = rows.source();
  Schema schema{.width = rows.width(),
                .columns = source.columns(),
                .names = rows.names(),
                .first_index = source.facts().first_index,
                .image = rows.image(),
                .is_flat = !rows.image()};
  for (const std::string& warning : source.warnings()) context.warn(warning);
  if (rows.image() || source.facts().is_sparse) return schema;
  const DataKind kind = kind_of(rows);
  if (kind == DataKind::pixels) schema.image = square_of(rows.width());
  if (schema.columns.empty() && !schema.image && kind != DataKind::counts)
    schema.columns = infer_array_columns(rows, context);
  return schema;
}

void infer_scale(Schema& schema, const Rows& rows, const Config& config) {
  schema.scale = scale_of(rows, config);
  if (rows.white()) {
    schema.white = *rows.white();
  } else if (schema.scale == Scale::fractions) {
    schema.white = 1;
  } else if (schema.scale == Scale::bytes || (rows.image() && could_be_bytes(rows.range()))) {
    schema.white = byte_white;
  }
  if (config.loss != Loss::multinomial && config.loss != Loss::negative_binomial) return;
  schema.has_whole_counts = rows.range().whole;
  if (!are_logs_of_counts(rows)) return;
  throw InputError(fmt::format(
      "{} holds logarithms of counts, which are no counts. Give the raw counts, or use the auto preset.",
      rows.name()));
}

}  // namespace cda
