#include "data/pictures/folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "cda/error.h"
#include "cda/input_guard.h"
#include "cda/interruptible.h"
#include "data/array.h"
#include "data/pictures/decode.h"
#include "data/pictures/resize.h"
#include "data/text.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_pixels_in_a_row = std::size_t{2048} * 2048;

bool has_picture_name(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

/// Follows links, except those that lead back to a folder `above`.
void add_pictures(const fs::path& folder, std::vector<fs::path> above, std::vector<fs::path>& files) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (std::ranges::count(above, real) > 0) return;
  above.push_back(real);
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || name == "__MACOSX") continue;
    if (std::error_code broken_link; entry.is_directory(broken_link)) {
      add_pictures(entry.path(), above, files);
    } else if (has_picture_name(name) && !entry.is_other(broken_link)) {
      files.push_back(entry.path());
    }
  }
  if (error) {
    throw InputError(
        fmt::format("cannot read '{}': {}. Check the folder.", folder.string(), error.message()));
  }
}

std::vector<fs::path> pictures_at(const fs::path& path) {
  std::vector<fs::path> files;
  if (fs::is_directory(path)) {
    add_pictures(path, {}, files);
  } else if (has_picture_name(path)) {
    files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

/// Reads every header, so that a fault shows before any picture is decoded.
ImageShape common_shape(const std::vector<fs::path>& files, const std::optional<PictureSize>& asked) {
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
  ImageShape shape{size.height, size.width, channels};
  for (const fs::path& file : files) {
    const Pixels own = decode_picture(file, Decode::size_only);
    if (!asked && (own.height != size.height || own.width != size.width)) {
      throw InputError(
          fmt::format("'{}' is {}x{} pixels (height x width), but '{}' is {}x{}. Bring all to one size with "
                      "--resize HxW.",
                      files[0].string(), size.height, size.width, file.string(), own.height, own.width));
    }
    if (!size.channels) shape.channels = std::max(shape.channels, own.channels);
  }
  return shape;
}

std::optional<Labels> labels_of(const std::vector<fs::path>& files, const fs::path& top) {
  std::vector<std::string> texts;
  Transcoder decoder("UTF-8");
  for (const fs::path& file : files) {
    const fs::path inner = file.lexically_relative(top);
    const auto text = decoder.decode(inner.has_parent_path() ? inner.begin()->string() : "");
    if (!text) {
      throw InputError(
          fmt::format("a folder in '{}' has a name that is not valid UTF-8. Rename it.", top.string()));
    }
    texts.push_back(*text);
  }
  Labels labels = Labels::from_text(texts);
  return labels.classes.empty() ? std::nullopt : std::optional(std::move(labels));
}

}  // namespace

bool is_pictures(const fs::path& path) {
  return !pictures_at(path).empty();
}

Dataset read_pictures(const Source& source) {
  source.refuse_label_column();
  const std::vector<fs::path> files = pictures_at(source.path);
  if (files.empty()) throw InputError(fmt::format("{} changed while it was read. Try again.", source.name));
  for (const fs::path& file : files) InputGuard::add_input(file);
  const ImageShape shape = common_shape(files, source.resize);
  const std::size_t width = shape.height * shape.width * shape.channels;
  const auto values = allocate_values<std::uint8_t>(files.size() * width, source.name);
  const std::span all(values.get(), files.size() * width);
  for (std::size_t i = 0; i < files.size(); ++i) {
    Interruptible::poll();
    resize_into(decode_picture(files[i], Decode::all), shape, all.subspan(i * width, width));
  }
  RowNames names{"file"};
  for (const fs::path& file : files)
    names.names.push_back(
        (file == source.path ? file.filename() : file.lexically_relative(source.path)).generic_string());
  return {.rows = Rows(std::span<const std::uint8_t>(all), width, values, source.name, shape),
          .labels = source.wants_own_labels ? labels_of(files, source.path) : std::nullopt,
          .row_names = std::move(names)};
}

}  // namespace cda
