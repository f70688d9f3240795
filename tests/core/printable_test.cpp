#include "cda/text.h"

#include <gmock/gmock.h>

namespace cda::test {
namespace {

TEST(Printable, KeepsLettersAndLayout) {
  // Both ě and ‛ end in the byte that is CSI by itself.
  EXPECT_EQ(printable("Zürich\tě‛ 東京 🙂\r\n"), "Zürich\tě‛ 東京 🙂\n");
}

TEST(Printable, SpellsOutControlCodes) {
  EXPECT_EQ(printable(std::string("\x1b[H\r\x7f\u009b\0", 8)), R"(\u001b[H\u000d\u007f\u009b\u0000)");
}

TEST(Printable, SpellsOutBytesThatAreNotUtf8) {
  EXPECT_EQ(printable("\x9b \xc0\x9b \xed\xa0\x80 \xe2\x80"), R"(\x9b \xc0\x9b \xed\xa0\x80 \xe2\x80)");
}

}  // namespace
}  // namespace cda::test
