#pragma once

#include <algorithm>
#include <string_view>

#include "cda/model.h"
#include "core/chunks.h"
#include "core/threads.h"

namespace cda {

/// Stacks the rows of the layer's width that `make(first, count)` gives for each chunk, times `factor`.
template <class Make>
Matrix by_chunks(std::size_t rows, const Layer& layer, float factor, std::string_view task,
                 const Context& context, const Make& make) {
  const ThreadLimit limit(context.threads);
  Matrix result(rows, layer.preparation.width);
  const std::size_t widest = std::max(result.cols(), layer.parameters.encoder.rows());
  for_each_chunk(rows, widest, task, context, [&](std::size_t first, std::size_t count) {
    std::ranges::transform(make(first, count).values(), result.row(first).data(),
                           [=](float x) { return x * factor; });
  });
  return result;
}

}  // namespace cda
