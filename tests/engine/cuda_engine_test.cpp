// The engine's own calls, layouts and kernels, on the host stand-in. The tests of the command run it on
// larger shapes.

#include "engine/cuda/cuda_engine.h"

#include "engine/comparison.h"
#include "stand_in/host_gpu.h"
#include "support/networks.h"
#include "support/support.h"
#include "tasks/probe/gpu_loss.h"

namespace cda {
namespace {

constexpr std::size_t plenty = 1 << 30;

std::unique_ptr<Engine> on_stand_in(const EngineSetup& setup, const EngineState& state) {
  return make_cuda_engine(std::make_unique<test::HostGpu>(), setup, state);
}

TEST(CudaEngine, FollowsTheReferenceForEveryCombinationOnRandomShapes) {
  std::mt19937 random(2);
  for (int i = 0; i < test::combinations; ++i) {
    const Scenario scenario = test::random_scenario(i, random);
    const CheckCase result = compare_with_reference(scenario, on_stand_in);
    EXPECT_TRUE(result.passed) << result.name << " differs by " << result.difference;
  }
}

/// 200 steps on 4000 rows of 64 bytes.
class CudaSteps : public testing::Test {
 protected:
  Parameters trained(std::size_t memory, Corruption noise = Corruption::mask) {
    const Scenario scenario{
        {.network = test::network_of(64, {.units = {6}, .tied = true}), .noise = {noise}, .batch_size = 10}};
    EngineState state{scenario.parameters()};
    const auto engine =
        make_cuda_engine(std::make_unique<test::HostGpu>(memory, &calls), scenario.setup, state);
    const Rows rows = Rows(bytes, 64).divided_by(255);
    const std::vector<std::size_t> order = Key(0, Purpose::shuffle).permutation(rows.count());
    std::vector<Step> steps;
    for (std::size_t n = 0; n < 200; ++n) steps.push_back({n, std::span(order).subspan(10 * n, 10), 0.01});
    for (const std::size_t first : {0, 100})
      engine->run({rows, rows}, {{0, 6, 0.3}}, std::span(steps).subspan(first, 100),
                  std::span(losses).subspan(first));
    calls_in_steps = std::exchange(calls, {});
    engine->store(state);
    calls = {};
    return state.parameters;
  }

  std::vector<std::uint8_t> bytes = [] {
    std::vector<std::uint8_t> values(4000 * 64);
    std::ranges::generate(values, std::minstd_rand());
    return values;
  }();
  std::vector<double> losses = std::vector<double>(200);
  test::GpuCalls calls;
  test::GpuCalls calls_in_steps;
};

TEST_F(CudaSteps, AreRecordedOnceAndWaitOnceASpan) {
  trained(plenty);
  EXPECT_EQ(calls_in_steps.recordings, 1);
  EXPECT_EQ(calls_in_steps.replays, 200);
  EXPECT_EQ(calls_in_steps.downloads, 2);
  EXPECT_THAT(calls_in_steps.uploaded_bytes,
              testing::AllOf(testing::Gt(bytes.size()), testing::Lt(bytes.size() * 5 / 4)));
}

TEST_F(CudaSteps, StreamRowsThatDoNotFitWithTheSameResult) {
  const Parameters resident = trained(plenty);
  const std::vector<double> resident_losses = std::exchange(losses, std::vector<double>(200));
  const Parameters streamed = trained(bytes.size() * 3 / 4);
  EXPECT_GT(calls_in_steps.downloads, 2);
  EXPECT_EQ(streamed, resident);
  EXPECT_EQ(losses, resident_losses);
}

TEST_F(CudaSteps, NameWhatDoesNotFit) {
  EXPECT_THAT([&] { trained(1000); }, test::ThrowsWith<Error>("too little memory", "device cpu"));
  EXPECT_THAT([&] { trained(bytes.size(), Corruption::swap); },
              test::ThrowsWith("swap noise needs all rows"));
}

TEST(CudaProbe, HasTheLossAndGradientOfTheCpu) {
  const Matrix features = test::uniform_matrix(50, 7);
  probe::GpuLoss on_gpu(std::make_unique<test::HostGpu>());
  for (const bool one_vs_rest : {false, true}) {
    probe::Examples examples{&features};
    for (std::size_t i = one_vs_rest ? 9 : 0; i < 50; ++i) examples.add(i, static_cast<int>(i % 3));
    const probe::Problem problem{probe::Scaling::standard(examples), 3, one_vs_rest, [] {}};
    const Matrix weights = test::uniform_matrix(3, 8, 1, -1, 1);
    const probe::Evaluation expected = problem.evaluate(weights, examples);
    const probe::Evaluation actual = on_gpu.evaluate(problem, weights, examples);
    EXPECT_NEAR(actual.loss, expected.loss, 1e-5);
    EXPECT_LT(relative_difference(actual.gradient.values(), expected.gradient.values()), 1e-5);
    EXPECT_THAT(actual.curvature, testing::Pointwise(testing::DoubleNear(1e-5), expected.curvature));
  }
}

}  // namespace
}  // namespace cda
