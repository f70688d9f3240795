#include "data/files.h"
#include "io/png.h"

namespace cda::test {
namespace {

using PictureFolder = DataFiles;

TEST_F(PictureFolder, WarnsOfOtherFilesAndOfClassesThatLieDeeper) {
  const std::string png = encode_png(Picture(2, 2));
  save("all/train/cat/a.png", png);
  save("all/train/.DS_Store", "");
  EXPECT_THAT(read_dataset(folder / "all").warnings, testing::IsEmpty());
  save("all/test/dog/a.png", png);
  save("all/test/sizes.csv", "BMI,age\n");
  EXPECT_THAT(
      read_dataset(folder / "all").warnings,
      testing::ElementsAre(testing::HasSubstr("('test', 'train'), not those within them ('cat', 'dog')"),
                           testing::HasSubstr("left out: 'test/sizes.csv'.")));
  save("all/test/b.HEIC", "");
  EXPECT_REFUSED(read_dataset(folder / "all"), "b.HEIC", "HEIC format");
}

}  // namespace
}  // namespace cda::test
