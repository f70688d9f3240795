#include "data_flags.h"

#include <algorithm>
#include <sstream>

#include "cda/error.h"
#include "cda/patches.h"
#include "cda/text.h"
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

DataArgument::DataArgument(Arguments& arguments, Argument argument) : arguments_(arguments) {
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
      {"--resize", "HxW", "Stretch pictures' files to this size. HxWx1 is grey, and HxWx3 colour."},
      [this](const std::string& text) { options_.resize = parse_size(text); });
  arguments.number({"--first-index", "0|1", "What a LIBSVM file counts from, where it doesn't show."},
                   options_.first_index);
  arguments.value({"--batch-key", "NAME", "The column of an .h5ad file's obs that names each cell's batch."},
                  [this](const std::string& text) { options_.batch_key = text; });
  arguments.value({"--counts-layer", "NAME", "Where an .h5ad file has its raw counts: X, a layer, or raw."},
                  [this](const std::string& text) { options_.counts_layer = text; });
}

Dataset DataArgument::read() const {
  return read_like(source_, labels_file_);
}

Pictures DataArgument::read_pictures() const {
  if (options_.resize) throw InputError("patches take pictures at their own size. Leave --resize out.");
  Pictures pictures = open_pictures(source_);
  for (const std::string& warning : pictures.warnings) arguments_.warn(warning);
  return pictures;
}

std::optional<Pictures> DataArgument::read_for_patches(std::optional<std::size_t> side,
                                                       bool is_to_restore) const {
  if (side) return side > 0 ? std::optional(read_pictures()) : std::nullopt;
  if (options_.resize || !labels_file_.empty() || !options_.label_column.empty()) return {};
  const bool may_suit = is_pictures(source_) || is_array_of_pictures(source_);
  return may_suit && suit_patches(open_pictures(source_), is_to_restore) ? std::optional(read_pictures())
                                                                         : std::nullopt;
}

Dataset DataArgument::read_like(const std::string& source, const std::string& labels_file) const {
  ReadOptions options = options_;
  options.labels_file = labels_file;
  if (model_ != nullptr) options = read_options_for(model_->schema, source, options);
  Dataset data = read_dataset(source, options);
  for (const std::string& warning : data.warnings) arguments_.warn(warning);
  return data;
}

Dataset DataArgument::read_for(const Model& model) {
  model_ = &model;
  return read();
}

Dataset DataArgument::read_to_give_back(const Model& model) {
  Dataset data = read_for(model);
  if (!data.is_stretched || options_.resize) return data;
  const ImageShape shape = data.rows.image().value();
  const std::string size = fmt::format("{}x{}x{}", shape.height, shape.width, shape.channels);
  if (!model.schema.is_stretched) {
    throw InputError(
        fmt::format("the model takes pictures of {0} (height x width x channels), and {1} has others. To get "
                    "them back at "
                    "that size, add --resize {0}.",
                    size, data.rows.name()));
  }
  arguments_.warn(fmt::format("The pictures come back resized to {}, as those of training were.", size));
  return data;
}

Rows DataArgument::read_targets(const std::string& source, const Rows& noisy) const {
  ReadOptions options = model_ == nullptr ? options_ : read_options_for(model_->schema, source, options_);
  options.label_column.clear();
  options.label_map.clear();
  const Rows rows = read_dataset(source, options).rows;
  return rows.width() > noisy.width() && !options_.label_column.empty() ? read_like(source, "").rows : rows;
}

void add_patch_flag(Arguments& arguments, std::optional<std::size_t>& side) {
  arguments.number(
      {"--patch", "N",
       "Learn from patches of N x N pixels: the default for a few large pictures, or mixed sizes. 0 "
       "takes each picture as a row."},
      side);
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
  labels.require_classes();
  const Labels test_labels = labels_of(test, "--test-labels").recoded(labels.classes);
  if (std::ranges::max(test_labels.codes) == Labels::missing)
    throw InputError(fmt::format("no row of {} has a label. Give some labelled rows.", test.rows.name()));
  const auto is_matched = [](const Rows& rows) {
    return !rows.names().names.empty() || rows.source().facts().first_index;
  };
  if (!training.table && !is_matched(training.rows) && !is_matched(test.rows) &&
      test.rows.width() != training.rows.width()) {
    throw InputError(fmt::format("{} has {} columns, but {} has {}. Give both sets the same columns.",
                                 test.rows.name(), test.rows.width(), training.rows.name(),
                                 training.rows.width()));
  }
}

}  // namespace cda::cli
