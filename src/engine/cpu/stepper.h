#pragma once

#include <algorithm>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "engine/cpu/weights.h"
#include "engine/updates.h"

namespace cda::cpu {

constexpr std::size_t least_work_for_a_lane = 200'000;  // Multiply-adds in one product, to outweigh waiting.

/// Takes training steps on one split of the units, in workspace that it allocates once.
class Stepper {
 public:
  /// Updates go to `changed`: the weights themselves, or a sum of updates of the same shape.
  Stepper(EngineSetup setup, const Weights& weights, Weights& changed, Objective objective)
      : setup_(std::move(setup)), weights_(weights), changed_(changed), objective_(std::move(objective)) {}
  virtual ~Stepper() = default;

  /// Whether the workspace fits `objective`, which may differ in its levels and in what learns.
  bool fits(const Objective& objective) const {
    return std::ranges::equal(objective, objective_, {}, &Group::count, &Group::count);
  }

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses);

 protected:
  virtual std::size_t lane_count() const = 0;
  /// Every thread of the team calls it.
  virtual void take_steps(std::span<const Step> steps, std::span<double> losses) = 0;

  /// Shares work(lane) out among the threads, and waits for them. Results depend on the lanes alone, so they
  /// hold even if OpenMP grants fewer threads.
  template <class Work>
  void in_each_lane(const Work& work) {
#pragma omp for schedule(static)
    for (std::size_t lane = 0; lane < lane_count(); ++lane) {
      try {
        work(lane);
      } catch (...) {  // No exception may leave an OpenMP region.
#pragma omp critical
        failure_ = std::current_exception();
      }
    }
  }

  const Panel& tensor(std::size_t index) const {
    return weights_.tensors[index].parameters;
  }

  EngineSetup setup_;
  const Network& network_ = setup_.network;
  const Weights& weights_;
  Weights& changed_;
  Objective objective_;  // These three are those of the current run.
  std::vector<Slice> slices_ = learning_slices(setup_, objective_);
  const Examples* examples_ = nullptr;

 private:
  std::exception_ptr failure_;
};

/// Whether the setup is the paper's case, of one hidden layer, which has a fused path of its own.
bool has_fused_path(const EngineSetup& setup);

std::unique_ptr<Stepper> make_stepper(const EngineSetup& setup, const Weights& weights, Weights& changed,
                                      const Objective& objective);

}  // namespace cda::cpu
