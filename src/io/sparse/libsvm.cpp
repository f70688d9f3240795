#include "io/sparse/libsvm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "core/text.h"
#include "data/sparse.h"
#include "io/sparse/lines.h"

namespace cda {
namespace {

/// A file states neither its width nor whether it counts from 0 or from 1. On its own, it counts from 0 only
/// if it holds that index, and ends at its last index. Beside other data, it goes by theirs.
class LibsvmSource final : public SparseSource {
 public:
  LibsvmSource(const std::shared_ptr<const SparseMatrix>& matrix, std::optional<std::size_t> stated,
               const std::string& name)
      : SparseSource(matrix->view(), matrix, name),
        name_(name),
        end_(matrix->width),
        holds_zero_(std::ranges::count(matrix->columns, 0) > 0),
        is_settled_(stated || matrix->columns.empty()) {
    facts_.first_index = stated.value_or(holds_zero_ ? 0 : 1);
    facts_.width = std::max<std::size_t>(end_, 1 + *facts_.first_index) - *facts_.first_index;
  }

  std::shared_ptr<const RowSource> aligned_to(std::size_t width,
                                              std::optional<std::size_t> theirs) const override {
    const std::size_t first = is_settled_ ? *facts_.first_index : first_index_beside(width, theirs);
    // Data that is not LIBSVM has a true width, so columns past it mean a wrong file, which callers refuse.
    if (!theirs && end_ > first + width) return {};
    const auto aligned = std::make_shared<LibsvmSource>(*this);
    aligned->is_settled_ = true;
    aligned->facts_.first_index = first;
    aligned->facts_.width = width;
    aligned->facts_.range.min = std::min(facts_.range.min, width > facts_.width ? 0 : facts_.range.min);
    return aligned;
  }

 private:
  std::size_t first_index_beside(std::size_t width, std::optional<std::size_t> theirs) const {
    const bool fills_from_one = !holds_zero_ && end_ == width + 1;
    if (theirs == 1 && holds_zero_) {
      refuse("holds index 0, but the training rows were counted from 1",
             "Give --first-index 0; if their file counts from 0 too, first train again with that flag");
    }
    if (theirs == 0 && fills_from_one) {
      refuse(fmt::format("lacks index 0 and ends at {}, as if it counted from 1, but the training rows count "
                         "from 0",
                         width),
             "Give --first-index 0 or 1");
    }
    if (!theirs && !holds_zero_ && end_ <= width) {
      refuse(fmt::format("holds neither index 0 nor {}, so it could count from 0 or from 1", width),
             "Give --first-index 0 or 1");
    }
    return theirs.value_or(holds_zero_ ? 0 : 1);
  }

  [[noreturn]] void refuse(std::string_view doubt, std::string_view advice) const {
    throw InputError(fmt::format("{} {}. {}.", name_, doubt, advice));
  }

  std::string name_;
  std::size_t end_;  // One past the largest index.
  bool holds_zero_;
  bool is_settled_;
};

std::string no_entry(std::string_view word) {
  return fmt::format(
      "{} is not index:value. Write a line of LIBSVM as in '1 3:0.5 17:2'. If the file is a table, end its "
      "name in .csv and give --separator",
      shown(word));
}

/// "+1", "1" and "1.0" are one class.
std::string label_of(const Lines& lines, std::string_view word) {
  if (const auto number = parse_signed(word)) return std::isnan(*number) ? "" : fmt::to_string(*number + 0.0);
  if (word.find(',') != word.npos) {
    lines.refuse(
        fmt::format("{} is several labels, as in multi-label LIBSVM, and a row has one class here. Keep one, "
                    "or give others with --labels FILE",
                    shown(word)));
  }
  if (word.find_first_of(";\"") != word.npos) lines.refuse(no_entry(word));
  const auto text = Transcoder("UTF-8").decode(std::string(word));
  if (!text) lines.refuse("the label is not valid UTF-8. Save the file as UTF-8");
  return *text;
}

void add_row(const Lines& lines, std::string_view cells, std::size_t least_index, SparseMatrix& matrix) {
  for (std::string_view word = take_word(cells); !word.empty(); word = take_word(cells)) {
    if (word.starts_with("qid:")) continue;
    const std::size_t colon = word.find(':');
    const auto index = parse_number<std::size_t>(word.substr(0, colon));
    if (!index || std::ranges::count(word, ':') != 1) lines.refuse(no_entry(word));
    if (*index < least_index)
      lines.refuse("it holds index 0, so it cannot count from 1. Give --first-index 0");
    if (*index >= max_sparse_columns) {
      lines.refuse(fmt::format("index {} is past the limit of {} columns. Number the columns without holes",
                               *index, max_sparse_columns));
    }
    matrix.columns.push_back(static_cast<std::int32_t>(*index));
    matrix.values.push_back(lines.value_of(word.substr(colon + 1)));
    matrix.width = std::max(matrix.width, *index + 1);
  }
  std::vector<std::int32_t> sorted(matrix.columns.begin() + matrix.starts.back(), matrix.columns.end());
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    lines.refuse(fmt::format("index {} comes twice. Give each once", *twice));
  }
  matrix.starts.push_back(std::ssize(matrix.values));
}

/// scikit-learn says so in a comment, when asked to write one.
std::optional<std::size_t> first_index_stated_in(std::string_view line) {
  if (line == "# Column indices are zero-based") return 0;
  if (line == "# Column indices are one-based") return 1;
  return std::nullopt;
}

}  // namespace

bool has_libsvm_name(const std::filesystem::path& path) {
  const std::string name = plain_name(path);
  return name.ends_with(".libsvm") || name.ends_with(".svmlight") || name.ends_with(".svm");
}

Dataset read_libsvm(const Source& source, InputStream stream) {
  if (!source.label_column.empty()) {
    throw InputError(fmt::format("{} starts each line with its label. Leave out --label.", source.name));
  }
  std::optional<std::size_t> first_index = source.first_index;
  if (first_index > 1) throw InputError(fmt::format("--first-index is {}. Give 0 or 1.", *first_index));
  const auto matrix = std::make_shared<SparseMatrix>();
  std::vector<std::string> labels;
  Lines lines(std::move(stream));
  while (const auto line = lines.next()) {
    if (!first_index && labels.empty()) first_index = first_index_stated_in(*line);
    const std::string_view whole = line->substr(0, line->find('#'));
    std::string_view cells = whole;
    const std::string_view first = take_word(cells);
    if (first.empty()) continue;
    const bool has_label = first.find(':') == first.npos;
    if (labels.empty() && trimmed(cells).empty() && first.find(',') != first.npos)
      lines.refuse(no_entry(first));
    labels.push_back(has_label && source.wants_own_labels ? label_of(lines, first) : "");
    add_row(lines, has_label ? cells : whole, first_index.value_or(0), *matrix);
  }
  Dataset dataset{Rows(std::make_shared<LibsvmSource>(matrix, first_index, source.name), source.name)};
  if (Labels own = Labels::from_text(labels); !own.classes.empty()) dataset.labels = std::move(own);
  return dataset;
}

}  // namespace cda
