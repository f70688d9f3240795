#include "tasks/patches/examples.h"

#include <cmath>
#include <memory>

#include "data/computed.h"

namespace cda {
namespace {

class PatchSampler {
 public:
  PatchSampler(std::vector<Lesson> lessons, Patching patching, std::uint64_t seed)
      : lessons_(std::move(lessons)), patching_(std::move(patching)), key_(seed, Purpose::sampling) {
    for (const Lesson& lesson : lessons_)
      ends_.push_back((ends_.empty() ? 0 : ends_.back()) + lesson.planes[0].values().size());
  }

  const Patching& patching() const { return patching_; }

  /// Draw number `index`, from each lesson by its area.
  void read_input(std::size_t index, std::span<float> row) const {
    const auto [lesson, channel, patch] = draw(index);
    patching_.gather(std::span(lesson.planes).subspan(channel, patching_.channels()), patch, row.data());
    if (!lesson.lost.empty()) patching_.gather({&lesson.lost, 1}, patch, &row[patching_.outputs()]);
  }

  void read_target(std::size_t index, std::span<float> row) const {
    const auto [lesson, channel, patch] = draw(index);
    patching_.gather(std::span(lesson.changes).subspan(channel, patching_.channels()), patch, row.data());
  }

 private:
  struct Draw {
    const Lesson& lesson;
    std::size_t channel;
    Patch patch;
  };

  Draw draw(std::size_t index) const {
    const Key key = key_.at(index);
    const Lesson& lesson =
        lessons_[std::ranges::upper_bound(ends_, key.bits(0) % ends_.back()) - ends_.begin()];
    const Matrix& plane = lesson.planes[0];
    return {lesson,
            key.bits(1) % (lesson.planes.size() / patching_.channels()),
            {key.bits(2) % (plane.rows() + 1 - patching_.side()),
             key.bits(3) % (plane.cols() + 1 - patching_.side()), key.bits(4) % 8}};
  }

  std::vector<Lesson> lessons_;
  std::vector<std::size_t> ends_;
  Patching patching_;
  Key key_;
};

/// Fresh noise γ n for each pair of rows, with n for one and −n for the other.
class Recorruption {
 public:
  struct Draw {
    const float* n;
    float gamma;
  };

  // Drawing each row's own would take as long as the step.
  explicit Recorruption(std::uint64_t seed) : key_(seed, Purpose::noise), normals_(1U << 18) {
    for (std::size_t k = 0; k < normals_.size(); ++k) normals_[k] = key_.normal<float>(k);
  }

  /// Most pairs stay at the picture's own level. The others teach the higher levels of later frames.
  Draw operator()(std::size_t row) const {
    const Key key = key_.at(1 + row / 2);
    const float gamma = key.uniform(0) < 0.15F ? 0.5F + 1.5F * key.uniform(1) : 0.1F;
    return {&normals_[key.bits(2) % (normals_.size() - 4096)], row % 2 == 0 ? gamma : -gamma};
  }

 private:
  Key key_;
  std::vector<float> normals_;
};

template <class Input, class Change>
Examples computed_examples(const Patching& patching, std::size_t count, Input input, Change change) {
  const auto output = [=](std::size_t index, std::span<float> row) {
    thread_local std::vector<float> seen;  // It allocates only for the widest row so far.
    seen.resize(patching.inputs());
    input(index, seen);
    change(index, row);
    patching.add_shrinkage(seen, -1, row);
  };
  return {Rows(computed_source({count, patching.inputs()}, input)),
          Rows(computed_source({count, patching.outputs()}, output))};
}

}  // namespace

Examples examples_with_targets(std::vector<Lesson> lessons, const Patching& patching, std::size_t count,
                               std::uint64_t seed) {
  const auto sampler = std::make_shared<const PatchSampler>(std::move(lessons), patching, seed);
  return computed_examples(
      patching, count,
      [=](std::size_t index, std::span<float> row) {
        sampler->read_input(index, row);
        sampler->patching().normalise(row);
      },
      [=](std::size_t index, std::span<float> row) { sampler->read_target(index, row); });
}

// y + γ n predicts y − n / γ, whose noise is independent of its own (Pang et al., 2021). Both are divided by
// s = √(1 + γ²), which brings the input's noise back to 1. The change from one to the other is −s n / γ.
// Within a pair, most of the target's noise cancels, which lets γ be small.
Examples recorrupted_examples(std::vector<Lesson> lessons, const Patching& patching, std::size_t count,
                              std::uint64_t seed) {
  const auto sampler = std::make_shared<const PatchSampler>(std::move(lessons), patching, seed);
  const auto noise = std::make_shared<const Recorruption>(seed);
  return computed_examples(
      patching, count,
      [=](std::size_t index, std::span<float> row) {
        sampler->read_input(index / 2, row);
        const auto [n, gamma] = (*noise)(index);
        const float factor = 1 / std::hypot(1.0F, gamma);
        for (std::size_t k = 0; k + 1 < row.size(); ++k) row[k] = factor * (row[k] + gamma * n[k]);
        sampler->patching().normalise(row);
      },
      [=](std::size_t index, std::span<float> row) {
        const auto [n, gamma] = (*noise)(index);
        const float factor = -std::hypot(1.0F, gamma) / gamma;
        for (std::size_t k = 0; k < row.size(); ++k) row[k] = factor * n[k];
      });
}

}  // namespace cda
