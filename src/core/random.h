#pragma once

// Counter-based randomness: every draw is a pure function of a seed and its own coordinates, so no result
// depends on the order of the draws, the thread count or the engine.

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/anywhere.h"

namespace cda {

/// Keeps the draws for different purposes apart. Saved models depend on these numbers.
enum class Purpose : std::uint64_t {
  noise = 1,
  shuffle,
  encoder,
  decoder,
  whitening,
  split,
  dropout,
  sampling,
  hidden
};

/// SplitMix64's output function.
constexpr std::uint64_t mix64(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// All gaps count alike, and so do both zeros.
inline std::uint64_t hash_of(std::span<const float> row) {
  std::uint64_t hash = 0;
  for (const float x : row) hash = mix64(hash ^ (std::isnan(x) ? 1 : std::bit_cast<std::uint32_t>(x + 0.0F)));
  return hash;
}

/// MurmurHash3's finaliser. It needs only 32-bit products, which every SIMD set has.
constexpr std::uint32_t mix32_first_factor = 0x85ebca6b;
constexpr std::uint32_t mix32_second_factor = 0xc2b2ae35;
constexpr std::uint32_t mix32(std::uint32_t x) {
  x = (x ^ (x >> 16)) * mix32_first_factor;
  x = (x ^ (x >> 13)) * mix32_second_factor;
  return x ^ (x >> 16);
}

/// Names a sequence of draws, such as one row's noise in one step: `Key(seed, purpose).at(step).at(row)`.
class Key {
 public:
  constexpr Key(std::uint64_t seed, Purpose purpose)
      : bits_(mix64(mix64(seed) ^ static_cast<std::uint64_t>(purpose))) {}

  constexpr Key at(std::uint64_t index) const { return Key(mix64(bits_ ^ index)); }
  constexpr std::uint32_t low() const { return static_cast<std::uint32_t>(bits_); }
  constexpr std::uint32_t high() const { return static_cast<std::uint32_t>(bits_ >> 32); }

  constexpr std::uint32_t bits(std::size_t i) const {
    return mix32(mix32(low() + static_cast<std::uint32_t>(i)) ^ high());
  }
  /// In [0, 1), exact in float32.
  constexpr float uniform(std::size_t i) const { return static_cast<float>(bits(i) >> 8) * 0x1p-24F; }
  /// Box and Muller: √(−2 ln(1 − u)) cos(2π v), with v from a second key.
  template <class Real = double>
  CDA_ANYWHERE Real normal(std::size_t i) const {
    return std::sqrt(-2 * std::log(Real{1} - uniform(i))) *
           std::cos(2 * std::numbers::pi_v<Real> * at(0).uniform(i));
  }

  /// 0 … count − 1 in random order, by Fisher and Yates.
  std::vector<std::size_t> permutation(std::size_t count) const {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), std::size_t{0});
    for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[at(i).bits_ % i]);
    return order;
  }

 private:
  constexpr explicit Key(std::uint64_t bits) : bits_(bits) {}

  std::uint64_t bits_;
};

}  // namespace cda
