#include "io/gather.h"

#include "core/chunks.h"
#include "core/memory.h"
#include "io/streamed.h"

namespace cda {

bool may_be_held(const Rows& rows, std::size_t width) {
  const RowSource::Facts& facts = rows.source().facts();
  const std::size_t bytes = rows.count() * width * sizeof(float);
  if (bytes < least_streamed_bytes) return true;
  return !facts.is_sparse && !facts.is_streamed && static_cast<double>(bytes) < available_memory() / 2;
}

Matrix read_in_parallel(const Rows& rows, std::size_t first, std::size_t count) {
  Matrix matrix = Matrix::unset(count, rows.width());
  if (rows.source().facts().is_streamed) {  // Reading a file can throw, which no parallel region may.
    rows.read(first, matrix.values());
    return matrix;
  }
#pragma omp parallel for schedule(static) if (matrix.values().size() > 100'000)
  for (std::size_t i = 0; i < count; ++i) rows.read(first + i, matrix.row(i));
  return matrix;
}

Rows gathered(const Rows& rows, const Derivation& derivation, const Context& context) {
  const auto for_each = [&](const auto& take) {
    for_each_chunk(rows.count(), std::max(rows.width(), derivation.width), derivation.task, context,
                   [&](std::size_t first, std::size_t count) { take(first, derivation.make(first, count)); });
  };
  if (!may_be_held(rows, derivation.width)) {
    TemporaryRows file(derivation.width);
    for_each([&](std::size_t /*first*/, const Matrix& chunk) { file.append(chunk); });
    return file.rows(derivation.name);
  }
  Matrix all = Matrix::unset(rows.count(), derivation.width);
  for_each([&](std::size_t first, const Matrix& chunk) {
    std::ranges::copy(chunk.values(), all.row(first).data());
  });
  return Rows(std::move(all), derivation.name);
}

}  // namespace cda
