#include "modality/patches/damage.h"

#include <cmath>
#include <numbers>

namespace cda {
namespace {

constexpr std::size_t stamp_side = 24;

/// The surroundings of one of the `holes`.
Matrix stamp_of(const Matrix& lost, const std::vector<std::size_t>& holes, Key key) {
  const std::size_t hole = holes[key.bits(0) % holes.size()];
  // Where most pixels are lost already, a full copy would leave far fewer than there will be.
  const float chance = 5 * holes.size() > lost.values().size() ? 0.2F : 1;
  Matrix stamp(stamp_side, stamp_side);
  for (std::size_t k = 0; k < stamp_side * stamp_side; ++k) {
    const std::size_t y = mirrored(hole / lost.cols() + k / stamp_side, stamp_side / 2, lost.rows());
    const std::size_t x = mirrored(hole % lost.cols() + k % stamp_side, stamp_side / 2, lost.cols());
    stamp.data()[k] = key.at(0).uniform(k) < chance ? lost(y, x) : 0;
  }
  return stamp;
}

/// Specks, or a stroke of any angle, length and thickness.
Matrix made_up_stamp(Key key) {
  const float specks = key.uniform(0) < 0.3 ? 0.6F * key.uniform(1) : 0;
  const float angle = std::numbers::pi_v<float> * key.uniform(2);
  const float thickness = 0.5F + 3 * key.uniform(3) * key.uniform(3);
  const float length = thickness + stamp_side * key.uniform(4);
  Matrix stamp(stamp_side, stamp_side);
  for (std::size_t i = 0; i < stamp_side; ++i) {
    for (std::size_t j = 0; j < stamp_side; ++j) {
      const float y = static_cast<float>(i) - 0.5F * stamp_side;
      const float x = static_cast<float>(j) - 0.5F * stamp_side;
      const bool is_in_stroke = std::abs(y * std::cos(angle) - x * std::sin(angle)) <= thickness &&
                                std::abs(y * std::sin(angle) + x * std::cos(angle)) <= length;
      stamp(i, j) = (specks > 0 ? key.at(i).uniform(j) < specks : is_in_stroke) ? 1 : 0;
    }
  }
  return stamp;
}

}  // namespace

Matrix lost_pixels(const Planes& planes) {
  Matrix lost(planes[0].rows(), planes[0].cols());
  for (const Matrix& plane : planes) {
    std::ranges::transform(plane.values(), lost.values(), lost.data(),
                           [](float value, float flag) { return std::isnan(value) ? 1 : flag; });
  }
  return lost;
}

Matrix with_more_damage(const Matrix& lost, Key key) {
  const std::size_t pixels = lost.values().size();
  std::vector<std::size_t> holes;
  for (std::size_t k = 0; k < pixels; ++k) {
    if (lost.data()[k] > 0) holes.push_back(k);
  }
  Matrix more = lost;
  const float wanted = 0.3F * static_cast<float>(pixels);
  float hidden = 0;
  for (std::size_t n = 0; n < pixels / 8 && hidden < wanted; ++n) {
    const Matrix stamp = holes.size() < 4 ? made_up_stamp(key.at(n)) : stamp_of(lost, holes, key.at(n));
    const std::size_t corner = key.bits(n) % pixels;
    for (std::size_t k = 0; k < stamp_side * stamp_side; ++k) {
      float& flag = more((corner / more.cols() + k / stamp_side) % more.rows(),
                         (corner + k % stamp_side) % more.cols());
      flag = std::max(flag, stamp.data()[k]);
      hidden += stamp.data()[k];
    }
  }
  return more;
}

}  // namespace cda
