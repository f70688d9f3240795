#include "tasks/probe/gpu_loss.h"

#include <algorithm>

namespace cda::probe {
namespace {

constexpr std::size_t rows_in_a_load = 1024;

}  // namespace

// S = Z Wᵀ;   R = p(S) − onehot;   gradient = Rᵀ Z / n.
Evaluation GpuLoss::evaluate(const Problem& problem, const Matrix& weights, const Examples& examples) {
  problem.poll();
  if (examples != loaded_) load(problem, examples);
  const std::size_t count = examples.size();
  weights_.upload(weights.values());
  gpu::multiply(*gpu_, Precision::float32, inputs_.all(), weights_.all().transposed(), scores_.all());
  if (!problem.one_vs_rest)
    gpu_->launch(gpu::ProbeNormalisers{scores_.cells(), problem.classes, normalisers_.data()}, count, 1);
  gpu_->launch(gpu::ProbeResiduals{scores_.cells(), normalisers_.data(), labels_.data(), sums_.data()}, count,
               problem.classes);
  gpu::multiply(*gpu_, Precision::float32, scores_.all().transposed(), inputs_.all(), gradient_.all());

  Evaluation result{.gradient = gradient_.to_matrix()};
  for (float& value : result.gradient.values()) value /= static_cast<float>(count);
  std::vector<gpu::Sums> sums(problem.classes);
  sums_.download(sums);
  for (const auto& [curvature, loss] : sums) {
    result.curvature.push_back(curvature / static_cast<double>(count));
    result.loss += loss / static_cast<double>(count);
  }
  return result;
}

void GpuLoss::load(const Problem& problem, const Examples& examples) {
  const std::size_t width = problem.scaling.width();
  loaded_ = {};
  inputs_ = {};  // Before the next takes its memory.
  inputs_ = {*gpu_, examples.size(), width};
  for (std::size_t first = 0; first < examples.size(); first += rows_in_a_load) {
    Matrix scaled(std::min(rows_in_a_load, examples.size() - first), width);
    for (std::size_t i = 0; i < scaled.rows(); ++i)
      problem.scaling.apply(examples.row(first + i), &scaled(i, 0));
    inputs_.upload(scaled.values(), first);
  }
  labels_ = {*gpu_, examples.codes};
  weights_ = {*gpu_, problem.classes, width};
  scores_ = {*gpu_, examples.size(), problem.classes};
  gradient_ = {*gpu_, problem.classes, width};
  normalisers_ = {*gpu_, problem.one_vs_rest ? 0 : examples.size()};
  sums_ = {*gpu_, problem.classes};
  loaded_ = examples;
}

}  // namespace cda::probe
