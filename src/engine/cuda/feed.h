#pragma once

#include <span>

#include "engine/cuda/arrays.h"
#include "engine/engine.h"

namespace cda::gpu {

/// Brings rows and steps to the GPU. Rows that fit half of its free memory stay there. Others stream: the
/// host packs those of the next steps while the GPU takes the last ones.
class Feed {
 public:
  Feed(Gpu& gpu, const EngineSetup& setup, const Examples& examples);

  bool holds(const Examples& examples) const;
  /// Queues as many of the steps as there is room for, at least one, and returns how many.
  std::size_t queue(std::span<const Step> steps);

  Timetable timetable() const {
    return {records_.data(), rows_.data(), updates_.data(), setup_.network.tensors.size(),
            cursor_.data(),  is_streamed_};
  }
  StoredRows inputs() const { return stored(examples_.inputs, inputs_); }
  StoredRows targets() const { return has_targets_ ? stored(examples_.targets, targets_) : inputs(); }

 private:
  static StoredRows stored(const Rows& rows, const Array<std::uint8_t>& packed) {
    return {packed.data(), Packing::of(rows), rows.count()};
  }
  void store(std::span<const std::size_t> indices, std::size_t first_place) const;

  const EngineSetup& setup_;
  Examples examples_;
  bool has_targets_;  // Other than the inputs.
  bool is_streamed_;
  std::size_t capacity_;  // The rows of the steps that are queued together.
  Array<std::uint8_t> inputs_;
  Array<std::uint8_t> targets_;
  Array<StepRecord> records_;
  Array<Update> updates_;
  Array<std::size_t> rows_;
  Array<std::size_t> cursor_;
};

/// The most steps that a Feed queues together.
constexpr std::size_t most_queued_steps = 1024;

}  // namespace cda::gpu
