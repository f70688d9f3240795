#include <fmt/format.h>

#include <set>
#include <tuple>

#include "cda/error.h"
#include "cda/text.h"
#include "io/pictures/arrays.h"
#include "io/pictures/encode.h"
#include "io/pictures/formats.h"
#include "io/pictures/orientation.h"
#include "io/pictures/tiff.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

/// One file, and the pictures that go into it.
struct PictureFile {
  fs::path path;
  std::size_t first = 0;
  std::size_t end = 0;

  std::string_view format() const {
    return lower_case(path.extension().string()) == ".npy" ? "NumPy" : picture_format_by_name(path);
  }
};

bool is_to_a_folder(const PictureOutput& output) {
  return !output.path.has_extension() || fs::is_directory(output.path);
}

void require_fitting(const PictureFile& file, const Pictures& pictures, bool is_exact) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("cannot write '{}': {}.", file.path.string(), reason));
  };
  const std::string_view format = file.format();
  const Raster& first = pictures.headers[file.first];
  const auto form = [](const Raster& header) {
    return std::tuple(header.height, header.width, header.channels, header.depth);
  };
  if (format == "NumPy") {
    if (std::ranges::any_of(pictures.headers, [&](const Raster& each) { return form(each) != form(first); }))
      refuse("the pictures differ in size or depth. Name a folder");
  } else if (format != "TIFF") {
    if (format != "PNG" && format != "JPEG")
      refuse("pictures go to a .tif, .png, .jpg or .npy file, or a folder");
    if (file.end > file.first + 1) refuse("it holds one picture. Name a .tif file, or a folder");
    if (format == "JPEG" && is_exact) refuse("JPEG would change every pixel. Name a .png or .tif file");
    if (format == "JPEG" ? first.depth != Depth::uint8 : !first.white())
      refuse(fmt::format("{} cannot hold {}. Name a .tif file", format, to_string(first.depth)));
  }
}

std::vector<PictureFile> files_for(const PictureOutput& output, const Pictures& pictures) {
  if (output.path == "-") throw InputError("pictures cannot go to standard output. Name a file or a folder.");
  if (!is_to_a_folder(output)) return {{output.path, 0, pictures.count()}};
  std::vector<PictureFile> files;
  std::set<fs::path> taken;
  for (std::size_t i = 0; i < pictures.count(); ++i) {
    if (pictures.headers[i].page > 0) {
      ++files.back().end;
      continue;
    }
    PictureFile& file = files.emplace_back(PictureFile{output.path / pictures.headers[i].file, i, i + 1});
    if (file.format() == "JPEG" && output.is_exact) file.path.replace_extension(".png");
    if (const auto format = file.format();
        format != "PNG" && format != "JPEG" && format != "TIFF" && format != "NumPy")
      file.path += ".tif";
    if (!taken.insert(file.path).second)
      throw InputError(fmt::format("two pictures would both become '{}'. Rename one.", file.path.string()));
  }
  return files;
}

/// For PNG and JPEG, which here have no tag for an orientation, nor for another kind of alpha.
Raster without_tiff_conventions(Raster raster) {
  if (raster.tags.alpha == PictureTags::Alpha::other) raster.alpha.clear();
  for (std::size_t k = 0;
       raster.tags.alpha == PictureTags::Alpha::premultiplied && k < raster.alpha.size() * raster.channels;
       ++k)
    raster.values[k] *= raster.white().value_or(1) / std::max(raster.alpha[k / raster.channels], 1.0F);
  const std::uint16_t orientation = raster.tags.orientation;
  return upright(std::move(raster), orientation);
}

}  // namespace

void require_writable(const PictureOutput& output, const Pictures& pictures) {
  for (const PictureFile& file : files_for(output, pictures)) {
    require_fitting(file, pictures, output.is_exact);
    InputGuard::add_output(file.path);
  }
  // A new folder needs what a new file does.
  const fs::path path = output.path.has_filename() ? output.path : output.path.parent_path();
  require_writable(fs::is_directory(path) ? path / ".cda" : path);
  if (is_to_a_folder(output) && fs::exists(path) && !fs::is_directory(path))
    throw InputError(fmt::format("'{}' is a file. Name a folder, or end the name in .tif.", path.string()));
}

void write_pictures(const PictureOutput& output, const Pictures& pictures, const Context& context) {
  require_writable(output, pictures);
  for (const PictureFile& planned : files_for(output, pictures)) {
    if (is_to_a_folder(output)) make_folders(planned.path.parent_path());
    AtomicFile file(planned.path);
    const std::string_view format = planned.format();
    if (format == "NumPy") encode_picture_array(pictures, file);
    if (format == "TIFF") encode_tiff(pictures, planned.first, planned.end, file);
    if (format == "PNG") encode_png(without_tiff_conventions(pictures.read(planned.first)), file);
    if (format == "JPEG") encode_jpeg(without_tiff_conventions(pictures.read(planned.first)), file);
    context.poll();
    file.commit();
  }
}

}  // namespace cda
