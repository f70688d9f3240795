#include "modality/patches/similar_patches.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>

#include "modality/patches/patching.h"

namespace cda {
namespace {

constexpr std::size_t reach = 14;
constexpr std::size_t group_size = 80;
constexpr std::size_t step_between_groups = 3;
constexpr float lost_variance = 1.3F;  // A pilot is smoother than the truth, by about this factor.

class GroupFilter {
 public:
  GroupFilter(const Planes& noisy, const Planes& pilot)
      : noisy_(noisy),
        pilot_(pilot),
        patching_(noisy.size() == 1 ? 9 : 7, noisy.size(), false),
        sums_(noisy.size(), Matrix(noisy[0].rows(), noisy[0].cols())),
        weights_(sums_[0]),
        is_done_(weights_.rows(), weights_.cols()) {}

  Planes run(std::size_t margin) {
    const std::size_t first = margin - patching_.side() / 2;
    for (std::size_t y = first; y + margin <= weights_.rows(); y += step_between_groups) {
      for (std::size_t x = first; x + margin <= weights_.cols(); x += step_between_groups) {
        if (is_done_(y, x) == 0) filter(group_of(y, x));
      }
    }
    for (std::size_t c = 0; c < sums_.size(); ++c) {
      for (std::size_t k = 0; k < weights_.values().size(); ++k) {
        float& sum = sums_[c].data()[k];
        sum = weights_.data()[k] > 0 ? sum / weights_.data()[k] : pilot_[c].data()[k];
      }
    }
    return std::move(sums_);
  }

 private:
  /// The squared distances from the patch at (top, left) to those of line y, from column `first` on.
  void measure(std::size_t top, std::size_t left, std::size_t y, std::size_t first,
               Eigen::ArrayXf& distances) const {
    distances.setZero();
    for (const Matrix& plane : pilot_) {
      for (std::size_t i = 0; i < patching_.side(); ++i) {
        for (std::size_t j = 0; j < patching_.side(); ++j)
          distances +=
              (Eigen::ArrayXf::Map(&plane(y + i, first + j), distances.size()) - plane(top + i, left + j))
                  .square();
      }
    }
  }

  /// The nearest patches in the pilot, with the patch itself.
  std::vector<Patch> group_of(std::size_t top, std::size_t left) const {
    const std::size_t first = left - std::min(left, reach);
    Eigen::ArrayXf distances(std::min(left + reach, weights_.cols() - patching_.side()) + 1 - first);
    std::vector<std::pair<float, std::uint32_t>> candidates;
    for (std::size_t y = top - std::min(top, reach);
         y <= std::min(top + reach, weights_.rows() - patching_.side()); ++y) {
      measure(top, left, y, first, distances);
      for (std::size_t x = first; const float distance : distances) {
        candidates.emplace_back(y == top && x == left ? -1 : distance, y * weights_.cols() + x);
        ++x;
      }
    }
    std::ranges::nth_element(candidates, candidates.begin() + group_size);
    std::vector<Patch> group;
    for (std::size_t k = 0; k < group_size; ++k)
      group.push_back({candidates[k].second / weights_.cols(), candidates[k].second % weights_.cols()});
    return group;
  }

  // With the mean m and the covariance C of the pilot's patches:   x = y − (C + I)⁻¹ (y − m)
  void filter(const std::vector<Patch>& group) {
    Eigen::MatrixXf guides(patching_.outputs(), group.size());
    Eigen::MatrixXf patches(patching_.outputs(), group.size());
    for (Eigen::Index k = 0; const Patch& patch : group) {
      patching_.gather(pilot_, patch, guides.col(k).data());
      patching_.gather(noisy_, patch, patches.col(k++).data());
    }
    const Eigen::VectorXf mean = guides.rowwise().mean();
    guides.colwise() -= mean;
    Eigen::MatrixXf covariance = Eigen::MatrixXf::Identity(guides.rows(), guides.rows());
    covariance.selfadjointView<Eigen::Lower>().rankUpdate(guides, lost_variance / (group_size - 1));
    const Eigen::LLT<Eigen::MatrixXf> factors(covariance);
    // Rounding makes it fail only where the contrast dwarfs the noise.
    if (factors.info() == Eigen::Success) patches -= factors.solve(patches.colwise() - mean);
    for (Eigen::Index k = 0; const Patch& patch : group) {
      patching_.blend(patches.col(k++).data(), patch, sums_, weights_);
      is_done_(patch.top, patch.left) = 1;
    }
  }

  const Planes& noisy_;
  const Planes& pilot_;
  Patching patching_;
  Planes sums_;
  Matrix weights_;
  BasicMatrix<std::uint8_t> is_done_;  // A patch that has been in a group needs none of its own.
};

}  // namespace

Planes filter_similar_patches(const Planes& noisy, const Planes& pilot, std::size_t margin) {
  return GroupFilter(noisy, pilot).run(margin);
}

}  // namespace cda
