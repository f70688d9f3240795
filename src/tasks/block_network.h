#pragma once

#include <memory>
#include <vector>

#include "engine/engine.h"

namespace cda {

/// How much of the training noise a pass has, and which draws of it.
struct Jitter {
  double strength = 0;  ///< 1 is the training noise. 0 is its mean: (1 − ν) x under masking.
  std::uint64_t seed = 0;
  std::uint64_t step = 0;
  std::size_t first_row = 0;
};

/// A layer that gives each block its input at the level that it learnt at, as training does.
class BlockNetwork {
 public:
  BlockNetwork(const Layer& layer, const Context& context);

  /// Equations 4 to 6 for prepared rows.
  Matrix reconstruct(const Matrix& inputs, const Jitter& jitter = {}) const;

 private:
  struct Block {
    Group group;
    std::unique_ptr<Engine> encoder;
  };

  Noise noise_;
  std::vector<Block> blocks_;
  std::size_t units_ = 0;
  std::unique_ptr<Engine> decoder_;
};

}  // namespace cda
