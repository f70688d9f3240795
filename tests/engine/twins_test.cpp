// The vector kernels against the scalar definitions that the GPU runs.

#include "engine/cpu/kernels.h"
#include "support/support.h"

namespace cda {
namespace {

constexpr std::size_t twin_count = 67;  // Whole vectors, and then single lanes.

std::vector<float> drawn(unsigned seed, float low, float high) {
  const Matrix values = test::uniform_matrix(1, twin_count, seed, low, high);
  return {values.data(), values.data() + twin_count};
}

template <class Scalar>
void expect_twins(const std::vector<float>& vector, const Scalar& scalar) {
  for (std::size_t i = 0; i < twin_count; ++i) EXPECT_NEAR(vector[i], scalar(i), 2e-5) << i;
}

TEST(CpuEngine, HasTheScalarNoise) {
  const std::vector<float> clean = drawn(0, 0, 1);
  std::vector<float> noisy(twin_count);
  for (const Corruption kind : {Corruption::mask, Corruption::gaussian, Corruption::salt_pepper}) {
    const Noise noise{kind, 5, -1, 2};
    const Key key = noise.key(1, 2, 3);
    cpu::kernels().corrupt(noise, 0.4F, key, clean.data(), noisy.data(), twin_count);
    expect_twins(noisy, [&](std::size_t i) { return noise.corrupt<float>(clean[i], 0.4F, key, i); });
  }
}

TEST(CpuEngine, HasTheScalarActivationsAndSlopes) {
  const std::vector<float> a = drawn(0, -5, 5);
  const std::vector<float> bias = drawn(1, -1, 1);
  for (const Activation activation :
       {Activation::sigmoid, Activation::rectifier, Activation::thresholded, Activation::silu}) {
    std::vector<float> y(twin_count);
    cpu::kernels().activate(activation, bias.data(), a.data(), y.data(), twin_count);
    expect_twins(y, [&](std::size_t i) { return scalar::activate(activation, a[i] + bias[i]); });
    std::vector<float> delta = bias;
    cpu::kernels().apply_slope_at(activation, a.data(), delta.data(), twin_count);
    expect_twins(delta, [&](std::size_t i) { return bias[i] * scalar::slope(activation, a[i]); });
  }
}

TEST(CpuEngine, HasTheScalarLosses) {
  const std::vector<float> a = drawn(0, -5, 5);
  const std::vector<float> x = drawn(1, 0, 1);
  for (const Loss loss : {Loss::cross_entropy, Loss::squared}) {
    std::vector<float> errors = a;
    const float total = cpu::kernels().loss_and_error(loss, x.data(), 1, errors.data(), twin_count);
    double expected = 0;
    expect_twins(errors, [&](std::size_t i) { return scalar::loss_and_error(loss, x[i], a[i]).error; });
    for (std::size_t i = 0; i < twin_count; ++i) expected += scalar::loss_and_error(loss, x[i], a[i]).loss;
    EXPECT_NEAR(total, expected, 1e-5 * expected);
  }
}

TEST(CpuEngine, HasTheScalarUpdatesAndRounding) {
  const Update update{0.1F, 0.9F, 0.3F, 1e-3F, 0.95F, 0.2F};
  const std::vector<float> g = drawn(0, -1, 1);
  for (const bool is_adam : {false, true}) {
    std::array vector{drawn(1, -1, 1), drawn(2, -1, 1), drawn(3, 0, 1), drawn(4, -1, 1)};
    std::array one = vector;
    const auto learner = [&](auto& all) {
      return Learner{all[0].data(), all[1].data(), is_adam ? all[2].data() : nullptr, all[3].data()};
    };
    cpu::kernels().descend(update, g.data(), learner(vector), twin_count);
    for (std::size_t i = 0; i < twin_count; ++i) scalar::descend(update, g[i], learner(one), i);
    for (std::size_t k = 0; k < one.size(); ++k)
      expect_twins(vector[k], [&](std::size_t i) { return one[k][i]; });
  }
  std::vector<Bf16> rounded(twin_count);
  cpu::kernels().to_bf16(g.data(), rounded.data(), twin_count);
  for (std::size_t i = 0; i < twin_count; ++i) EXPECT_EQ(rounded[i], scalar::to_bf16(g[i]));
}

}  // namespace
}  // namespace cda
