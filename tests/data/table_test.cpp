#include "cda/table.h"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "data/files.h"

namespace cda::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::NanSensitiveFloatEq;
using testing::Pointwise;

constexpr float gap = NAN;

auto Holds(const Floats& values) {
  return Pointwise(NanSensitiveFloatEq(), values);
}

class Tables : public DataFiles {
 protected:
  Table table(const std::string& text, const TableOptions& options = {},
              const std::string& label = {}) const {
    return Table::read(save("t.txt", text), options, label);
  }

  Floats coded(const std::string& text, const TableOptions& options = {}) const {
    const Table parsed = table(text, options);
    parsed.columns();
    return values_in({parsed.rows()});
  }

  Floats matched(const std::vector<Column>& columns, const std::string& text) const {
    return values_in({table(text).rows().matched_to(columns)});
  }

  /// The value of a cell that is alone in its column.
  double value_of(const std::string& cell, const TableOptions& options = {}) const {
    const Table parsed = table("x,y\n\"" + cell + "\",1\n", options);
    EXPECT_FALSE(parsed.columns()[0].is_categorical()) << cell;
    return parsed.columns()[0].origin + values_in({parsed.rows()})[0];
  }

  /// A header and `count` lines, in which {0} is the row's number and {1} its square.
  static std::string generated(const std::string& header, const std::string& line, int count) {
    std::string text = header + '\n';
    for (int i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(line), i, i * i) + '\n';
    return text;
  }

  static std::string rewritten(const Table& source, const Table::Changes& changes) {
    std::ostringstream out;
    source.write("-", changes, out);
    return out.str();
  }
};

TEST_F(Tables, GiveTheCleanResultHoweverTheyAreSaved) {
  for (const char* text : {
           "age,pay,city,ok\n30,1.5,Oslo,yes\n,2.25,Rome,no\n41,1000,Oslo,\n",
           "age;pay;city;ok\r\n30;1,5;Oslo;yes\r\n;2,25;Rome;no\r\n41;1.000;Oslo;",
           "\uFEFFage\tpay\tcity\tok\r30\t1.5\tOslo\tTRUE\rNA\t2.25\tRome\tfalse\r41\t1,000\tOslo\tn/a\r",
           "Pay, by city\n\nage, pay , city,ok\n 30 ,1.5, Oslo "
           ",Y\n\n?,2.25,\"Rome\",N\n,,,\n41.0,1e3,OSLO,null\n\n",
           "Staff,,,\nExported:,2024-01-31,,\nage,pay,city,ok\n30,1.5,Oslo,yes\n,2.25,Rome,no\n41,1000,Oslo,"
           "\n",
           "|a title\n30, 1.5, Oslo, yes\n?, 2.25, Rome, no\n41, 1000, Oslo, ?\n",
           "sep=;\nage;pay;city;ok;\n30;1.5;Oslo;yes;\n;2.25;Rome;no;\n41;1000;Oslo;;\n",
           "age,pay,city,ok\n30,1.5,Oslo,yes,\n,2.25,Rome,no,\n41,1000,Oslo,,\n",
           "age,pay,city,ok\n30,1.5,Oslo,yes\n,2.25,Rome,no\n41,1000,Oslo,\n71,1003.75,Total,\n",
           ",age,pay,city,ok\n0,30,1.5,Oslo,yes\n1,,2.25,Rome,no\n2,41,1000,Oslo,\n",
           "\"age\",\"pay\",\"city\",\"ok\"\n\"a\",30,1.5,Oslo,yes\n\"b\",NA,2.25,Rome,no\n\"c\",41,1000,"
           "Oslo,NA\n",
           "age,pay,city,ok\n30,1.5,\"Oslo,\nNO\",yes\n,2.25,\"Rome \"\"IT\"\"\",no\n41,1000,\"Oslo, NO\",\n",
       }) {
    EXPECT_THAT(coded(text), Holds({30, 1.5, 0, 1, gap, 2.25, 1, 0, 41, 1000, 0, gap})) << text;
  }
  EXPECT_THAT(coded("# a b\n 1  2.5\n30\t4 \n"), Holds({1, 2.5, 30, 4}));
}

TEST_F(Tables, TellAHeaderFromARow) {
  EXPECT_EQ(table("colour,size\nred,big\nblue,big\nred,small\n").row_count(), 3);
  EXPECT_EQ(table("red,big\nblue,big\nred,small\n").row_count(), 3);
  EXPECT_EQ(table("0,1,2\n5,3,8\n1.5,0,4\n").row_count(), 2);
  EXPECT_EQ(table("land,2019,2020\nPeru,7,3\nChad,1,9\n").row_count(), 2);
  EXPECT_EQ(table("1,2,3\n4,7,1\n").row_count(), 2);
  EXPECT_EQ(table("1,2,3\n4,7,1\n", {.header = true}).row_count(), 1);
  EXPECT_EQ(table("a,b\nc,d\n", {.header = false}).row_count(), 2);
  EXPECT_THAT(table("a,a,,a_2\n1,2,3,4\n").layout().names, ElementsAre("a", "a_3", "column_3", "a_2"));
}

TEST_F(Tables, ReadNumbersAndDatesInTheUsualSpellings) {
  for (const char* cell : {"-1234.5", "-1,234.50", "-1.234,5", "\u22121\u00A0234,5", "($1,234.50)",
                           "1'234.5-", "-1234,50 €", "-1.2345E+3"})
    EXPECT_EQ(value_of(cell), -1234.5) << cell;
  EXPECT_EQ(value_of("12.5%"), 0.125);
  EXPECT_EQ(value_of("1700000001"), 1'700'000'001);
  for (const char* cell : {"2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31 Jan 2024",
                           "31-JAN-24", "January 31, 2024"})
    EXPECT_EQ(value_of(cell), 19'753) << cell;
  for (const char* cell : {"2024-01-31T18:00:00.000Z", "2024-01-31 19:30+01:30", "1/31/2024 6:00 PM"})
    EXPECT_EQ(value_of(cell), 19'753.75) << cell;
  EXPECT_EQ(value_of("06:00"), 0.25);
  EXPECT_EQ(value_of("24/01/31", {.date_order = DateOrder::year_first}), 19'753);
}

TEST_F(Tables, NameWhatIsAmbiguousAndTheFlagThatSettlesIt) {
  const std::string dates = "n,day\n1,01/01/2024\n\n7,01/02/2024\n";
  EXPECT_REFUSED(coded(dates), "t.txt', line 4, column 2 ('day')", "01/02/2024", "--date-order");
  EXPECT_THAT(coded(dates, {.date_order = DateOrder::day_first}), Holds({1, 0, 7, 31}));
  EXPECT_THAT(coded(dates + "3,01/13/2024"), Holds({1, 0, 7, 1, 3, 12}));
  EXPECT_REFUSED(coded("a;b\n1.234;5\n"), "line 2, column 1", "--decimal");
  EXPECT_THAT(coded("a;b\n1.234;5\n", {.decimal_mark = ','}), Holds({1234, 5}));
  EXPECT_THAT(coded("a;b\n1.234;5,5\n"), Holds({1234, 5.5}));
  EXPECT_REFUSED(coded("a\n1,5\n2,5\n"), "line 2", "--decimal");
  EXPECT_THAT(coded("a\n1,5\n2,5\n", {.decimal_mark = ','}), Holds({1.5, 2.5}));
  EXPECT_REFUSED(coded("a;b\n1,5;1\n2,5;1\n3.5;1\n"), "line 4", "other decimal mark");
}

TEST_F(Tables, RefuseStrayWordsAndBrokenLines) {
  const std::string stray = "a,b\n1,2\n3,4\n5,lost\n7,8\n";
  EXPECT_REFUSED(coded(stray), "line 4, column 2 ('b'): 'lost' is no number", "--gap");
  EXPECT_REFUSED(coded("a,b\n1,2\n3,4\na,b\n7,8\n"), "line 4", "repeats the header");
  EXPECT_THAT(coded(stray, {.gaps = {"Lost"}}), Holds({1, 2, 3, 4, 5, gap, 7, 8}));
  EXPECT_THAT(coded(stray, {.types = {{"B", ColumnType::category}}}), Holds({1, 0, 3, 1, 5, 3, 7, 2}));
  EXPECT_REFUSED(coded("a,b\n1,2\n3,inf\n5,6\n"), "line 3", "'inf'");
  EXPECT_REFUSED(coded("a,b\n1,2\n3,1e300\n"), "line 3", "larger");
  EXPECT_REFUSED(coded("a,b\nkg,m\n1,2\n3,4\n"), "line 2", "units");
  EXPECT_REFUSED(table("a,b,c\n1,2,3\n4,5\n6,7,8\n"), "line 3 has 2 cells", "3 columns");
  EXPECT_REFUSED(table("a,b\n1,2\n3,4,5\n6,7\n"), "line 3 has 3 cells");
  EXPECT_REFUSED(table("a,b,c\n1,2\n"), "line 2 has 2 cells");
  EXPECT_REFUSED(table("1,2\n3,4,5\n6,7,8\n"), "line 1 has 2 cells");
  EXPECT_REFUSED(table("a,b\n1,\"2\n"), "line 2", "never closes");
  EXPECT_REFUSED(table("a,b\n"), "no rows");
  EXPECT_REFUSED(table(" \n\n"), "blank");
  EXPECT_REFUSED(table("age,b\n1,2\n", {.ignored = {"aeg"}}), "no column 'aeg'");
}

TEST_F(Tables, RefuseWhatIsPastALimit) {
  EXPECT_REFUSED(table(std::string(max_table_columns, ',') + "1\n"), "50000 columns");
  EXPECT_REFUSED(table("a,b\n1," + std::string(max_cell_bytes + 1, 'x')), "line 2, column 2", "1048576");
}

TEST_F(Tables, LeaveOutIdentifiersAndFreeTextButNoMeasurement) {
  using enum ColumnRole;
  const std::string header = "row,code,note,area,weight,userId,void,same";
  const std::string line = "{0},A{0},one of the {0} odd things here,{1},{0}.5,{1},,7";
  const Table long_one = table(generated(header, line, 30));
  EXPECT_THAT(long_one.layout().roles,
              ElementsAre(identifier, identifier, free_text, input, input, identifier, empty, input));
  EXPECT_THAT(long_one.rows().source().warnings(),
              testing::Contains(HasSubstr("as identifiers: row, code, userId")));
  EXPECT_THAT(table(generated(header, line, 4)).layout().roles,
              ElementsAre(input, input, free_text, input, input, identifier, empty, input));
  const TableOptions stated{
      .types = {{"1", ColumnType::whole}}, .ignored = {"area"}, .identifiers = {"last"}};
  EXPECT_THAT(table(generated(header, line, 30), stated, "code").layout().roles,
              ElementsAre(input, label, free_text, ignored, input, identifier, empty, identifier));
  EXPECT_REFUSED(coded("id,x\n1,\n2,\n"), "no column to learn from");
}

TEST_F(Tables, GuessEachColumnsType) {
  const auto columns =
      table("a,b,c,d,e,zip\n1,0.5,Yes,Örebro,F,00501\n2,1,Yes,öREBRO ,F,10001\n2,1,YES,Örebro,F,00501\n")
          .columns();
  std::vector<ColumnType> types(columns.size());
  std::ranges::transform(columns, types.begin(), &Column::type);
  using enum ColumnType;
  EXPECT_THAT(types, ElementsAre(whole, number, boolean, category, category, category));
  EXPECT_THAT(columns[2].categories, ElementsAre("No", "Yes"));
  EXPECT_THAT(columns[3].categories, ElementsAre("Örebro"));
}

TEST_F(Tables, FoldRareCategories) {
  const auto columns = table(generated("kind", "k{0}\nk{0}\nk{0}\nk{0}\nk{0}\nk7", 300)).columns();
  ASSERT_EQ(columns[0].categories.size(), max_categories);
  const Floats codes = matched(columns, "kind\nk7\nnew\n");
  EXPECT_EQ(columns[0].categories[static_cast<std::size_t>(codes[0])], "k7");
  EXPECT_EQ(codes[1], max_categories - 1);
}

TEST_F(Tables, MatchAModelsColumnsWhateverTheirOwnGuess) {
  const auto columns = table("y,key,net pay,kind,day\na,k,1.5,7,01/02/2024\nb,k,2,8b,20/02/2024\nb,k,3,9c,\n",
                             {.identifiers = {"key"}}, "y")
                           .columns();
  EXPECT_THAT(matched(columns, "DAY,extra,Kind,Net_Pay\n03/02/2024,x,7.0,\n"), Holds({gap, 0, 2}));
  EXPECT_THAT(matched(columns, "day,kind,net pay\n,new,4\n"), Holds({4, gap, gap}));
  for (const char* text : {"a,k,4,8B,2024-02-02\n", "k,4,8B,2024-02-02\n", "4,8B,2024-02-02\n"})
    EXPECT_THAT(matched(columns, text), Holds({4, 1, 1})) << text;
  EXPECT_THAT(table("day,kind,net pay,KEY\n,7,4,k\n").identifiers(columns), ElementsAre(3));
  EXPECT_THAT(table("k,4,8B,2024-02-02\n").identifiers(columns), ElementsAre(0));
  EXPECT_REFUSED(matched(columns, "day,kinds,net pay\n,7,4\n"), "lacks the column 'kind'", "'kinds'");
  EXPECT_REFUSED(matched(columns, "4,7\n"), "2 columns", "by position");
  EXPECT_REFUSED(matched(columns, "day,kind,net pay\n,7,much\n"), "line 2, column 3", "the model needs");
}

TEST_F(Tables, SpellValuesAsTheFileDoes) {
  const auto columns =
      table("x,n,ok,city,day\n1.25,3,true,Oslo,2024-01-01\n2.5,4,false,Rome,2024-01-09\n").columns();
  const auto spelt = [&](const std::string& text) {
    const auto spellers = table(text).spellers(columns);
    return Texts{spellers[0](1234.5678), spellers[1](-0.3), spellers[2](0), spellers[3](0),
                 spellers[4](33.8)};
  };
  EXPECT_THAT(spelt("x;n;ok;city;day\n1.000,125 €;3;YES;OSLO;31.01.2024\n"),
              ElementsAre("1.234,568 €", "0", "NO", "OSLO", "04.02.2024"));
  EXPECT_THAT(spelt("x,n,ok,city,day\n?,,,,\n"), ElementsAre("1234.57", "0", "false", "Oslo", "2024-02-04"));
  EXPECT_THAT(spelt("x,n,ok,city,day\n5,3.0,1,Rome,1/31/24 9:05 am\n"),
              ElementsAre("1234.57", "0.0", "0", "Oslo", "2/3/24 7:12 pm"));
}

TEST_F(Tables, AreWrittenBackWithEveryOtherByteKept) {
  const std::string text = "\uFEFFTitle\r\n\r\na; b ;c;\r\n1,50;  ? ;\"x\"\"\";\n\n;\"\";y\r\n3;4;z;";
  const Table source = table(text);
  const auto changes = [](std::size_t row) {
    const std::vector<std::vector<CellChange>> all{
        {{1, "7"}}, {{2, "p;q"}, {0, "8"}, {1, "9"}, {3, "e"}}, {}};
    return all[row];
  };
  const std::string expected =
      "\uFEFFTitle\r\n\r\na; b ;c;\r\n1,50;  7 ;\"x\"\"\";\n\n8;\"9\";\"p;q\";e\r\n3;4;z;";
  const auto nothing = [](std::size_t) { return std::vector<CellChange>(); };
  EXPECT_EQ(rewritten(source, nothing), text);
  EXPECT_EQ(rewritten(source, changes), expected);
  std::ostringstream unused;
  source.write(folder / "out.csv.gz", changes, unused);
  EXPECT_THAT(read_file(folder / "out.csv.gz"), testing::StartsWith("\x1F\x8B"));
  EXPECT_EQ(rewritten(Table::read(folder / "out.csv.gz"), nothing), expected);
}

TEST_F(Tables, KeepTheirEncoding) {
  const std::string text = "a,b\n1,Z\xFCrich\n2,\n";
  EXPECT_REFUSED(table(text), "line 2 is not UTF-8", "--encoding");
  const Table latin = table(text, {.encoding = "latin1"});
  EXPECT_EQ(latin.cells(0)[1], "Zürich");
  EXPECT_EQ(rewritten(latin,
                      [](std::size_t) {
                        return std::vector<CellChange>{{1, "é"}};
                      }),
            "a,b\n1,\xE9\n2,\xE9\n");
}

TEST_F(Tables, AreBuiltFromColumnsInMemory) {
  const std::vector<double> numbers{0.1, NAN, 3};
  const std::vector<double> days{19'753.5, NAN, 19'755};
  const std::vector<ColumnValues> values{{"x", numbers},
                                         {"kind", Texts{"b,\"", "", "a"}},
                                         {"day", days, ColumnType::date},
                                         {"code", numbers, ColumnType::category}};
  const Table frame = Table::from_columns(values);
  EXPECT_THAT(values_in({frame.rows()}), Holds({0.1, 1, 0.5, 0, gap, gap, gap, gap, 3, 0, 2, 1}));
  EXPECT_EQ(frame.columns()[2].origin, 19'753);
  EXPECT_REFUSED(Table::from_columns(std::vector<ColumnValues>{{"x", numbers}, {"y", Texts{"a"}}}),
                 "same length");
}

TEST_F(Tables, GiveLabelsThatCanBeRenamed) {
  const std::string text = "1,Yes.\n2,?\n3,YES.\n4,No.\n5,Yes.\n";
  const Dataset data =
      read("rows.whatever", gzipped(text), {.label_column = "last", .label_map = {{"Yes.", "yes"}}});
  EXPECT_THAT(values_in(data), Holds({1, 2, 3, 4, 5}));
  EXPECT_THAT(labels_in(data), ElementsAre("yes", "", "yes", "No.", "yes"));
  EXPECT_THAT(data.labels.value().recoded({"YES", "no."}).codes, ElementsAre(0, -1, 0, 1, 0));
  EXPECT_REFUSED(data.labels.value().recoded({"yes", "Nay"}), "'No.'", "--label-map");
}

TEST_F(Tables, InOtherFormatsPointToPython) {
  EXPECT_REFUSED(read("a.parquet", "PAR1"), "pandas.read_parquet");
  EXPECT_REFUSED(read("a.XLSX", "PK"), "Save the sheet as CSV");
}

}  // namespace
}  // namespace cda::test
