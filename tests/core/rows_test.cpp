#include "cda/rows.h"

#include <limits>

#include "cda/labels.h"
#include "support/support.h"

namespace cda::test {
namespace {

using testing::ElementsAre;

TEST(Rows, SelectionsAndDivisorsCompose) {
  const std::vector<std::uint8_t> bytes{0, 2, 4, 6, 8, 10};
  const Matrix read = Rows(bytes, 2).select({2, 0, 1}).divided_by(2).select({1, 0}).to_matrix();
  EXPECT_THAT(std::vector(read.values().begin(), read.values().end()), ElementsAre(0, 1, 4, 5));
}

TEST(Rows, NamesTheCellThatIsNotFinite) {
  Matrix values(3, 4);
  values(2, 1) = std::numeric_limits<float>::infinity();
  EXPECT_THAT([&] { return Rows(values, "x.npy"); }, ThrowsWith("x.npy", "infinity", "row 3, column 2"));
}

TEST(Labels, SortNumbersByValueAndKeepGaps) {
  const Labels labels = Labels::from_text(std::vector<std::string>{"10", "", "9", "10"});
  EXPECT_THAT(labels.classes, ElementsAre("9", "10"));
  EXPECT_THAT(labels.codes, ElementsAre(1, Labels::missing, 0, 1));
  EXPECT_THAT(labels.recoded({"10", "8", "9"}).codes, ElementsAre(0, Labels::missing, 2, 0));
  EXPECT_THAT([&] { return labels.recoded({"9"}); }, ThrowsWith("'10'"));
}

}  // namespace
}  // namespace cda::test
