#include "io/pictures/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cda/error.h"
#include "core/text.h"
#include "io/array.h"
#include "io/pictures/listing.h"
#include "io/pictures/resize.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_pixels_in_a_row = std::size_t{2048} * 2048;

/// What all rows share.
struct Canvas {
  ImageShape shape;
  std::optional<float> white;
  bool is_stretched = false;
};

Canvas common_canvas(const Pictures& pictures, const fs::path& top, const std::optional<PictureSize>& asked) {
  const auto path_of = [&](const Raster& header) {
    return (pictures.is_folder ? top / header.file : top).string();
  };
  const Raster first = as_shown(pictures.headers[0]);
  const PictureSize size = asked.value_or(PictureSize{first.height, first.width});
  const std::size_t channels = size.channels.value_or(1);
  if (size.height == 0 || size.width == 0 || (channels != 1 && channels != 3)) {
    throw InputError("--resize needs a height and a width from 1 up, and any channels as 1 or 3.");
  }
  if (size.height > max_pixels_in_a_row / size.width) {
    throw InputError(
        fmt::format("{}x{} pixels, as of '{}', are past the limit of {} in a row. Give a smaller "
                    "size with --resize HxW, such as 64x64.",
                    size.height, size.width, path_of(first), max_pixels_in_a_row));
  }
  Canvas canvas{{size.height, size.width, channels}, first.white()};
  for (const Raster& header : pictures.headers) {
    const Raster own = as_shown(header);
    if (own.white().has_value() != first.white().has_value()) {
      throw InputError(fmt::format("'{}' holds {}, but '{}' holds {}. Bring all to one depth.",
                                   path_of(first), to_string(first.depth), path_of(own),
                                   to_string(own.depth)));
    }
    if (!asked && (own.height != size.height || own.width != size.width)) {
      throw InputError(
          fmt::format("'{}' is {}x{} pixels (height x width), but '{}' is {}x{}. Bring all to one size with "
                      "--resize HxW.",
                      path_of(first), size.height, size.width, path_of(own), own.height, own.width));
    }
    if (!size.channels) canvas.shape.channels = std::max(canvas.shape.channels, own.channels);
    canvas.white = std::max(canvas.white, own.white());
    canvas.is_stretched |=
        own.height != size.height || own.width != size.width || own.channels > canvas.shape.channels;
  }
  return canvas;
}

template <class T>
Rows read_rows_as(const Pictures& pictures, const Canvas& canvas) {
  const auto& [shape, white, is_stretched] = canvas;
  const std::size_t width = shape.height * shape.width * shape.channels;
  const auto values = allocate_values<T>(pictures.count() * width, pictures.name);
  const std::span all(values.get(), pictures.count() * width);
  for (std::size_t i = 0; i < pictures.count(); ++i)
    resize_into(as_shown(pictures.read(i)), shape, white, all.subspan(i * width, width));
  const Rows rows(std::span<const T>(all), width, values, pictures.name, shape);
  return white > UINT8_MAX ? rows.with_white(UINT16_MAX) : rows;
}

/// The folders above a picture, from the top down, of which the first is its class. None if it has no class.
std::vector<std::string> class_folders(const fs::path& name) {
  std::vector<std::string> folders;
  for (const fs::path& folder : name.parent_path()) {
    const std::string word = lower_case(folder.string());
    if (word == "unlabelled" || word == "unlabeled") return {};
    folders.push_back(folder.string());
  }
  return folders;
}

void add_labels(Dataset& data) {
  std::vector<std::string> texts;
  std::set<std::string> deeper;
  Transcoder decoder("UTF-8");
  for (const std::string& name : data.row_names->names) {
    const std::vector<std::string> folders = class_folders(name);
    const auto text = decoder.decode(folders.empty() ? "" : folders[0]);
    if (!text) {
      throw InputError(
          fmt::format("a folder in {} has a name that is not valid UTF-8. Rename it.", data.rows.name()));
    }
    texts.push_back(*text);
    if (folders.size() > 1) deeper.insert(folders[1]);
  }
  if (Labels labels = Labels::from_text(texts); !labels.classes.empty()) data.labels = std::move(labels);
  if (deeper.size() < 2) return;
  data.warnings.push_back(fmt::format(
      "the labels of {} are the folders at its top ({}), not those within them ({}). For these, give the "
      "folder above them.",
      data.rows.name(), some_names(data.labels->classes), some_names({deeper.begin(), deeper.end()})));
}

}  // namespace

bool is_pictures(const fs::path& path) {
  return !list_pictures(path).pictures.empty();
}

Dataset read_pictures(const Source& source) {
  source.refuse_label_column();
  const Pictures pictures = open_pictures(source.path);
  const Canvas canvas = common_canvas(pictures, source.path, source.resize);
  RowNames names{"file"};
  for (std::size_t i = 0; i < pictures.count(); ++i) names.names.push_back(pictures.name_of(i));
  Dataset data{.rows = (canvas.white == UINT8_MAX ? read_rows_as<std::uint8_t>
                                                  : read_rows_as<float>)(pictures, canvas),
               .row_names = std::move(names),
               .is_stretched = canvas.is_stretched};
  if (source.wants_own_labels) add_labels(data);
  data.warnings.insert(data.warnings.end(), pictures.warnings.begin(), pictures.warnings.end());
  return data;
}

}  // namespace cda
