#pragma once

#include <vector>

#include "cda/context.h"
#include "cda/model.h"
#include "tasks/score/level_errors.h"

namespace cda {

/// Applies a model's detector. `model` and `context` must outlive it.
class Scorer {
 public:
  Scorer(const Model& model, const Context& context);

  /// Visits the cells' parts of conformed rows' scores, in order.
  void for_each_chunk(const Rows& given, const LevelErrors::Visit& visit) const;
  double p_value(float score) const;
  /// Tells the user where p-values are missing, too small or coarse.
  void note_p_values() const;

 private:
  const Model& model_;
  const Context& context_;
  LevelErrors errors_;
};

/// At most `count` columns, by their falling `parts` of a score. One that contributed nothing is left out.
std::vector<std::size_t> top_columns(std::span<const float> parts, std::size_t count);
std::string column_name(const Model& model, std::size_t column);

}  // namespace cda
