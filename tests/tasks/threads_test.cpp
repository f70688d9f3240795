#include <future>

#include "cda/features.h"
#include "cda/tasks.h"
#include "cda/train.h"
#include "support/support.h"

namespace cda {
namespace {

TEST(Threads, OneModelServesSeveralAtOnce) {
  const Rows rows(test::uniform_matrix(300, 9));
  for (const Preset preset : {Preset::paper, Preset::best, Preset::table, Preset::counts}) {
    const Model model =
        train(
            rows,
            {.preset = preset, .units = {{200}}, .epochs = {{0}}, .members = preset == Preset::table ? 2 : 1})
            .model;
    const auto use = [&] {
      const Context two{.threads = 2};
      return std::tuple(encode(model, rows, two), denoise(model, rows, {}, two),
                        score(model, rows, two).scores);
    };
    std::vector<std::future<decltype(use())>> results(3);
    for (auto& result : results) result = std::async(std::launch::async, use);
    const auto alone = use();
    for (auto& result : results) EXPECT_TRUE(result.get() == alone);
  }
}

}  // namespace
}  // namespace cda
