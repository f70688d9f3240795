#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "engine/cuda/device_network.h"
#include "engine/cuda/feed.h"

namespace cda::gpu {

/// Takes training steps on one set of examples and one split of the units. It records a step once for each
/// objective, and then only replays it.
class Stepper {
 public:
  Stepper(Gpu& gpu, const DeviceNetwork& network, const Examples& examples, const Objective& objective);

  /// The objective may differ in its levels and in what learns.
  bool fits(const Examples& examples, const Objective& objective) const;
  /// The host waits only for the losses, at the end.
  void run(const Objective& objective, std::span<const Step> steps, std::span<double> losses);

 private:
  struct Workspace {
    Workspace(Gpu& gpu, const DeviceNetwork& network, const Objective& objective);

    DeviceMatrix noisy;                ///< X̃ of each group in turn. If tied, a copy of E lies below each.
    std::vector<DeviceMatrix> hidden;  ///< [δ; Y] of each group.
    DeviceMatrix decoded;
    DeviceMatrix field_losses;
    DeviceMatrix errors;  ///< E, if untied.
    DeviceMatrix gradient;
    Array<double> column_losses;
    Array<double> step_losses;
  };

  const std::function<void()>& recorded(const Objective& objective);
  void forward(const Group& group, std::size_t g) const;
  void find_errors(const Objective& objective) const;
  void backward(const Group& group, std::size_t g) const;
  void descend(const Trainable& tensor, const Group& group, const Block& left, const Block& right) const;
  void multiply(const Block& a, const Block& b, const Block& out, float keep = 0) const;

  Block noisy(std::size_t g, std::size_t rows) const { return space_.noisy.block(g * spacing(), rows); }
  Block errors() const { return network_.tied() ? space_.noisy.block(batch_, batch_) : space_.errors.all(); }
  std::size_t spacing() const { return (network_.tied() ? 2 : 1) * batch_; }

  Gpu& gpu_;
  const DeviceNetwork& network_;
  const Network& settings_;
  std::size_t batch_;
  Workspace space_;
  Feed feed_;  // It comes last, since it takes what memory is left.
  std::vector<std::pair<std::vector<Group>, std::function<void()>>> recordings_;
};

}  // namespace cda::gpu
