#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <new>

#include "cda/data.h"
#include "cda/error.h"
#include "cda/schema.h"
#include "core/text.h"
#include "data/table/words.h"
#include "io/cifar10.h"
#include "io/csv/format.h"
#include "io/hdf5/anndata.h"
#include "io/idx.h"
#include "io/named_sets.h"
#include "io/norb.h"
#include "io/npy.h"
#include "io/npz.h"
#include "io/pictures/folder.h"
#include "io/sparse/libsvm.h"
#include "io/sparse/libsvm_or_table.h"
#include "io/sparse/matrix_market.h"
#include "io/text_labels.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view description;
  bool (*recognises)(const fs::path&);
  Dataset (*read)(const Source&);
};

/// Text is known by its lines. The file is opened only once, so that it may be a pipe.
Dataset read_text_file(const Source& source) {
  InputStream stream(source.path);
  if (has_libsvm_name(source.path)) return read_libsvm(source, std::move(stream));
  if (starts_as_matrix_market(stream)) return read_matrix_market(source, std::move(stream));
  const LooksLike look = source.table.separator ? LooksLike::table : look_of_lines(stream);
  if (look == LooksLike::libsvm) return read_libsvm(source, std::move(stream));
  Dataset data = read_table(source, stream);
  if (look == LooksLike::either) {
    data.warnings.push_back(
        fmt::format("{} is read as a table of times, but could be LIBSVM. For that, end its name in .libsvm; "
                    "for a table, give --separator.",
                    stream.name()));
  }
  return data;
}

/// The first that recognises a path reads it. Those known by name come before those that open the file.
constexpr std::array formats{
    Format{".npy", is_npy, read_npy},
    Format{".npz", is_npz, read_npz},
    Format{"CIFAR-10 binary (a .bin batch, or the folder of batches)", is_cifar10, read_cifar10},
    Format{"LIBSVM (plain or gzipped)", has_libsvm_name, read_text_file},
    Format{"Matrix Market (.mtx, or a 10x folder)", is_matrix_market, read_matrix_market},
    Format{"AnnData (.h5ad), or 10x's .h5", is_hdf5, read_hdf5},
    Format{"PNG, JPEG or TIFF (a file, or a folder of them)", is_pictures, read_pictures},
    Format{"CSV or TSV (plain or gzipped)", is_table, read_text_file},
    Format{"small NORB (a -dat.mat file, plain or gzipped)", is_norb, read_norb},
    Format{"IDX (plain or gzipped)", is_idx, read_idx},
    Format{"a table in a text file of any other name", holds_text, read_text_file},
};

/// Splits "file.npz:name", unless a file has that very name.
Source parse_source(const std::string& text) {
  Source source{.path = text, .name = in_quotes(text)};
  constexpr std::string_view marker = ".npz:";
  const std::size_t found = lower_case(text).find(marker);
  if (std::error_code ignored; found != std::string::npos && !fs::exists(text, ignored)) {
    source.path = text.substr(0, found + marker.size() - 1);
    source.member = text.substr(found + marker.size());
  }
  return source;
}

Source locate(const std::string& text) {
  Source source = parse_source(text);
  std::error_code error;
  if (text == "-" || fs::exists(fs::status(source.path, error))) return source;
  const auto named_set = find_named_set(text, data_folders());
  if (!named_set) {
    throw InputError(fmt::format("cannot read '{}': {}. Check the path, or give a named set: {}.",
                                 source.path.string(), error.message(), list_named_sets()));
  }
  source.path = *named_set;
  return source;
}

const Format& format_of(const fs::path& path) {
  refuse_foreign_table(path);
  std::vector<std::string_view> known;
  for (const Format& format : formats) {
    if (format.recognises(path)) return format;
    known.push_back(format.description);
  }
  throw InputError(fmt::format("'{}' is {} in no known format. Give one of: {}.", path.string(),
                               fs::is_directory(path) ? "a folder" : "a file", fmt::join(known, "; ")));
}

/// Opens the file only once, so that it may be a pipe.
Labels read_labels(const Source& source, const Rows& rows) {
  if (is_npz(source.path)) return read_npz_labels(source, rows);
  InputStream stream(source.path);
  if (is_npy(source.path) || starts_as_npy(stream))
    return read_label_array(stream, read_npy_header(stream), rows);
  if (starts_as_idx(stream)) return read_label_array(stream, read_idx_header(stream), rows);
  if (starts_as_norb(stream)) return read_label_array(stream, read_norb_header(stream), rows);
  return read_text_labels(stream, rows);
}

}  // namespace

Dataset read_dataset(const std::string& source, const ReadOptions& options) try {
  const bool has_labels_file = !options.labels_file.empty();
  if (has_labels_file && !options.label_column.empty()) {
    throw InputError("--label and --labels both say where the labels are. Give only one.");
  }
  Source located = locate(source);
  located.label_column = options.label_column;
  located.wants_own_labels = !has_labels_file && options.label_column.empty();
  located.table = options.table;
  located.resize = options.resize;
  located.first_index = options.first_index;
  located.kept_features = options.kept_features;
  located.needs_batches = !options.batch_key.empty();
  located.batch_key = located.needs_batches ? options.batch_key : options.trained_batch_key;
  located.counts_layer = options.counts_layer;
  const Format& format = format_of(located.path);
  if (options.resize && format.read != read_pictures) {
    throw InputError(fmt::format("--resize is for PNG, JPEG and TIFF files, which {} is not. Leave it out.",
                                 located.name));
  }
  Dataset dataset = format.read(located);
  if (located.needs_batches && (dataset.rows.cells() == nullptr || dataset.rows.cells()->batch_key.empty()))
    throw InputError(
        fmt::format("--batch-key names a column of an .h5ad file, which {} is not.", located.name));
  if (!dataset.table) refuse_column_options(located);
  if (has_labels_file) dataset.labels = read_labels(parse_source(options.labels_file), dataset.rows);
  if (dataset.labels && !options.label_map.empty())
    dataset.labels = dataset.labels->renamed(options.label_map);
  for (const std::string& name : dataset.labels ? dataset.labels->classes : std::vector<std::string>()) {
    if (is_gap_word(name))
      dataset.warnings.push_back(
          fmt::format("'{0}' is a class. If it means no label, give --label-map '{0}='.", name));
  }
  return dataset;
} catch (const std::bad_alloc&) {
  throw InputError(fmt::format("'{}' needs more memory than this process can have. Use fewer rows.", source));
}

ReadOptions read_options_for(const Schema& schema, const std::string& source, ReadOptions options) {
  if (!schema.columns.empty() && schema.columns[0].layout && options.table.gaps.empty()) {
    options.table.gaps = schema.columns[0].layout->gaps;
    std::erase_if(options.table.gaps, [](const std::string& gap) { return gap.find('=') != gap.npos; });
  }
  options.kept_features = schema.names.names;
  options.trained_batch_key = schema.batch_key;
  if (options.counts_layer.empty()) options.counts_layer = schema.counts_layer;
  if (const auto& image = schema.image;
      image && (image->channels == 1 || image->channels == 3) && is_pictures(source)) {
    if (!options.resize) options.resize = {image->height, image->width};
    if (!options.resize->channels) options.resize->channels = image->channels;
  }
  return options;
}

}  // namespace cda
