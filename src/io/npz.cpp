#include "io/npz.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "cda/error.h"
#include "core/text.h"
#include "io/npy.h"
#include "io/sparse/scipy.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr std::array data_words{"x", "data", "images", "features", "inputs"};
constexpr std::array label_words{"y", "labels", "label", "targets", "target"};
constexpr std::size_t max_listed = 20;

struct Array {
  std::string name;
  ArrayHeader header;
};

/// What is left of a name that starts or ends with one of `words`: "train" of "x_train" or "train_images".
std::optional<std::string> qualifier(const std::string& array_name, std::span<const char* const> words) {
  std::string name = lower_case(array_name);
  std::erase_if(name, [](char letter) { return letter == '_' || letter == '-'; });
  for (const std::string_view word : words) {
    if (name.starts_with(word)) return name.substr(word.size());
    if (name.ends_with(word)) return name.substr(0, name.size() - word.size());
  }
  return std::nullopt;
}

/// The arrays of one file: what they are, and which play the parts of rows and labels.
class Archive {
 public:
  explicit Archive(fs::path path) : path_(std::move(path)) {
    InputStream stream(path_, InputStream::Container::zip);
    while (auto name = stream.next_member(".npy")) {
      // macOS's own zip program adds a namesake of each file there.
      if (!name->starts_with("__MACOSX/")) arrays_.push_back({std::move(*name), read_npy_header(stream)});
    }
    if (arrays_.empty()) {
      throw InputError(fmt::format("'{}' holds no arrays. Save it with numpy.savez.", path_.string()));
    }
  }

  const Array* find(const std::string& name) const {
    const auto found = where([&](const Array& array) { return array.name == name; });
    return found.empty() ? nullptr : found[0];
  }

  const Array& at(const std::string& name) const {
    if (const Array* array = find(name)) return *array;
    refuse(fmt::format("has no array '{}'", name), "Name one of those");
  }

  bool is_sparse_matrix() const {
    return find("format") != nullptr && find("shape") != nullptr && find("data") != nullptr;
  }

  Rows read_sparse_matrix(const std::string& name) const {
    return read_scipy_matrix([&](const std::string& part) { return open(at(part)); }, name);
  }

  const Array& only_or_usual_data() const {
    if (arrays_.size() == 1) return arrays_[0];
    auto found = where([](const Array& array) { return qualifier(array.name, data_words) == ""; });
    if (found.size() != 1) {
      found = where([](const Array& array) {
        return array.header.shape.size() >= 2 && array.header.type.is_number() &&
               !array.header.fits_labels(array.header.shape[0]) && qualifier(array.name, label_words) != "";
      });
    }
    if (found.size() == 1) return *found[0];
    refuse("does not make plain which array is the data", fmt::format("Name it: '{}:NAME'", path_.string()));
  }

  /// "y" for "X", "train_labels" for "train_images", and the other array of `numpy.savez(file, X, y)`.
  std::vector<const Array*> usual_labels_of(const Array& data) const {
    const std::string part = qualifier(data.name, data_words).value_or("");
    return where([&](const Array& array) {
      const bool unnamed_partner = arrays_.size() == 2 && array.name.starts_with("arr_") &&
                                   array.header.fits_labels(data.header.shape[0]);
      return &array != &data && (unnamed_partner || qualifier(array.name, label_words) == part);
    });
  }

  Dataset read_rows(const Array& array, const std::string& name, const std::string& label_column) const {
    InputStream stream = open(array);
    return read_array(stream, read_npy_header(stream), name, label_column);
  }

  Labels read_labels(const Array& array, const Rows& rows) const {
    InputStream stream = open(array);
    return read_label_array(stream, read_npy_header(stream), rows);
  }

  [[noreturn]] void refuse(std::string_view fault, std::string_view advice) const {
    std::vector<std::string> listed;
    for (const Array& array : std::span(arrays_).first(std::min(arrays_.size(), max_listed))) {
      listed.push_back(fmt::format("{} ({})", array.name, array.header.shape_text()));
    }
    if (arrays_.size() > max_listed)
      listed.push_back(fmt::format("and {} more", arrays_.size() - max_listed));
    throw InputError(
        fmt::format("'{}' {}. It holds {}. {}.", path_.string(), fault, fmt::join(listed, ", "), advice));
  }

 private:
  template <class Predicate>
  std::vector<const Array*> where(Predicate holds) const {
    std::vector<const Array*> found;
    for (const Array& array : arrays_) {
      if (holds(array)) found.push_back(&array);
    }
    return found;
  }

  InputStream open(const Array& array) const {
    InputStream stream(path_, InputStream::Container::zip);
    while (const auto name = stream.next_member(".npy")) {
      if (*name == array.name) return stream;
    }
    throw InputError(fmt::format("'{}' changed while it was read. Try again.", path_.string()));
  }

  fs::path path_;
  std::vector<Array> arrays_;
};

/// Unfit or ambiguous labels are a fault, unless the user named the data: that is how to read rows alone.
std::optional<Labels> read_own_labels(const Archive& archive, const Array& data, const Source& source,
                                      const Rows& rows) {
  const auto found = archive.usual_labels_of(data);
  if (found.size() == 1 && found[0]->header.fits_labels(rows.count()))
    return archive.read_labels(*found[0], rows);
  if (found.empty() || source.member) return std::nullopt;
  const std::string way_out = fmt::format("'{}:{}' gives the rows alone", source.path.string(), data.name);
  if (found.size() > 1) {
    archive.refuse("does not make plain which array is the labels", "Name it with --label NAME; " + way_out);
  }
  try {
    return archive.read_labels(*found[0], rows);
  } catch (const InputError& unfit) {
    throw InputError(fmt::format("{} Otherwise, {}.", unfit.what(), way_out));
  }
}

}  // namespace

bool is_npz(const fs::path& path) {
  return lower_case(path.extension().string()) == ".npz";
}

Dataset read_npz(const Source& source) {
  const Archive archive(source.path);
  if (!source.member && archive.is_sparse_matrix()) {
    if (source.label_column.empty()) return {archive.read_sparse_matrix(source.name)};
    throw InputError(fmt::format("{} has no column of labels. Give them with --labels FILE.", source.name));
  }
  const Array& data = source.member ? archive.at(*source.member) : archive.only_or_usual_data();

  const std::string& label = source.label_column;
  const bool is_position = lower_case(label) == "last" || parse_number<long>(label);
  const Array* labels =
      label.empty() || (is_position && archive.find(label) == nullptr) ? nullptr : &archive.at(label);

  Dataset dataset = archive.read_rows(data, source.name, labels == nullptr ? label : "");
  if (labels != nullptr) dataset.labels = archive.read_labels(*labels, dataset.rows);
  if (source.wants_own_labels) dataset.labels = read_own_labels(archive, data, source, dataset.rows);
  return dataset;
}

Labels read_npz_labels(const Source& source, const Rows& rows) {
  const Archive archive(source.path);
  if (!source.member) {
    archive.refuse("is an archive", fmt::format("Name the labels' array: '{}:NAME'", source.path.string()));
  }
  return archive.read_labels(archive.at(*source.member), rows);
}

}  // namespace cda
