#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <set>

#include "data/files.h"

namespace cda::test {
namespace {

constexpr std::uint32_t norb_bytes = 0x1E3D4C55;
constexpr std::uint32_t norb_integers = 0x1E3D4C54;

std::string norb_file(std::uint32_t magic, std::vector<std::uint32_t> shape, const std::string& values) {
  std::string bytes = little(magic, 4) + little(shape.size(), 4);
  while (shape.size() < 3) shape.push_back(1);
  for (const std::uint32_t extent : shape) bytes += little(extent, 4);
  return bytes + values;
}

int norb_pixel(int image, int y, int x) {
  return (101 * image + 7 * y + x) % 256;
}

std::string dat_file(std::uint32_t count) {
  std::string pixels;
  for (int i = 0; i < static_cast<int>(count) * 2 * 96 * 96; ++i)
    pixels += static_cast<char>(norb_pixel(i / 96 / 96, i / 96 % 96, i % 96));
  return norb_file(norb_bytes, {count, 2, 96, 96}, pixels);
}

std::string cat_file(std::uint32_t count) {
  std::string labels;
  for (std::uint32_t i = 0; i < count; ++i) labels += little(i % 5, 4);
  return norb_file(norb_integers, {count}, labels);
}

/// The instance changes every five rows, and comes round after five toys.
std::string info_file(std::uint32_t count, int first_instance = 5) {
  std::string values;
  for (std::uint32_t i = 0; i < count; ++i)
    values +=
        little(first_instance + i / 5 % 5, 4) + little(i % 9, 4) + little(2 * (i % 18), 4) + little(3, 4);
  return norb_file(norb_integers, {count, 4}, values);
}

using Norb = DataFiles;

TEST_F(Norb, ReadsThePublishedLabelsFile) {
  const std::string bytes = cat_file(24300);
  std::array<unsigned char, 16> md5{};
  EVP_Digest(bytes.data(), bytes.size(), md5.data(), nullptr, EVP_md5(), nullptr);
  EXPECT_EQ(fmt::format("{:02x}", fmt::join(md5, "")), "fd5120d3f770ad57ebe620eb61a0b633");

  const Texts labels = labels_in(read("a.npy", npy_file("|u1", "24300, 1", std::string(24300, '\0')),
                                      {.labels_file = save("a-cat.mat", bytes)}));
  for (std::size_t i = 0; i < 24300; ++i) ASSERT_EQ(labels.at(i), std::to_string(i % 5));
}

TEST_F(Norb, KeepsTheMiddleOfBothCameras) {
  Floats expected;
  for (int i = 0; i < 3 * 2 * 64 * 64; ++i)
    expected.push_back(static_cast<float>(norb_pixel(i / 64 / 64, 16 + i / 64 % 64, 16 + i % 64)));
  const Dataset alone = read("a-dat.mat", dat_file(3));
  EXPECT_EQ(values_in(alone), expected);
  EXPECT_TRUE(alone.rows.holds_bytes());
  EXPECT_EQ(alone.rows.width(), 8192);
  EXPECT_EQ(alone.rows.image(), (ImageShape{64, 64, 2, true}));
  EXPECT_FALSE(alone.labels);

  save("B-Cat.mat", cat_file(3));
  const Dataset packed = read("B-DAT.MAT.GZ", gzipped(dat_file(3)));
  EXPECT_EQ(values_in(packed), expected);
  EXPECT_EQ(labels_in(packed), (Texts{"0", "1", "2"}));
  EXPECT_TRUE(packed.groups.empty());
}

TEST_F(Norb, HoldsOutWholeToys) {
  save("a-cat.mat.gz", gzipped(cat_file(50)));
  save("a-info.mat.gz", gzipped(info_file(50)));
  const Dataset data = read("a-dat.mat", dat_file(50));
  const Split split = hold_out(data, 0.2);
  std::set<std::size_t> toys;  // Rows 25 apart show the same one.
  for (const std::size_t row : split.validation) toys.insert(row % 25);
  EXPECT_EQ(toys.size(), 5);
  for (const std::size_t row : split.training) EXPECT_FALSE(toys.contains(row % 25));
  EXPECT_THAT(labels_in(data.select(split.validation)),
              testing::UnorderedElementsAre("0", "0", "1", "1", "2", "2", "3", "3", "4", "4"));
}

TEST_F(Norb, RefusesDamagedFiles) {
  const std::string whole = dat_file(2);
  EXPECT_REFUSED(read("a-dat.mat", whole.substr(0, whole.size() - 1)), "a-dat.mat", "cut off");
  EXPECT_REFUSED(read("a-dat.mat", whole + "x"), "goes on past");
  EXPECT_REFUSED(read("a-dat.mat", "MATLAB 5.0 MAT-file"), "not a NORB file");
  EXPECT_REFUSED(read("a-dat.mat", little(norb_bytes, 4) + little(-1, 4)), "not a NORB file");
  EXPECT_REFUSED(read("a-dat.mat", norb_file(norb_bytes, {~0U, 2, 96, 96}, "")), "header promises");
  EXPECT_REFUSED(read("a-dat.mat", norb_file(norb_bytes, {0, 2, 96, 96}, "")), "no values");
  EXPECT_REFUSED(read("a-dat.mat", norb_file(norb_bytes, {1, 2, 108, 108}, "")), "1 x 2 x 108 x 108");
  EXPECT_REFUSED(read("a-dat.mat", norb_file(norb_integers, {1, 2, 96, 96}, "")), "32 bits");
  EXPECT_REFUSED(read("a-dat.mat", whole, {.label_column = "last"}), "Leave out --label");
  save("a-cat.mat", cat_file(3));
  EXPECT_REFUSED(read("a-dat.mat", whole), "a-cat.mat", "3 labels", "2 rows");
  save("a-cat.mat", cat_file(2));
  save("a-info.mat", info_file(3));
  EXPECT_REFUSED(read("a-dat.mat", whole), "a-info.mat", "3 x 4", "2 x 4");
  save("a-info.mat", info_file(2, 10));
  EXPECT_REFUSED(read("a-dat.mat", whole), "a-info.mat", "instance 10 at row 1");
}

}  // namespace
}  // namespace cda::test
