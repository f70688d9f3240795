#pragma once

#include <memory>

#include "engine/cuda/arrays.h"
#include "tasks/probe/problem.h"

namespace cda::probe {

/// `Problem::evaluate` on a GPU. It keeps the examples of its last call there.
class GpuLoss {
 public:
  explicit GpuLoss(std::unique_ptr<gpu::Gpu> gpu) : gpu_(std::move(gpu)) {}

  Evaluation evaluate(const Problem& problem, const Matrix& weights, const Examples& examples);

 private:
  void load(const Problem& problem, const Examples& examples);

  std::unique_ptr<gpu::Gpu> gpu_;
  Examples loaded_;
  gpu::DeviceMatrix inputs_;
  gpu::Array<int> labels_;
  gpu::DeviceMatrix weights_;
  gpu::DeviceMatrix scores_;
  gpu::DeviceMatrix gradient_;
  gpu::Array<float> normalisers_;
  gpu::Array<gpu::Sums> sums_;
};

}  // namespace cda::probe
