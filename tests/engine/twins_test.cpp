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
  for (const Activation activation : {Activation::sigmoid, Activation::rectifier, Activation::thresholded}) {
    std::vector<float> y = a;
    cpu::kernels().activate(activation, bias.data(), y.data(), twin_count);
    expect_twins(y, [&](std::size_t i) { return scalar::activate(activation, a[i] + bias[i]); });
    std::vector<float> delta = a;
    cpu::kernels().apply_slope(activation, y.data(), 0.5, delta.data(), twin_count);
    expect_twins(delta, [&](std::size_t i) { return 0.5 * a[i] * scalar::slope(activation, y[i]); });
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
  const Update update{0.1F, 0.9F, 0.3F, 1e-3F};
  const std::vector<float> g = drawn(0, -1, 1);
  for (const bool is_adam : {false, true}) {
    std::array<std::vector<float>, 3> vector{drawn(1, -1, 1), drawn(2, 0, 1), drawn(3, -1, 1)};
    std::array<std::vector<float>, 3> one = vector;
    cpu::kernels().update(update, g.data(), vector[0].data(), is_adam ? vector[1].data() : nullptr,
                          vector[2].data(), twin_count);
    expect_twins(vector[2], [&](std::size_t i) {
      return scalar::updated(update, g[i], one[0][i], is_adam ? &one[1][i] : nullptr, one[2][i]);
    });
    for (const int moment : {0, 1})
      expect_twins(vector[moment], [&](std::size_t i) { return one[moment][i]; });
  }
  std::vector<Bf16> rounded(twin_count);
  cpu::kernels().to_bf16(g.data(), rounded.data(), twin_count);
  for (std::size_t i = 0; i < twin_count; ++i) EXPECT_EQ(rounded[i], scalar::to_bf16(g[i]));
}

}  // namespace
}  // namespace cda
