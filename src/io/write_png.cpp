#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "cda/files.h"
#include "cda/matrix_writer.h"
#include "core/text.h"
#include "io/pictures/encode.h"
#include "io/sheet.h"
#include "io/write_png.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_sheet = 50'000'000;  // Pixels. Viewers refuse files that are much larger.

bool is_folder(const fs::path& destination) {
  std::error_code missing;
  return destination != "-" && (!destination.has_extension() || fs::is_directory(destination, missing));
}

/// The number keeps pictures of one name apart, and off their originals.
fs::path numbered(const fs::path& folder, std::size_t index, std::size_t count, const fs::path& source = {}) {
  return folder / fmt::format("{:0{}}{}.png", index + 1,
                              std::max<std::size_t>(std::to_string(count).size(), 5),
                              source.empty() ? "" : "-" + source.stem().string());
}

/// Returns whether the folder is new.
bool make_folder(const fs::path& folder) {
  std::error_code error;
  const bool is_new = fs::create_directory(folder, error);
  if (!error) return is_new;
  throw InputError(
      fmt::format("cannot make the folder '{}': {}. Name one inside a folder that exists and is writable.",
                  folder.string(), error.message()));
}

std::string sheet_file(const Matrix& rows, const ImageFormat& format) {
  const auto across = static_cast<std::size_t>(std::ceil(std::sqrt(rows.rows())));
  return encode_png(image_sheet(rows, format.shape, across, format.shades),
                    format.shape.channels >= 3 ? Channels::colour : Channels::grey);
}

void write_16_bits(const fs::path& path, std::span<const float> row, const ImageShape& shape) {
  Raster raster{shape.height, shape.width, shape.channels, Depth::uint16};
  for (std::size_t k = 0; k < row.size(); ++k) {
    const std::size_t pixel = k / shape.channels;
    raster.values.push_back(row[shape.index(pixel / shape.width, pixel % shape.width, k % shape.channels)]);
  }
  AtomicFile file(path);
  encode_png(raster, file);
  file.commit();
}

}  // namespace

bool wants_png(const fs::path& destination) {
  return is_folder(destination) || lower_case(destination.extension().string()) == ".png";
}

void require_png_writable(const fs::path& destination, const ImageShape& shape, std::size_t count) {
  if (is_folder(destination)) {
    make_folder(destination) ? static_cast<void>(fs::remove(destination))
                             : require_writable(numbered(destination, 0, count));
    return;
  }
  if (const std::size_t most = std::max<std::size_t>(largest_sheet / (shape.height * shape.width), 1);
      count > most) {
    throw InputError(fmt::format(
        "a sheet holds at most {} of these images, and there are {}. Write a .npy file or a folder.", most,
        count));
  }
  require_writable(destination);
}

void write_png(const fs::path& destination, const Matrix& rows, const ImageFormat& format,
               const Context& context, const std::vector<std::string>& sources) {
  const ImageShape& shape = format.shape;
  if (rows.empty() || rows.cols() != shape.height * shape.width * shape.channels) {
    throw InputError(fmt::format("{} rows of {} values are not images of {} × {} × {}.", rows.rows(),
                                 rows.cols(), shape.height, shape.width, shape.channels));
  }
  require_png_writable(destination, shape, rows.rows());
  if (!is_folder(destination)) {
    write_file(destination, sheet_file(rows, format));
    return;
  }
  const auto path_of = [&](std::size_t i) {
    return numbered(destination, i, rows.rows(), sources.empty() ? "" : sources.at(i));
  };
  for (std::size_t i = 0; i < rows.rows(); ++i) InputGuard::require_no_input(path_of(i));
  make_folder(destination);
  const bool is_deep =
      format.shades.black == 0 && format.shades.white == UINT16_MAX && shape.channels % 2 == 1;
  Matrix row(1, rows.cols());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    std::ranges::copy(rows.row(i), row.data());
    is_deep ? write_16_bits(path_of(i), row.row(0), shape) : write_file(path_of(i), sheet_file(row, format));
    context.report({"writing", i + 1, rows.rows(), "files"});
  }
}

}  // namespace cda
