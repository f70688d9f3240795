#include "data_flags.h"

#include <algorithm>
#include <sstream>

#include "cda/error.h"
#include "cda/matching.h"
#include "data/text.h"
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
