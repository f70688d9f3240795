#include <cmath>
#include <limits>
#include <sstream>

#include "data/files.h"
#include "io/named_sets.h"

namespace cda::test {
namespace {

using namespace std::string_literals;

using LabelColumn = DataFiles;
using NamedSets = DataFiles;

TEST_F(LabelColumn, IsTakenOutOfTheRowsInEitherOrder) {
  for (const std::string& file :
       {npy_file("|u1", "2, 3", "\1\2\3\4\5\6"), npy_file("|u1", "2, 3", "\1\4\2\5\3\6", "True")}) {
    const auto without = [&](const char* column) { return read("a.npy", file, {.label_column = column}); };
    EXPECT_EQ(values_in(without("1")), (Floats{2, 3, 5, 6}));
    EXPECT_EQ(values_in(without("2")), (Floats{1, 3, 4, 6}));
    EXPECT_EQ(values_in(without("last")), (Floats{1, 2, 4, 5}));
    EXPECT_EQ(labels_in(without("2")), (Texts{"2", "5"}));
    for (const char* column : {"0", "4", "-1", "class"}) EXPECT_REFUSED(without(column), "from 1 to 3");
  }
}

TEST_F(LabelColumn, KeepsEveryDigitAndAllowsGaps) {
  const std::string large = npy_file("<i8", "1, 2", little(0, 8) + little(9007199254740993, 8));
  EXPECT_EQ(labels_in(read("a.npy", large, {.label_column = "2"})), Texts{"9007199254740993"});
  const std::string reals = npy_file("<f4", "4, 2", float32s({0, 3, 0, NAN, 0, 0.1F, 0, -0.0F}));
  EXPECT_EQ(labels_in(read("a.npy", reals, {.label_column = "2"})), (Texts{"3", "", "0.1", "0"}));
}

TEST_F(LabelColumn, NeedsATableAndNoOtherLabels) {
  EXPECT_REFUSED(read("a.npy", npy_file("|u1", "1, 2, 2", "abcd"), {.label_column = "1"}), "1 x 2 x 2");
  EXPECT_REFUSED(read("a.npy", npy_file("|u1", "2, 1", "ab"), {.label_column = "1"}), "leaves the rest");
  EXPECT_REFUSED(read_dataset("a.npy", {"1", "y.txt"}), "only one");
}

class LabelsFile : public DataFiles {
 protected:
  Texts of_three_rows(const std::string& bytes) const {
    return labels_in(read_dataset(rows_, {.labels_file = save("labels", bytes)}));
  }

 private:
  std::string rows_ = save("rows.npy", npy_file("|u1", "3, 1", "abc"));
};

TEST_F(LabelsFile, MayBeAnArray) {
  EXPECT_EQ(of_three_rows(gzipped(idx_file(8, {3}, "\3\1\3"))), (Texts{"3", "1", "3"}));
  EXPECT_EQ(of_three_rows(npy_file("<f4", "1, 3", float32s({3, 1, NAN}))), (Texts{"3", "1", ""}));
  EXPECT_EQ(of_three_rows(npy_file("|S2", "3, 1", "aba\0\0\0"s)), (Texts{"ab", "a", ""}));
  EXPECT_EQ(of_three_rows(npy_file("<U1", "3,", little('a', 4) + little(0xE9, 4) + little(0x732B, 4))),
            (Texts{"a", "é", "猫"}));
  EXPECT_EQ(of_three_rows(npy_file(">U1", "3,", big('a', 4) + big('b', 4) + big(0, 4))),
            (Texts{"a", "b", ""}));
  EXPECT_REFUSED(of_three_rows(npy_file("|u1", "3, 2", "abcdef")), "one-hot");
  EXPECT_REFUSED(of_three_rows(npy_file("|u1", "2,", "ab")), "2 labels", "rows.npy' has 3 rows");
  EXPECT_REFUSED(of_three_rows(npy_file("|S1", "3,", "a\xE9z")), "row 2", "UTF-8");
}

TEST_F(LabelsFile, MayBeTextAsPeopleSaveIt) {
  for (const std::string& text :
       Texts{"café\nbig dog\nNA", "café\r\nbig dog\r\nNA\r\n\r\n", "café\rbig dog\rNA\r",
             "café,\nbig dog,\nNA,\n,\n", "\xEF\xBB\xBF\"café\"\n  big dog\t\n\"NA\"\n",
             "\ncafé\n\nbig dog\n\nNA\n", gzipped("café\nbig dog\nNA\n")}) {
    EXPECT_EQ(of_three_rows(text), (Texts{"café", "big dog", ""}));
  }
  EXPECT_EQ(of_three_rows("\"a, \"\"b\"\"\"\nc, d\ne\n"), (Texts{"a, \"b\"", "c, d", "e"}));
}

TEST_F(LabelsFile, SpellsNumbersAsArraysDo) {
  for (const char* text : {"1\n-2\n0.5\n", "1.000e+00\n-2.000e+00\n5.000e-01\n", "label\n+1\n-2.0\n.5\n"}) {
    EXPECT_EQ(of_three_rows(text), (Texts{"1", "-2", "0.5"}));
  }
  EXPECT_EQ(of_three_rows("007\n7\n9007199254740993\n"), (Texts{"007", "7", "9007199254740993"}));
}

TEST_F(LabelsFile, MayHaveGaps) {
  EXPECT_EQ(of_three_rows("a\n\nb\n\n"), (Texts{"a", "", "b"}));
  EXPECT_EQ(of_three_rows("a\nb\n\n"), (Texts{"a", "b", ""}));
  EXPECT_EQ(of_three_rows("NA\n1.0\nnan\n"), (Texts{"", "1", ""}));
  EXPECT_EQ(of_three_rows("?\ncat\n#N/A\n"), (Texts{"", "cat", ""}));
  EXPECT_EQ(of_three_rows("EU\nNA\nAS\n"), (Texts{"EU", "NA", "AS"}));
}

TEST_F(LabelsFile, NeverShiftsUnderAHeader) {
  EXPECT_REFUSED(of_three_rows("kind\na\n\"\"\nb\n"), "4 labels", "If 'kind' is a header");
  EXPECT_REFUSED(of_three_rows("0\n1\nNA\n2\n"), "4 labels");
  EXPECT_REFUSED(of_three_rows("kind\na\n\na\n\n\n"), "If 'kind' is a header");
}

TEST_F(LabelsFile, ForgivesAStrayLetterCase) {
  const Texts labels = of_three_rows("cat\nCAT\ncat\n");
  EXPECT_EQ(labels, Texts(3, "cat"));
  EXPECT_EQ(of_three_rows("a\nA\na\n"), (Texts{"a", "A", "a"}));
}

TEST_F(LabelsFile, IsRefusedWithTheCause) {
  EXPECT_REFUSED(of_three_rows("kind\na\nb\na\n"), "4 labels", "If 'kind' is a header");
  EXPECT_REFUSED(of_three_rows("label\n1\n2\n"), "2 labels");
  EXPECT_REFUSED(of_three_rows("1,a\n2,b\n3,a\n"), "several columns", "line 1");
  EXPECT_REFUSED(of_three_rows("caf\xE9\nb\nc\n"), "UTF-8");
  EXPECT_REFUSED(of_three_rows("a\0\n\0b\0\n\0c\0"s), "UTF-8");
  EXPECT_REFUSED(of_three_rows(std::string(1 << 21, 'a')), "too long");
  EXPECT_REFUSED(of_three_rows(""), "empty");
}

TEST_F(NamedSets, ComeFromTheFirstFolderThatHasThem) {
  const std::vector folders{folder / "first", folder / "second"};
  const std::string second = save("second/fashion-mnist/t10k-images-idx3-ubyte.gz", "");
  EXPECT_EQ(find_named_set("fashion-mnist:test", folders).value(), second);
  const std::string unpacked = save("first/fashion-mnist/t10k-images-idx3-ubyte", "");
  EXPECT_EQ(find_named_set("Fashion-MNIST:test", folders).value(), unpacked);
  EXPECT_REFUSED(find_named_set("cifar10:train", folders), "first' or '", "second'", "cda fetch cifar10",
                 "CDA_DATA");
  EXPECT_REFUSED(find_named_set("cifar10", folders), "cifar10:train or cifar10:test");
  EXPECT_FALSE(find_named_set("cifar100:train", folders));
}

/// Sets an environment variable for its scope.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* earlier = std::getenv(name)) earlier_ = earlier;
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { earlier_ ? setenv(name_, earlier_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> earlier_;
};

TEST_F(NamedSets, AreLookedUpByTheEnvironment) {
  const Variable own("CDA_DATA", folder / "own");
  const Variable cache("XDG_CACHE_HOME", folder / "cache");
  EXPECT_EQ(data_folders(), (std::vector<std::filesystem::path>{folder / "own", folder / "cache/cda",
                                                                "/usr/share/datasets"}));
  save("cache/cda/cifar-10-batches-bin/test_batch.bin", std::string(3073, '\4'));
  EXPECT_EQ(labels_in(read_dataset("cifar10:test")), Texts{"4"});
}

class WriteMatrix : public DataFiles {
 protected:
  std::ostringstream out;
};

TEST_F(WriteMatrix, WritesNpyAsNumPyDoes) {
  const Matrix matrix = uniform_matrix(3, 2);
  write_matrix(folder / "a.NPY", matrix, {"a", "b"}, out);
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }";
  header.resize(117, ' ');
  const Floats values(matrix.values().begin(), matrix.values().end());
  EXPECT_EQ(read_file(folder / "a.NPY"), npy_with_header(header + '\n', float32s(values)));
}

TEST_F(WriteMatrix, WritesTheShortestNumbers) {
  Matrix matrix(2, 2, 0.1F);
  matrix(0, 1) = -3;
  matrix(1, 0) = std::numeric_limits<float>::lowest();
  write_matrix("-", matrix, {}, out);
  EXPECT_EQ(out.str(), "0.1,-3\n-3.4028235e+38,0.1\n");
}

TEST_F(WriteMatrix, WritesCsvThatReadsBackExactly) {
  const Matrix matrix = uniform_matrix(2000, 7, 0, -1e-3F, 1e-3F);
  write_matrix(folder / "a.CSV", matrix, {}, out);
  std::istringstream text(read_file(folder / "a.CSV"));
  Matrix read_back(2000, 7);
  for (float& value : read_back.values()) (text >> value).ignore();
  EXPECT_TRUE(read_back == matrix);
  EXPECT_EQ(text.peek(), EOF);
}

TEST_F(WriteMatrix, KeepsHeaderNamesAsText) {
  write_matrix("-", Matrix(0, 8), {"a-b", "a,b", "say \"a\"", "a\nb", "=1+1", " @a", "-a", "a;=1"}, out);
  EXPECT_EQ(out.str(), "a-b,\"a,b\",\"say \"\"a\"\"\",\"a\nb\",\"'=1+1\",\"' @a\",\"'-a\",\"a;=1\"\n");
}

TEST_F(WriteMatrix, RefusesEarlyAndKeepsTheEarlierFile) {
  const std::string earlier = save("a.csv", "earlier");
  require_matrix_writable(earlier);
  require_matrix_writable("-");
  EXPECT_REFUSED(require_matrix_writable(folder / "a.xlsx"), "a.xlsx", ".npy or .csv");
  EXPECT_REFUSED(require_matrix_writable(folder / "absent/a.csv"), "cannot write");
  EXPECT_REFUSED(write_matrix(earlier, Matrix(1, 2), {"a"}, out), "1 names for 2 columns");
  EXPECT_EQ(read_file(earlier), "earlier");
  out.setstate(std::ios::badbit);
  EXPECT_THROW(write_matrix("-", Matrix(1, 1), {}, out), IoError);
}

}  // namespace
}  // namespace cda::test
