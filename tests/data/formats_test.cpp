#include <cmath>
#include <numeric>

#include "data/files.h"

namespace cda::test {
namespace {

using Idx = DataFiles;
using Cifar10 = DataFiles;
using Npy = DataFiles;
using Npz = DataFiles;
using AnyFormat = DataFiles;

const std::string images = idx_file(8, {2, 1, 3}, "\1\2\3\4\5\xFF");
const std::string table = npy_file("<f4", "2, 2", float32s({1, 2, 3, 4}));
const std::string other_table = npy_file("|u1", "2, 1, 2", "\5\6\7\x08");
const std::string classes = npy_file("|u1", "2,", "\7\3");

TEST_F(Idx, KeepsBytesAndThePictureShape) {
  for (const Dataset& dataset : {read("plain", images), read("packed.GZ", gzipped(images))}) {
    EXPECT_TRUE(dataset.rows.holds_bytes());
    EXPECT_EQ(values_in(dataset), (Floats{1, 2, 3, 4, 5, 255}));
    EXPECT_EQ(dataset.rows.image(), (ImageShape{1, 3}));
    EXPECT_FALSE(dataset.labels);
  }
}

TEST_F(Idx, VerifiesGzipsChecksumAndReadsJoinedMembers) {
  std::string changed = gzipped(images);
  changed[changed.find("\4\5")] = 0;
  EXPECT_REFUSED(read("a.gz", changed), "a.gz", "checksum");
  EXPECT_REFUSED(read("a.gz", changed + gzipped("")), "a.gz", "checksum");
  EXPECT_EQ(values_in(read("a.gz", gzipped(images.substr(0, 18)) + gzipped(images.substr(18)))),
            (Floats{1, 2, 3, 4, 5, 255}));
}

TEST_F(Idx, ReadsEveryType) {
  const auto value = [&](char type, const std::string& bytes) {
    return values_in(read("a", idx_file(type, {1, 1}, bytes))).at(0);
  };
  EXPECT_EQ(value(0x09, "\xFE"), -2);
  EXPECT_EQ(value(0x0B, big(-300, 2)), -300);
  EXPECT_EQ(value(0x0C, big(-70000, 4)), -70000);
  EXPECT_EQ(value(0x0D, big(0x3FC00000, 4)), 1.5);
  EXPECT_EQ(value(0x0E, big(0xC004000000000000, 8)), -2.5);
}

TEST_F(Idx, FindsItsLabelsBesideIt) {
  const std::string labels = idx_file(8, {2}, "\x09\4");
  save("images/train-labels-idx1-ubyte.gz", gzipped(labels));
  save("T10K-LABELS.IDX1-UBYTE", labels);
  EXPECT_EQ(labels_in(read("images/train-images-idx3-ubyte", images)), (Texts{"9", "4"}));
  EXPECT_EQ(labels_in(read("T10K-IMAGES.IDX3-UBYTE.GZ", gzipped(images))), (Texts{"9", "4"}));
  EXPECT_FALSE(read("other-images-idx3-ubyte", images).labels);
}

TEST_F(Idx, RefusesLabelsThatDoNotFitUnlessOthersAreGiven) {
  save("a-labels-idx1-ubyte", idx_file(8, {3}, "\1\2\3"));
  EXPECT_REFUSED(read("a-images-idx3-ubyte", images), "a-labels-idx1-ubyte' has 3 labels", "2 rows");
  const ReadOptions options{.labels_file = save("y.txt", "a\nb\n")};
  EXPECT_EQ(labels_in(read("a-images-idx3-ubyte", images, options)), (Texts{"a", "b"}));
}

std::string cifar_record(char label, char first_pixel) {
  return std::string{label, first_pixel} + std::string(3071, '\xFF');
}

TEST_F(Cifar10, ReadsABatch) {
  const Dataset dataset = read("test_batch.BIN", cifar_record(9, 1) + cifar_record(0, 2));
  EXPECT_TRUE(dataset.rows.holds_bytes());
  EXPECT_EQ(dataset.rows.image(), (ImageShape{32, 32, 3, true}));
  Floats expected(2 * 3072, 255);
  expected[0] = 1;
  expected[3072] = 2;
  EXPECT_EQ(values_in(dataset), expected);
  EXPECT_EQ(labels_in(dataset), (Texts{"9", "0"}));
}

TEST_F(Cifar10, ReadsAFoldersTrainingBatchesInOrder) {
  save("test_batch.bin", cifar_record(0, 0));
  for (const char i : {4, 2, 1, 5}) save("data_batch_" + std::to_string(i) + ".bin", cifar_record(i, i));
  EXPECT_REFUSED(read_dataset(folder.path()), "data_batch_3.bin' is missing");
  save("data_batch_3.bin", cifar_record(3, 3));
  const Dataset dataset = read_dataset(folder.path());
  EXPECT_EQ(labels_in(dataset), (Texts{"1", "2", "3", "4", "5"}));
  EXPECT_EQ(dataset.rows.to_matrix()(4, 0), 5);
}

TEST_F(Cifar10, RefusesWhatIsNotABatch) {
  EXPECT_REFUSED(read("a.bin", cifar_record(1, 1) + "\1\2"), "a.bin", "cut off", "3075");
  EXPECT_REFUSED(read("a.bin", cifar_record(1, 1) + cifar_record(10, 1)), "record 2 has label 10");
  EXPECT_REFUSED(read("a.bin", ""), "empty");
  EXPECT_REFUSED(read("a.bin", cifar_record(1, 1), {.label_column = "last"}), "Leave out --label");
}

TEST_F(Npy, ReadsEveryNumericTypeInBothByteOrders) {
  struct Case {
    std::string type;
    std::uint64_t bits;
    float value;
  };
  const std::vector<Case> cases{{"b1", 1, 1},
                                {"u1", 200, 200},
                                {"i1", 200, -56},
                                {"u2", 0xFF01, 65281},
                                {"i2", 0xFF01, -255},
                                {"u4", 1U << 31, 0x1p31F},
                                {"i4", 1U << 31, -0x1p31F},
                                {"u8", 1ULL << 63, 0x1p63F},
                                {"i8", 1ULL << 63, -0x1p63F},
                                {"f2", 0xC100, -2.5},
                                {"f2", 0x7BFF, 65504},
                                {"f2", 0x0001, 0x1p-24F},
                                {"f2", 0x0400, 0x1p-14F},
                                {"f4", 0x3FC00000, 1.5},
                                {"f8", 0x3FB999999999999A, 0.1F}};
  for (const auto& [type, bits, value] : cases) {
    SCOPED_TRACE(type);
    const int size = type[1] - '0';
    const Dataset dataset = read("a.npy", npy_file("<" + type, "1, 2", little(0, size) + little(bits, size)));
    EXPECT_EQ(values_in(dataset), (Floats{0, value}));
    EXPECT_EQ(dataset.rows.holds_bytes(), type == "u1");
    EXPECT_EQ(values_in(read("a.NPY", npy_file(">" + type, "1, 1", big(bits, size)))), Floats{value});
  }
}

TEST_F(Npy, ReadsFortranOrderOfAnyRank) {
  std::string bytes;
  for (int k = 0; k < 4; ++k) {
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 2; ++i) bytes += static_cast<char>(12 * i + 4 * j + k);
    }
  }
  Floats expected(24);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(values_in(read("a.npy", npy_file("|u1", "2, 3, 4", bytes, "True"))), expected);
  EXPECT_EQ(values_in(read("a.npy", npy_file("|i1", "2, 1, 3, 1, 4", bytes, "True"))), expected);
}

TEST_F(Npy, ReadsArraysLongerThanItsBuffer) {
  Floats values(30000);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_EQ(values_in(read("a.npy", npy_file("<f4", "300, 100", float32s(values)))), values);
  const Dataset by_column = read("a.npy", npy_file("<f4", "15000, 2", float32s(values), "True"));
  EXPECT_EQ(by_column.rows.to_matrix()(14998, 1), 29998);
}

TEST_F(Npy, ReadsEveryHeaderVersionAndSpelling) {
  const std::string header = R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})";
  for (const char version : {1, 2, 3}) {
    EXPECT_EQ(values_in(read("a.npy.gz", gzipped(npy_with_header(header, "\1\2", version)))), (Floats{1, 2}));
  }
  EXPECT_REFUSED(read("a.npy", npy_with_header(header, "\1\2", 4)), "version 4");
}

TEST_F(Npy, SaysWhatItCannotUse) {
  const auto read_array = [&](const std::string& type, const std::string& shape, const std::string& values) {
    read("a.npy", npy_file(type, shape, values));
  };
  EXPECT_REFUSED(read_array("|O", "1, 1", "pickle"), "a.npy", "Python objects", "astype");
  EXPECT_REFUSED(read_array("<c8", "1, 1", float32s({1, 2})), "complex");
  EXPECT_REFUSED(read_array("<M8[ns]", "1, 1", little(0, 8)), "'M8[ns]'");
  EXPECT_REFUSED(read_array("<i3", "1, 1", "abc"), "3-byte");
  EXPECT_REFUSED(read_array("|S1", "1, 1", "a"), "text, not numbers");
  EXPECT_REFUSED(read_array("|u1", "2,", "ab"), "reshape(-1, 1)");
  EXPECT_REFUSED(read_array("|u1", "0, 3", ""), "no values", "0 x 3");
  EXPECT_REFUSED(read_array("|u1", "-1, 3", "abc"), "damaged header");
  EXPECT_REFUSED(read_array("|u1", "1, 1", "ab"), "goes on past");
  EXPECT_REFUSED(read_array("<f4", "2, 1", float32s({0, INFINITY})), "a.npy", "row 2");
  EXPECT_REFUSED(read_array("<f2", "1, 1", little(0x7C00, 2)), "infinity");
  EXPECT_REFUSED(read_array("<f8", "1, 1", little(std::bit_cast<std::uint64_t>(1e300), 8)), "too large");
  EXPECT_REFUSED(read("a.npy", npy_with_header("{'descr': [('shape', '<f4')], 'shape': (1,)}", "")),
                 "structured");
  EXPECT_REFUSED(read("a.npy", "1,2,3\n4,5,6\n"), "not a .npy file");
}

TEST_F(Npz, ReadsStoredAndDeflatedArrays) {
  for (const bool deflate : {false, true}) {
    const Dataset dataset =
        read("a.NPZ", npz_file({{"y", classes}, {"W", other_table}, {"X", table}}, deflate));
    EXPECT_EQ(values_in(dataset), (Floats{1, 2, 3, 4}));
    EXPECT_EQ(labels_in(dataset), (Texts{"7", "3"}));
  }
}

TEST_F(Npz, PairsArraysByTheirUsualNames) {
  const std::string path = save("a.npz", npz_file({{"x_train", table},
                                                   {"y_train", classes},
                                                   {"test_images", other_table},
                                                   {"test_labels", npy_file("|S1", "2, 1", "ab")},
                                                   {"größe", table}}));
  EXPECT_EQ(labels_in(read_dataset(path + ":x_train")), (Texts{"7", "3"}));
  EXPECT_EQ(labels_in(read_dataset(path + ":test_images")), (Texts{"a", "b"}));
  EXPECT_FALSE(read_dataset(path + ":größe").labels);
  EXPECT_REFUSED(read_dataset(path), "x_train (2 x 2), y_train (2), test_images (2 x 1 x 2)", "a.npz:NAME");
  EXPECT_REFUSED(read_dataset(path + ":x"), "no array 'x'", "x_train");
}

TEST_F(Npz, TakesAnUnnamedVectorForLabelsButNotANamedOne) {
  EXPECT_EQ(labels_in(read("a.npz", npz_file({{"arr_0", table}, {"arr_1", classes}}))), (Texts{"7", "3"}));
  EXPECT_FALSE(read("a.npz", npz_file({{"pixels", table}, {"weights", classes}})).labels);
}

TEST_F(Npz, LetsTheUserSettleUnclearLabels) {
  const std::string path =
      save("a.npz", npz_file({{"X", table}, {"y", classes}, {"target", npy_file("|S1", "2,", "ab")}}));
  EXPECT_REFUSED(read_dataset(path), "which array is the labels", "--label NAME");
  EXPECT_EQ(labels_in(read_dataset(path, {.label_column = "target"})), (Texts{"a", "b"}));
  EXPECT_EQ(labels_in(read_dataset(path, {.label_column = "last"})), (Texts{"2", "4"}));
  EXPECT_EQ(labels_in(read("b.npy", table, {.labels_file = path + ":y"})), (Texts{"7", "3"}));
  EXPECT_REFUSED(read_dataset(path, {.label_column = "class"}), "no array 'class'", "target (2)");
  EXPECT_REFUSED(read("b.npy", table, {.labels_file = path}), "a.npz:NAME");
}

TEST_F(Npz, OffersTheRowsAloneWhereTheLabelsAreUnfit) {
  const std::string path = save("a.npz", npz_file({{"X", table}, {"y", npy_file("|O", "2,", "pickle")}}));
  EXPECT_REFUSED(read_dataset(path), "a.npz:y", "Python objects", "a.npz:X' gives the rows alone");
  EXPECT_FALSE(read_dataset(path + ":X").labels);
}

TEST_F(Npz, RefusesBrokenSparseMatricesAndChangedBytes) {
  EXPECT_REFUSED(read("a.npz", npz_file({{"data", classes}, {"format", classes}, {"shape", classes}})),
                 "sparse");
  for (const bool deflate : {false, true}) {
    std::string bytes = npz_file({{"X", other_table}}, deflate);
    bytes[bytes.find("\5\6\7")] = 0;
    EXPECT_REFUSED(read("a.npz", bytes), "damaged", "CRC");
  }
}

TEST_F(AnyFormat, IsRefusedWhereverItIsCutOff) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"a.idx", images}, {"a.gz", gzipped(images)}, {"a.npy", table}, {"a.npz", npz_file({{"X", table}})}};
  for (const auto& file : files) {
    constexpr std::size_t longest_magic = 10;
    const std::string path = save(file.first, file.second);
    for (std::size_t size = file.second.size(); size-- > 0;) {
      SCOPED_TRACE(size);
      std::filesystem::resize_file(path, size);
      EXPECT_REFUSED(read_dataset(path), file.first, size > longest_magic ? "cut off" : "");
    }
  }
}

TEST_F(AnyFormat, IsRefusedBeforeAllocatingAnAbsurdSize) {
  const std::string terabyte = idx_file(8, {1000000, 1000, 1000}, "");
  EXPECT_REFUSED(read("a", terabyte), "promises 1000000000000 bytes");
  EXPECT_REFUSED(read("a", gzipped(terabyte)), "promises 1000000000000 bytes");
  EXPECT_REFUSED(read("a.npz", npz_file({{"X", npy_file("<f8", "1000000, 1000000", "")}}, true)), "promises");
  EXPECT_REFUSED(read("a.npy", npy_file("|u1", "4294967296, 4294967296", "")), "no file holds");
  EXPECT_REFUSED(read("a.npy", "\x93NUMPY\2" + little(0, 1) + little(0xFFFFFFFF, 4)), "damaged header");
}

TEST_F(AnyFormat, IsListedWhereNoneFits) {
  EXPECT_REFUSED(read("a.sav", "\1\2 some cells"), "a.sav", ".npy", ".npz", "CIFAR-10", "IDX");
  EXPECT_REFUSED(read_dataset(folder.path()), "a folder in no known format");
  EXPECT_REFUSED(read_dataset(folder / "absent.npz:X"), "absent.npz'", "No such file", "cifar10:train");
}

}  // namespace
}  // namespace cda::test
