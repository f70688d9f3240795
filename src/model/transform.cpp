#include "model/transform.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "io/gather.h"
#include "model/tensor_file.h"
#include "model/transforms/cell_coding.h"
#include "model/transforms/column_coding.h"
#include "model/transforms/gene_coding.h"
#include "model/transforms/log_counts.h"
#include "model/transforms/scaling.h"

namespace cda {
namespace {

std::shared_ptr<const Transform> load_transform(const std::string& name, const TransformStore& store,
                                                std::size_t width) {
  if (name == "standardize") return std::make_shared<Standardize>(store, width);
  if (name == "whiten") return std::make_shared<Whiten>(store, width);
  if (name == "contrast") return std::make_shared<EvenContrast>(store, width);
  if (name == "log-counts") return std::make_shared<LogCounts>(store, width);
  if (name == "genes") return std::make_shared<GeneCoding>(store, width);
  if (name == "columns") return std::make_shared<ColumnCoding>(store, width);
  if (name == "cells") return std::make_shared<CellCoding>(store, width);
  throw Damage("it has an unknown transform");
}

}  // namespace

std::vector<std::string> save_transforms(const Transforms& transforms, const TransformStore& store) {
  std::vector<std::string> names;
  for (const auto& transform : transforms) names.emplace_back(transform->save(store));
  return names;
}

Transforms load_transforms(const std::vector<std::string>& names, const TransformStore& store,
                           std::size_t width) {
  Transforms transforms;
  for (const std::string& name : names)
    width = transforms.emplace_back(load_transform(name, store, width))->output_width();
  return transforms;
}

Batch transformed(const Transforms& transforms, const Rows& rows, std::size_t first, std::size_t count,
                  Batch batch) {
  constexpr float largest = 1e30F;  // Past it, a network's sums overflow float32.
  batch.values = read_in_parallel(rows, first, count);
  for (const auto& transform : transforms) transform->forward(batch);
  for (std::size_t i = 0; !transforms.empty() && i < count; ++i) {
    if (std::ranges::count_if(batch.values.row(i), [](float x) { return !(std::abs(x) <= largest); }) == 0)
      continue;
    throw InputError(
        fmt::format("row {} of {} is too far from the training rows for float32. Check its units.",
                    first + i + 1, rows.name()));
  }
  return batch;
}

Rows transformed(const Transforms& transforms, const Rows& rows, const Context& context) {
  if (transforms.empty()) return rows;
  const std::size_t width = transforms.back()->output_width();
  if (transforms.size() == 1 &&
      (width > rows.width() || rows.source().facts().is_sparse || !may_be_held(rows, width))) {
    if (const auto view = transforms[0]->view(rows)) return *view;
  }
  const auto chunk = [&](std::size_t first, std::size_t count) {
    return transformed(transforms, rows, first, count).values;
  };
  return gathered(rows, {rows.name(), "preparing", width, chunk}, context);
}

Matrix restored(const Transforms& transforms, Batch batch) {
  for (std::size_t k = transforms.size(); k-- > 0;) transforms[k]->inverse(batch);
  return std::move(batch.values);
}

Matrix in_input_space(const Transforms& transforms, Matrix weights) {
  for (std::size_t k = transforms.size(); k-- > 0;) transforms[k]->pull_back(weights);
  return weights;
}

}  // namespace cda
