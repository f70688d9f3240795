#include <fmt/format.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "cda/error.h"
#include "core/text.h"
#include "io/npy.h"
#include "io/pictures/arrays.h"
#include "io/pictures/decode.h"
#include "io/pictures/formats.h"
#include "io/pictures/listing.h"
#include "io/pictures/samples.h"
#include "io/pictures/tiff.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

/// Returns work(), and puts the file's name in front of any fault.
template <class Work>
auto naming_faults(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const PictureFault& fault) {
    throw InputError(fmt::format("'{}' {}.", path.string(), fault.what()));
  }
}

Raster decode_single(const fs::path& path, Decode extent) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot read '{}': {}. Replace or remove it.", path.string(), reason));
  }
  const std::string_view format = picture_format(path);
  if (format == "PNG") return decode_png(file.get(), extent);
  if (format == "JPEG") return decode_jpeg(file.get(), extent);
  throw PictureFault(fmt::format(
      "is a picture in the {} format, and only PNG, JPEG and TIFF are read. Convert it, or move it away",
      format));
}

/// It may stand for a picture, or for a whole class.
void refuse_dangling_links(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (std::error_code error; !fs::exists(fs::status(file, error))) {
      throw InputError(
          fmt::format("cannot read '{}': {}. Mend or remove the link.", file.string(), error.message()));
    }
  }
}

std::string name_within(const fs::path& top, const fs::path& file) {
  return (file == top ? file.filename() : file.lexically_relative(top)).generic_string();
}

struct PicturePlace {
  fs::path path;
  TiffPage page;  ///< Its offset is 0 in other formats.

  Raster read() const {
    Interruptible::poll();
    Raster raster = page.offset > 0 ? decode_tiff(path, page.offset) : decode_single(path, Decode::all);
    const Raster& header = page.header;
    if (raster.height != header.height || raster.width != header.width || raster.channels != header.channels)
      throw PictureFault("changed while it was read. Try again");
    raster.file = header.file;
    raster.page = header.page;
    return raster;
  }
};

}  // namespace

std::string Pictures::name_of(std::size_t index) const {
  const Raster& header = headers[index];
  const bool is_of_a_stack = header.page > 0 || (index + 1 < count() && headers[index + 1].page > 0);
  return is_of_a_stack ? fmt::format("{}:{}", header.file, header.page + 1) : header.file;
}

Pictures open_pictures(const fs::path& path) {
  if (is_npy(path)) return naming_faults(path, [&] { return open_picture_array(path); });
  const auto [files, others] = list_pictures(path);
  Pictures pictures{.name = in_quotes(path.string()), .is_folder = fs::is_directory(path)};
  refuse_dangling_links(others);
  if (files.empty())
    throw InputError(
        fmt::format("{} holds no picture. Give PNG, JPEG or TIFF files, or a .npy array.", pictures.name));
  const auto places = std::make_shared<std::vector<PicturePlace>>();
  for (const fs::path& file : files) {
    InputGuard::add_input(file);
    const auto list = [&] {
      return picture_format(file) == "TIFF" ? list_tiff(file)
                                            : std::vector{TiffPage{decode_single(file, Decode::header)}};
    };
    for (std::size_t number = 0; TiffPage & page : naming_faults(file, list)) {
      page.header.file = name_within(path, file);
      page.header.page = number++;
      pictures.headers.push_back(page.header);
      places->push_back({file, std::move(page)});
    }
  }
  pictures.read = [=](std::size_t index) {
    const PicturePlace& place = places->at(index);
    return naming_faults(place.path, [&] { return place.read(); });
  };
  std::vector<std::string> left_out;
  for (const fs::path& other : others) left_out.push_back(name_within(path, other));
  if (!left_out.empty()) {
    pictures.warnings.push_back(fmt::format("files in {} that are no pictures are left out: {}.",
                                            pictures.name, some_names(left_out)));
  }
  return pictures;
}

}  // namespace cda
