#include "io/pictures/arrays.h"

#include <fmt/format.h>

#include <utility>

#include "cda/error.h"
#include "io/npy.h"
#include "io/pictures/samples.h"

namespace cda {
namespace {

/// Integers of 64 bits, and short floats, become floats.
Depth depth_for(const ElementType& type) {
  using enum ElementType::Kind;
  const char kind = type.kind == real ? 'f' : type.kind == signed_integer ? 'i' : 'u';
  return depth_of(kind, type.size).value_or(type.size > 4 ? Depth::float64 : Depth::float32);
}

}  // namespace

bool is_array_of_pictures(const std::filesystem::path& path) {
  if (!is_npy(path) || !std::filesystem::is_regular_file(path)) return false;
  InputStream stream(path);
  const auto [type, shape, fortran_order] = read_npy_header(stream);
  if (shape.size() < 3 || fortran_order) return false;
  // Windows of a few sensors have three axes too.
  if (shape.size() == 3 && shape[2] <= 4 &&
      (shape[2] != 3 || shape[0] > 2 * shape[1] || shape[1] > 2 * shape[0]))
    return false;
  const std::size_t axes = shape.size() - (shape.back() <= 4 ? 1 : 0);
  return axes <= 3 && std::min(shape[axes - 2], shape[axes - 1]) >= 64;
}

Pictures open_picture_array(const std::filesystem::path& path) {
  InputStream stream(path);
  const ArrayHeader array = read_npy_header(stream);
  std::vector<std::size_t> shape = array.shape;
  const std::size_t samples = shape.size() > 2 && shape.back() <= 4 ? shape.back() : 1;
  if (shape.size() > 2 && shape.back() <= 4) shape.pop_back();
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape.size() != 3 || samples == 0 || array.fortran_order) {
    throw PictureFault(fmt::format(
        "holds {} values, which are no pictures. Save H x W or N x H x W in C order, with any channels last",
        array.shape_text()));
  }
  Raster header = header_of(shape[1], shape[2], samples < 3 ? 1 : 3, depth_for(array.type));
  header.file = path.filename().string();
  const Rows rows = read_array(stream, {array.type, {shape[0] * header.height, header.width * samples}},
                               stream.name(), "", path)
                        .rows;
  Pictures pictures{stream.name(), std::vector(shape[0], header), [=](std::size_t index) {
                      Raster raster = header;
                      raster.page = index;
                      make_room(raster, samples > raster.channels);
                      std::vector<long double> line(rows.width());
                      for (std::size_t y = 0; y < raster.height; ++y) {
                        rows.read_exactly(index * raster.height + y, line);
                        set_line(raster, y, line.data());
                      }
                      return raster;
                    }};
  for (std::size_t i = 0; i < pictures.count(); ++i) pictures.headers[i].page = i;
  pictures.array_shape = array.shape;
  if (samples > header.channels)
    pictures.warnings.push_back(
        fmt::format("the last channel of {} is taken for alpha, and stays as it is.", stream.name()));
  return pictures;
}

void encode_picture_array(const Pictures& pictures, AtomicFile& file) {
  for (std::size_t i = 0, samples = 0; i < pictures.count(); ++i) {
    const Raster raster = pictures.read(i);
    if (std::exchange(samples, samples_in_a_pixel(raster)) != samples_in_a_pixel(raster) && i > 0)
      throw InputError("only some of the pictures have alpha, so they fit no array. Name a folder.");
    std::vector<std::size_t> shape{raster.height, raster.width};
    if (samples > 1) shape.push_back(samples);
    if (pictures.count() > 1) shape.insert(shape.begin(), pictures.count());
    with_type_of(raster.depth, [&](auto sample) {
      const std::string type = fmt::format("{}{}", to_string(raster.depth)[0], sizeof(sample));
      if (i == 0) file.write(npy_header(type, pictures.array_shape.empty() ? shape : pictures.array_shape));
      for (std::size_t y = 0; y < raster.height; ++y) {
        const auto line = line_of<decltype(sample)>(raster, y, 0, samples);
        file.write({reinterpret_cast<const char*>(line.data()), line.size() * sizeof(sample)});
      }
    });
  }
}

}  // namespace cda
