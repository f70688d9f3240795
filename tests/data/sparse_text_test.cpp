#include "data/files.h"

namespace cda::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using LibsvmOrTable = DataFiles;

TEST_F(LibsvmOrTable, LinesOfEntriesAreSparse) {
  for (const char* text :
       {"1 3:1\n-1 2:1\n", "ham 1:2 3:1\nspam\n", "1:2 3:1\n2:1\n", "# a, b\n1\t1:.5\t3:1\n",
        "2 qid:1 1:0.5 #doc\n", "1 1:25 2:33\n0 1:41 2:18\n", "1 7:25 90:33\n0 12:30\n"}) {
    EXPECT_TRUE(read("rows", text).rows.source().facts().is_sparse) << text;
  }
}

TEST_F(LibsvmOrTable, TimesScoresAndPlacesStayInTables) {
  for (const char* text :
       {"id at\n1 12:30\n2 13:45\n", "1 08:30 17:15\n2 9:10 16:45\n", "1,12:30,13:45\n2,9:15,14:20\n",
        "1 12:30:05\n2 13:45:10\n", "12:30\n13:45\n", "12:30 1.5\n13:45 2\n",
        "match half full\n1 0:1 2:1\n2 1:0 3:0\n", "1,2:1\n2,0:3\n", "rs1\t1:1234\nrs2\t2:567\n"}) {
    const Dataset data = read("rows.txt", text);
    EXPECT_TRUE(data.table) << text;
    EXPECT_THAT(data.warnings, testing::Not(testing::Contains(HasSubstr("LIBSVM")))) << text;
  }
}

TEST_F(LibsvmOrTable, DoubtIsToldAndCanBeSettled) {
  const std::string text = "1 12:30\n2 13:45\n";
  EXPECT_THAT(read("rows", text).warnings, testing::Contains(HasSubstr("could be LIBSVM")));
  EXPECT_EQ(read("rows.libsvm", text).rows.width(), 13);
  EXPECT_TRUE(read("rows", "1 2:1\n2 0:3\n", {.table = {.separator = ' '}}).table);
}

TEST_F(LibsvmOrTable, ALabelsFileReplacesSeveralLabels) {
  const Dataset data = read("rows", "1,2 1:5\n3 2:7\n", {.labels_file = save("y", "a\nb\n")});
  EXPECT_EQ(values_in(data), (Floats{5, 0, 0, 7}));
}

class Tenx : public DataFiles {
 protected:
  const std::string matrix =
      "%%MatrixMarket matrix coordinate integer general\n3 2 4\n1 1 1\n2 1 2\n3 1 3\n3 2 4\n";
  const std::string genes = "E1\tA\nE2\tCD4\nE3\tA\n";
  const std::string barcodes = "AC-1\nGT-1\n";
  const Floats cells{1, 2, 3, 0, 0, 4};

  /// Returns the matrix's path.
  std::string save_sample(const std::string& name, const std::string& of_genes,
                          const std::string& of_barcodes) {
    const auto put = [&](const std::string& file, const std::string& text) {
      return save(file, file.ends_with(".gz") ? gzipped(text) : text);
    };
    put(of_genes, genes);
    put(of_barcodes, barcodes);
    return put(name, matrix);
  }

  Dataset with_features(const std::string& features, const ReadOptions& options = {}) {
    save("features.tsv", features);
    return read("matrix.mtx", matrix, options);
  }
};

TEST_F(Tenx, CellsAreRowsUnderAnyNames) {
  for (const auto& [name, of_genes, of_barcodes] : std::vector<std::array<std::string, 3>>{
           {"a/spliced.mtx", "a/features.tsv", "a/barcodes.tsv"},
           {"b/GSM1_matrix.mtx.gz", "b/GSM1_features.tsv.gz", "b/GSM1.barcodes.tsv"},
           {"c/GSM1_matrix_liver.MTX", "c/GSM1_Genes_liver.tsv", "c/GSM1_barcodes_liver.tsv"},
           {"d/S1matrix.mtx", "d/S1genes.tsv", "d/S1barcodes.tsv"},
           {"e/cells_x_genes.mtx", "e/cells_x_genes.genes.txt", "e/cells_x_genes.barcodes.txt"},
           {"f/hg19/matrix.mtx", "f/hg19/genes.tsv", "f/hg19/barcodes.tsv"}}) {
    for (const Dataset& data :
         {read_dataset(save_sample(name, of_genes, of_barcodes)), read_dataset(folder / name.substr(0, 1))}) {
      EXPECT_EQ(values_in(data), cells) << name;
      EXPECT_EQ(data.rows.names().ids, (Texts{"E1", "E2", "E3"}));
      EXPECT_EQ(data.rows.names().names, (Texts{"A", "CD4", "A"}));
      EXPECT_EQ(data.row_names.value().names, (Texts{"AC-1", "GT-1"}));
      EXPECT_THAT(data.warnings, IsEmpty());
    }
  }
}

TEST_F(Tenx, EachSampleHasItsOwnListsAndTheirFolderIsRefused) {
  for (const std::string sample : {"", "S1_", "S10_", "S1_b_", "CD45_", "CD45-_"}) {
    save_sample("all/" + sample + "matrix.mtx", "all/" + sample + "genes.tsv",
                "all/" + sample + "barcodes.tsv");
    save("all/" + sample + "barcodes.tsv", sample + "x\ny\n");
  }
  for (const std::string sample : {"", "S1_", "S10_", "S1_b_", "CD45_", "CD45-_"})
    EXPECT_EQ(read_dataset(folder / ("all/" + sample + "matrix.mtx")).row_names.value().names[0],
              sample + "x");
  EXPECT_REFUSED(read_dataset(folder / "all"), "6 matrices", "S10_matrix.mtx", "S1_b_matrix.mtx");
}

TEST_F(Tenx, WhatIsAssumedOfAFolderIsTold) {
  const Dataset shared =
      read_dataset(save_sample("a/GSM1_matrix.mtx", "a/GSE9_genes.tsv", "a/GSM1_barcodes.tsv"));
  EXPECT_EQ(values_in(shared), cells);
  EXPECT_THAT(shared.warnings, ElementsAre(HasSubstr("GSE9_genes.tsv")));
  save_sample("b/matrix.mtx", "b/genes.tsv", "b/barcodes.tsv");
  save("b/spliced.mtx", matrix);
  EXPECT_THAT(read_dataset(folder / "b").warnings, ElementsAre(HasSubstr("only 'matrix.mtx'")));
}

TEST_F(Tenx, ListsThatDisagreeAreRefused) {
  const std::string path = save_sample("S1_matrix.mtx", "S1_genes.tsv", "S1_barcodes.tsv");
  EXPECT_REFUSED(read("S2_matrix.mtx", matrix), "S1_genes.tsv", "none is named for it");
  save("S1_barcodes.tsv", barcodes + "TT-1\n");
  EXPECT_REFUSED(read_dataset(path), "3 genes", "3 cells", "3 x 2");
  save("S1_genes.tsv", "A\nB\n");
  EXPECT_EQ(values_in(read_dataset(path)), (Floats{1, 0, 2, 0, 3, 4}));  // Stored with cells as rows.
}

TEST_F(Tenx, OtherFeaturesAreLeftOutUnlessTheModelHasThem) {
  for (const char* features :
       {"E1\tCD4\tGene Expression\nT1\tCD4\tAntibody Capture\nE3\tB\tGene Expression\n",
        "\"E1\",\"CD4\",\"Gene Expression\"\r\n\"T1\",\"CD4\",\"Antibody Capture\"\r\nE3,B,Gene "
        "Expression"}) {
    for (const Dataset& data :
         {with_features(features), with_features(features, {.kept_features = {"CD4", "B"}})}) {
      EXPECT_EQ(values_in(data), (Floats{1, 3, 0, 4}));
      EXPECT_EQ(data.rows.names().ids, (Texts{"E1", "E3"}));
      EXPECT_THAT(data.warnings, ElementsAre(HasSubstr("1 of the type 'Antibody Capture'")));
    }
    const Dataset all = with_features(features, {.kept_features = {"CD4", "CD4", "B"}});
    EXPECT_EQ(values_in(all), cells);
    EXPECT_THAT(all.warnings, IsEmpty());
  }
  EXPECT_REFUSED(with_features("E1 A Gene Expression\nT1 B Antibody Capture\nE3 C Gene Expression\n"),
                 "tabs");
}

TEST_F(Tenx, WithoutGenesAllFeaturesStay) {
  EXPECT_EQ(values_in(with_features("p\tp\tPeaks\nq\tq\tPeaks\nr\tr\tPeaks\n")), cells);
  EXPECT_EQ(with_features("1\t5\t9\n2\t5\t9\nX\t1\t2\n").rows.names().names,
            (Texts{"1:5-9", "2:5-9", "X:1-2"}));
}

TEST_F(Tenx, OnlyWhatTellsGenesApartIsAnId) {
  for (const char* features :
       {"A\nB\nC\n", "A\tA\nB\tB\nC\tC\n", "0\tA\n1\tB\n2\tC\n", "NA\tA\nNA\tB\nNA\tC\n"}) {
    const Dataset data = with_features(features);
    EXPECT_EQ(data.rows.names().names, (Texts{"A", "B", "C"}));
    EXPECT_THAT(data.rows.names().ids, IsEmpty());
  }
}

}  // namespace
}  // namespace cda::test
