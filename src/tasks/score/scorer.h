#pragma once

#include <vector>

#include "cda/context.h"
#include "cda/model.h"
#include "cda/tasks.h"
#include "tasks/score/level_errors.h"

namespace cda {

/// Applies a model's detector. `model` and `context` must outlive it.
class Scorer {
 public:
  Scorer(const Model& model, const Context& context) : model_(model), context_(context) {}

  /// Visits the cells' parts of conformed rows' scores, in order.
  void for_each_chunk(const Rows& given, const LevelErrors::Visit& visit) const;
  double p_value(float score) const;
  /// Tells the user where p-values are missing, too small or coarse.
  void note_p_values() const;

 private:
  const Model& model_;
  const Context& context_;
};

/// Rows as they are scored. A round value far from all others is a gap in training. But where few rows have
/// one, it is as likely to be an error, and so it is scored.
Conformed scored_input(const Model& model, const Rows& rows, const Context& context);

/// At most `count` columns, by their falling `parts` of a score. One that contributed nothing is left out.
std::vector<std::size_t> top_columns(std::span<const float> parts, std::size_t count);

}  // namespace cda
