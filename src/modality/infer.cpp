#include "cda/schema.h"
#include "data/arrays.h"
#include "modality/kind.h"

namespace cda {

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

}  // namespace cda
