#include "io/pictures/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cda/context.h"
#include "cda/error.h"
#include "cda/files.h"
#include "core/text.h"
#include "io/array.h"
#include "io/pictures/decode.h"
#include "io/pictures/listing.h"
#include "io/pictures/resize.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_pixels_in_a_row = std::size_t{2048} * 2048;

/// What all rows share.
struct Canvas {
  ImageShape shape;
  std::uint32_t white = white_of_8_bits;
  bool is_stretched = false;
};

/// It may stand for a picture, or for a whole class.
void refuse_dangling_links(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (std::error_code error; !fs::exists(fs::status(file, error))) {
      throw InputError(
          fmt::format("cannot read '{}': {}. Mend or remove the link.", file.string(), error.message()));
    }
  }
}

/// Reads every header, so that a fault shows before any picture is decoded.
Canvas common_canvas(const std::vector<fs::path>& files, const std::optional<PictureSize>& asked) {
  const Pixels first = decode_picture(files[0], Decode::size_only);
  const PictureSize size = asked.value_or(PictureSize{first.height, first.width});
  const std::size_t channels = size.channels.value_or(1);
  if (size.height == 0 || size.width == 0 || (channels != 1 && channels != 3)) {
    throw InputError("--resize needs a height and a width from 1 up, and any channels as 1 or 3.");
  }
  if (size.height > max_pixels_in_a_row / size.width) {
    throw InputError(
        fmt::format("{}x{} pixels, as of '{}', are past the limit of {} in a row. Give a smaller "
                    "size with --resize HxW, such as 64x64.",
                    size.height, size.width, files[0].string(), max_pixels_in_a_row));
  }
  Canvas canvas{{size.height, size.width, channels}};
  for (const fs::path& file : files) {
    const Pixels own = decode_picture(file, Decode::size_only);
    if (!asked && (own.height != size.height || own.width != size.width)) {
      throw InputError(
          fmt::format("'{}' is {}x{} pixels (height x width), but '{}' is {}x{}. Bring all to one size with "
                      "--resize HxW.",
                      files[0].string(), size.height, size.width, file.string(), own.height, own.width));
    }
    if (!size.channels) canvas.shape.channels = std::max(canvas.shape.channels, own.channels);
    canvas.white = std::max(canvas.white, own.white);
    canvas.is_stretched |=
        own.height != size.height || own.width != size.width || own.channels > canvas.shape.channels;
  }
  return canvas;
}

template <class T>
Rows read_rows_as(const std::vector<fs::path>& files, const Canvas& canvas, const std::string& name) {
  const auto& [shape, white, is_stretched] = canvas;
  const std::size_t width = shape.height * shape.width * shape.channels;
  const auto values = allocate_values<T>(files.size() * width, name);
  const std::span all(values.get(), files.size() * width);
  for (std::size_t i = 0; i < files.size(); ++i) {
    Interruptible::poll();
    resize_into(decode_picture(files[i], Decode::all), shape, white, all.subspan(i * width, width));
  }
  return Rows(std::span<const T>(all), width, values, name, shape);
}

std::vector<std::string> names_within(const fs::path& top, const std::vector<fs::path>& files) {
  std::vector<std::string> names;
  for (const fs::path& file : files)
    names.push_back((file == top ? file.filename() : file.lexically_relative(top)).generic_string());
  return names;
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
  const auto [files, others] = list_pictures(source.path);
  if (files.empty()) throw InputError(fmt::format("{} changed while it was read. Try again.", source.name));
  refuse_dangling_links(others);
  for (const fs::path& file : files) InputGuard::add_input(file);
  const Canvas canvas = common_canvas(files, source.resize);
  Dataset data{.rows = canvas.white == white_of_8_bits
                           ? read_rows_as<std::uint8_t>(files, canvas, source.name)
                           : read_rows_as<float>(files, canvas, source.name).with_white(white_of_16_bits),
               .row_names = RowNames{"file", names_within(source.path, files)},
               .is_stretched = canvas.is_stretched};
  if (source.wants_own_labels) add_labels(data);
  if (!others.empty()) {
    data.warnings.push_back(fmt::format("files in {} that are no pictures are left out: {}.", source.name,
                                        some_names(names_within(source.path, others))));
  }
  return data;
}

}  // namespace cda
