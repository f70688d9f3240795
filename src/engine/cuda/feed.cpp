#include "engine/cuda/feed.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "cda/error.h"
#include "engine/updates.h"

namespace cda::gpu {
namespace {

constexpr std::size_t bytes_in_a_load = 16 << 20;

}  // namespace

Feed::Feed(Gpu& gpu, const EngineSetup& setup, const Examples& examples)
    : setup_(setup), examples_(examples), has_targets_(!examples.targets.is_copy_of(examples.inputs)) {
  records_ = {gpu, most_queued_steps};
  updates_ = {gpu, most_queued_steps * setup.network.tensors.size()};
  const std::size_t count = examples.inputs.count();
  const std::size_t input_bytes = Packing::of(examples.inputs).row_bytes();
  const std::size_t target_bytes = has_targets_ ? Packing::of(examples.targets).row_bytes() : 0;
  const std::size_t room = gpu.free_bytes() / 2;
  is_streamed_ = count * (input_bytes + target_bytes) > room;
  if (is_streamed_ && setup.noise.kind == Corruption::swap) {
    throw InputError(
        "swap noise needs all rows in the GPU's memory, and these don't fit. Use mask noise, or the device "
        "cpu.");
  }
  const std::size_t load =
      std::max(std::min(bytes_in_a_load, room) / (input_bytes + target_bytes), setup.batch_size);
  capacity_ = is_streamed_ ? load : std::min(count, most_queued_steps * setup.batch_size) + setup.batch_size;
  inputs_ = {gpu, (is_streamed_ ? load : count) * input_bytes};
  targets_ = {gpu, (is_streamed_ ? load : count) * target_bytes};
  rows_ = {gpu, capacity_};
  cursor_ = {gpu, 1};
  for (std::size_t first = 0; !is_streamed_ && first < count; first += load) {
    std::vector<std::size_t> indices(std::min(load, count - first));
    std::iota(indices.begin(), indices.end(), first);
    store(indices, first);
  }
}

bool Feed::holds(const Examples& examples) const {
  return examples.inputs.is_copy_of(examples_.inputs) && examples.targets.is_copy_of(examples_.targets);
}

std::size_t Feed::queue(std::span<const Step> steps) {
  std::vector<StepRecord> records;
  std::vector<Update> updates;
  std::vector<std::size_t> rows;
  for (const Step& step : steps.first(std::min(steps.size(), most_queued_steps))) {
    if (rows.size() + step.rows.size() > capacity_) break;
    records.push_back({step.number, rows.size(), step.rows.size(), error_scale(setup_, step)});
    for (const Tensor& tensor : setup_.network.tensors) updates.push_back(update_for(setup_, step, tensor));
    rows.insert(rows.end(), step.rows.begin(), step.rows.end());
  }
  if (is_streamed_) store(rows, 0);
  records_.upload(records);
  updates_.upload(updates);
  rows_.upload(rows);
  cursor_.upload(std::array<std::size_t, 1>{0});
  return records.size();
}

void Feed::store(std::span<const std::size_t> indices, std::size_t first_place) const {
  const auto store_in = [&](const Array<std::uint8_t>& array, const Rows& rows) {
    const Packing packing = Packing::of(rows);
    array.upload(packing.pack(rows, indices), first_place * packing.row_bytes());
  };
  store_in(inputs_, examples_.inputs);
  if (has_targets_) store_in(targets_, examples_.targets);
}

}  // namespace cda::gpu
