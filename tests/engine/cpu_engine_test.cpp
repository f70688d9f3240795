// CTest runs the CpuEngine tests once more under each cap on the instruction set.

#include <dlfcn.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <limits>

#include "core/simd.h"
#include "core/threads.h"
#include "engine/comparison.h"
#include "engine/cpu/kernels.h"
#include "support/networks.h"
#include "support/support.h"

namespace {

std::atomic<bool> counting_allocations = false;
std::atomic<int> allocations = 0;

}  // namespace

#ifndef CDA_SANITIZED
// oneDNN builds a small table of arguments in each call, which no caller can avoid. All else counts.
void* operator new(std::size_t size) {
  Dl_info caller;
  if (counting_allocations && dladdr(__builtin_return_address(0), &caller) != 0 &&
      std::string_view(caller.dli_fname).find("libdnnl") == std::string_view::npos) {
    ++allocations;
  }
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
#endif

namespace cda {
namespace {

using test::uniform_matrix;

void expect_passed(const CheckCase& result) {
  EXPECT_TRUE(result.passed) << result.name << " differs by " << result.difference;
}

TEST(CpuEngine, PassesItsOwnCheck) {
  const EngineCheck check = check_engine({.threads = 3});
  EXPECT_EQ(check.engine, "cpu");
  EXPECT_GE(check.cases.size(), 6);
  for (const CheckCase& result : check.cases) expect_passed(result);
}

TEST(CpuEngine, ObeysTheCapOnItsInstructionSet) {
  const char* cap = std::getenv("ONEDNN_MAX_CPU_ISA");
  const std::string name = instruction_set_name();
  EXPECT_FALSE(name.empty());
  if (cap == nullptr) return;
  EXPECT_THAT(precisions_of({}), testing::ElementsAre(Precision::float32));
  EXPECT_THAT([] { require_engine(Precision::bf16, {}); }, test::ThrowsWith("float32"));
  EXPECT_TRUE(std::string(cap) == "AVX512_CORE" || name != "AVX-512");
  EXPECT_TRUE(std::string(cap) != "SSE41" || name != "AVX2");
}

TEST(CpuEngine, FollowsTheReferenceForEveryCombinationOnRandomShapes) {
  std::mt19937 random(1);
  for (int i = 0; i < test::combinations; ++i) {
    const Scenario scenario = test::random_scenario(i, random);
    expect_passed(compare_with_reference(scenario, engines_of({})));
  }
}

TEST(CpuEngine, RoundsToTheNearestEvenBf16) {
  const std::vector<std::uint32_t> bits{0x3f807fff, 0x3f808000, 0x3f818000, 0xbf808001, 0x7f800000};
  const std::vector<Bf16> expected{0x3f80, 0x3f80, 0x3f82, 0xbf81, 0x7f80};
  std::vector<float> values;
  for (std::size_t i = 0; i < 37; ++i) values.push_back(std::bit_cast<float>(bits[i % 5]));
  std::vector<Bf16> rounded(values.size());
  cpu::kernels().to_bf16(values.data(), rounded.data(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_EQ(rounded[i], expected[i % 5]) << i;
}

TEST(CpuEngine, CrossEntropyStaysFiniteOnHugeLogits) {
  const std::vector<float> targets{0, 1, 1, 0};
  std::vector<float> logits{1000, -500, 1e30F, -1e30F};
  EXPECT_FLOAT_EQ(cpu::kernels().loss_and_error(Loss::cross_entropy, targets.data(), 1, logits.data(), 4),
                  1500);
  EXPECT_THAT(logits, testing::Pointwise(testing::FloatNear(1e-6F), {1.0F, -1.0F, 0.0F, 0.0F}));
}

TEST(Comparison, FailsOnNaN) {
  const std::vector<float> good{1, 2};
  const std::vector<float> bad{1, std::numeric_limits<float>::quiet_NaN()};
  EXPECT_TRUE(std::isnan(relative_difference(bad, good)));
  EXPECT_TRUE(std::isnan(relative_difference(bad, bad)));
  const Noise poisonous{Corruption::salt_pepper, 0, bad[1], bad[1]};
  EXPECT_FALSE(compare_with_reference(
                   {{.network = test::network_of(5, {.units = {6}}), .noise = poisonous, .batch_size = 4}},
                   engines_of({}))
                   .passed);
}

TEST(CpuSteps, AllocateNothingForAShapeThatTheyHaveSeen) {
#ifdef CDA_SANITIZED
  GTEST_SKIP() << "the sanitizer owns operator new";
#endif
  const ThreadLimit limit(2);
  const Rows rows(uniform_matrix(32, 200));
  const std::vector<std::size_t> order = Key(0, Purpose::shuffle).permutation(32);
  const std::vector<Step> steps{{0, order, 1e-3}, {1, std::span(order).first(5), 1e-3}, {2, order, 1e-3}};
  const Objective objective{{0, 70, 0.3, 0, false}, {70, 130, 0.1}};
  const Examples examples{rows, rows};
  std::vector<double> losses(steps.size());
  for (const std::size_t depth : {1, 3}) {
    const Scenario scenario{{.network = test::network_of(200, {.units = {200}, .depth = depth}),
                             .optimizer = depth == 1 ? Optimizer::sgd : Optimizer::adam,
                             .batch_size = 32}};
    const auto engine = make_engine(scenario.setup, initial_state(scenario.setup, scenario.parameters()), {});
    const auto allocations_in = [&](std::span<const Step> span) {
      allocations = 0;
      counting_allocations = true;
      engine->run(examples, objective, span, losses);
      counting_allocations = false;
      return allocations.load();
    };
    EXPECT_GT(allocations_in(std::span(steps).first(2)), 0);
    EXPECT_EQ(allocations_in(steps), 0);
  }
}

}  // namespace
}  // namespace cda
