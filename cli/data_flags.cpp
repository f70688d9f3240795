#include "data_flags.h"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "cda/error.h"
#include "cda/matching.h"
#include "cda/matrix_writer.h"
#include "data/text.h"
#include "report/summary.h"
#include "table_flags.h"

namespace cda::cli {
namespace {

PictureSize parse_size(const std::string& text) {
  std::vector<std::size_t> numbers;
  std::istringstream parts(lower_case(text));
  for (std::string part; std::getline(parts, part, 'x');) {
    numbers.push_back(parse_number<std::size_t>(trimmed(part)).value_or(0));
  }
  if (numbers.size() < 2 || numbers.size() > 3 || std::ranges::count(numbers, 0) > 0) {
    throw InputError(fmt::format("--resize cannot be '{}'. Give a height and a width, as in 32x48.", text));
  }
  return {numbers[0], numbers[1], numbers.size() > 2 ? std::optional(numbers[2]) : std::nullopt};
}

}  // namespace

DataArgument::DataArgument(Arguments& arguments, Argument argument) {
  argument.help +=
      ": a file, - for a table on standard input, FILE.npz:NAME, or a named set such as cifar10:train.";
  arguments.input(argument, source_);
  arguments.value(
      {"--label", "COLUMN",
       "The column that holds labels, which is never an input: a name, a position from 1, or 'last'."},
      [this](const std::string& text) { options_.label_column = text; });
  arguments.input({"--labels", "FILE", "A label for each row: .npy, IDX, or text with one a line."},
                  labels_file_);
  arguments.repeated({"--label-map", "OLD=NEW", "Rename a label, in every set that is read."},
                     [this](const std::string& text) { options_.label_map.push_back(split_renaming(text)); });
  add_table_flags(arguments, options_.table);
  arguments.value(
      {"--resize", "HxW", "Stretch PNG and JPEG pictures to this size. HxWx1 is grey, and HxWx3 colour."},
      [this](const std::string& text) { options_.resize = parse_size(text); });
  arguments.number({"--first-index", "0|1", "What a LIBSVM file counts from, where it doesn't show."},
                   options_.first_index);
}

Dataset DataArgument::read() const {
  return read_like(source_, labels_file_);
}

Dataset DataArgument::read_like(const std::string& source, const std::string& labels_file) const {
  ReadOptions options = options_;
  options.labels_file = labels_file;
  if (model_ == nullptr) return read_dataset(source, options);
  return matched_to_model(read_dataset(source, read_options_for(*model_, source, options)), *model_,
                          *context_);
}

Dataset DataArgument::read_for(const Model& model, const Context& context) {
  model_ = &model;
  context_ = &context;
  return read();
}

Rows DataArgument::read_targets(const std::string& source, const Rows& noisy) const {
  ReadOptions options = model_ == nullptr ? options_ : read_options_for(*model_, source, options_);
  options.label_column.clear();
  options.label_map.clear();
  const Rows rows = read_dataset(source, options).rows;
  return rows.width() > noisy.width() && !options_.label_column.empty() ? read_like(source, "").rows : rows;
}

MatrixOutput::MatrixOutput(Arguments& arguments) : arguments_(arguments) {
  arguments.output("OUT", "A .npy or .csv file, or - for CSV on standard output.", path_);
}

void MatrixOutput::require_writable() const {
  if (path_ != "-") {
    arguments_.require_output(path_);
  } else if (arguments_.wants_json()) {
    throw InputError("--json and -o - both want standard output. Give -o the name of a file.");
  }
  require_matrix_writable(path_);
}

void MatrixOutput::carry_identifiers(const Dataset& data, const std::vector<Column>& columns) {
  prefix_ = RowPrefix::identifiers_of(data, columns);
}

Outcome MatrixOutput::write(const Matrix& matrix, const std::vector<std::string>& column_names) const {
  return write_in_chunks(matrix.rows(), column_names, [&](const TakeChunk& take) { take(matrix); });
}

Outcome MatrixOutput::write_in_chunks(std::size_t rows, const std::vector<std::string>& column_names,
                                      const std::function<void(const TakeChunk&)>& make) const {
  MatrixWriter writer(path_, rows, column_names, std::cout, prefix_);
  std::size_t columns = 0;
  make([&](const Matrix& chunk) {
    columns = chunk.cols();
    writer.append(chunk);
  });
  writer.commit();
  if (path_ == "-") return {};
  return {
      fmt::format("Wrote {} of {} to {}\n", counted(rows, "row"), counted(columns, "column"), path_.string()),
      Json::object({{"output", path_.string()}, {"rows", rows}, {"columns", columns}})};
}

Outcome MatrixOutput::write(const Labels& labels) const {
  write_labels(path_, labels, std::cout, prefix_);
  if (path_ == "-") return {};
  return {fmt::format("Wrote {} to {}\n", counted(labels.codes.size(), "label"), path_.string())};
}

const Labels& labels_of(const Dataset& data, std::string_view file_flag) {
  if (!data.labels) {
    throw InputError(
        fmt::format("{} has no labels, which are needed. Name them with --label COLUMN or {} FILE.",
                    data.rows.name(), file_flag));
  }
  return *data.labels;
}

void require_testable(const Dataset& training, const Dataset& test) {
  const Labels& labels = labels_of(training, "--labels");
  const Labels test_labels = labels_of(test, "--test-labels").recoded(labels.classes);
  if (std::ranges::max(test_labels.codes) == Labels::missing)
    throw InputError(fmt::format("no row of {} has a label. Give some labelled rows.", test.rows.name()));
  const bool are_tables = training.table && test.table;  // Their columns are matched by name.
  const bool are_numbered =
      training.rows.source().facts().first_index || test.rows.source().facts().first_index;
  if (!are_tables && !are_numbered && test.rows.width() != training.rows.width()) {
    throw InputError(fmt::format("{} has {} columns, but {} has {}. Give both sets the same columns.",
                                 test.rows.name(), test.rows.width(), training.rows.name(),
                                 training.rows.width()));
  }
}

}  // namespace cda::cli
