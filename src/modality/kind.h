#pragma once

#include <functional>

#include "cda/options.h"
#include "cda/rows.h"
#include "cda/schema.h"

namespace cda {

enum class DataKind {
  numbers,  ///< Each column has units of its own.
  pixels,   ///< The columns share one scale.
  counts,
};

/// What some evenly spaced rows look like. Whether they are stored as sparse rows hardly counts.
DataKind kind_of(const Rows& rows);

/// The picture that a flat row of pixels most often is: a grey square, or three colour planes as in CIFAR-10.
std::optional<ImageShape> square_of(std::size_t width);

/// Whether the values are log(1 + s x) for counts x, with a factor s for each row.
bool are_logs_of_counts(const Rows& rows);

/// Calls `visit` with each of a few hundred evenly spaced rows, in which gaps are 0.
void glance_at(const Rows& rows, const std::function<void(std::span<const float>)>& visit);

/// The rest of the schema, which depends on the first layer's options too.
void infer_scale(Schema& schema, const Rows& rows, const Config& config);

}  // namespace cda
