#include "io/norb.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cda/error.h"

namespace cda {
namespace {

constexpr std::string_view images_suffix = "-dat.mat";
constexpr std::size_t stored_side = 96;
constexpr ImageShape stereo_pair{.height = 64, .width = 64, .channels = 2, .planar = true};
constexpr std::size_t margin = (stored_side - stereo_pair.width) / 2;
constexpr std::size_t info_columns = 4;  // Instance, elevation, azimuth and lighting.
constexpr int toys_per_category = 10;

/// The magic number is 0x1E3D4C00 plus the code of the type, little-endian like all that follows.
std::optional<ElementType> norb_type(std::string_view magic) {
  using enum ElementType::Kind;
  if (magic.size() < 4 || !magic.ends_with("\x4C\x3D\x1E")) return std::nullopt;
  switch (magic[0]) {
    case 0x51:
      return ElementType{real, 4, std::endian::little};
    case 0x53:
      return ElementType{real, 8, std::endian::little};
    case 0x54:
      return ElementType{signed_integer, 4, std::endian::little};
    case 0x55:
      return ElementType{unsigned_integer, 1, std::endian::little};
    case 0x56:
      return ElementType{signed_integer, 2, std::endian::little};
    default:
      return std::nullopt;
  }
}

std::size_t read_uint32(InputStream& stream) {
  const std::string bytes = stream.read(4);
  std::size_t value = 0;
  for (int i = 3; i >= 0; --i) value = value << 8 | static_cast<unsigned char>(bytes[i]);
  return value;
}

/// Crops as it reads, so that the whole images are never held.
Rows read_cropped_pairs(const Source& source) {
  InputStream stream(source.path);
  const ArrayHeader header = read_norb_header(stream);
  const std::size_t count = header.shape[0];
  if (!header.type.is_byte() ||
      header.shape != std::vector{count, stereo_pair.channels, stored_side, stored_side}) {
    throw InputError(
        fmt::format("{} holds {} values of {} bits, but small NORB's images are N x 2 x 96 x 96 bytes. Save "
                    "other data as .npy.",
                    stream.name(), header.shape_text(), 8 * header.type.size));
  }
  std::array<char, stored_side * stored_side> stored;
  const std::size_t images = count * stereo_pair.channels;
  stream.require(images * stored.size());

  const std::size_t width = stereo_pair.channels * stereo_pair.height * stereo_pair.width;
  const auto pixels = allocate_values<std::uint8_t>(count * width, source.name);
  std::uint8_t* out = pixels.get();
  for (std::size_t i = 0; i < images; ++i) {
    stream.read(stored);
    for (std::size_t y = margin; y < margin + stereo_pair.height; ++y)
      out = std::copy_n(&stored[y * stored_side + margin], stereo_pair.width, out);
  }
  stream.require_end();
  return {std::span<const std::uint8_t>(pixels.get(), count * width), width, pixels, source.name,
          stereo_pair};
}

/// A number for each row's toy, which is an instance of a category.
std::vector<int> read_toys(const std::filesystem::path& info_file, const Labels& categories) {
  InputStream stream(info_file);
  const ArrayHeader header = read_norb_header(stream);
  const std::size_t count = categories.codes.size();
  if (header.shape != std::vector{count, info_columns}) {
    throw InputError(
        fmt::format("{} is {}, but the images beside it need {} x {}. Copy or download it again.",
                    stream.name(), header.shape_text(), count, info_columns));
  }
  const Matrix info = read_array(stream, header, stream.name(), "").rows.to_matrix();
  std::vector<int> toys;
  for (std::size_t row = 0; row < count; ++row) {
    const float instance = info(row, 0);
    if (instance < 0 || instance >= toys_per_category) {
      throw InputError(fmt::format("{} has instance {} at row {}, not 0 to 9. Copy or download it again.",
                                   stream.name(), instance, row + 1));
    }
    toys.push_back(toys_per_category * categories.codes[row] + static_cast<int>(instance));
  }
  return toys;
}

}  // namespace

bool starts_as_norb(InputStream& stream) {
  return norb_type(stream.peek(4)).has_value();
}

ArrayHeader read_norb_header(InputStream& stream) {
  constexpr std::size_t max_rank = 64;
  const auto type = norb_type(stream.read(4));
  const std::size_t rank = type ? read_uint32(stream) : 0;
  if (rank < 1 || rank > max_rank)
    throw InputError(fmt::format("{} is not a NORB file. Copy or download it again.", stream.name()));
  // Three sizes are stored even where the rank is lower.
  ArrayHeader header{*type, std::vector<std::size_t>(std::max<std::size_t>(rank, 3))};
  for (std::size_t& extent : header.shape) extent = read_uint32(stream);
  header.shape.resize(rank);
  return header;
}

bool is_norb(const std::filesystem::path& path) {
  return plain_name(path).ends_with(images_suffix);
}

Dataset read_norb(const Source& source) {
  source.refuse_label_column();
  Dataset dataset{read_cropped_pairs(source)};
  std::string stem = plain_name(source.path);
  stem.resize(stem.size() - images_suffix.size());
  if (const auto categories = find_beside(source.path, stem + "-cat.mat")) {
    InputStream stream(*categories);
    dataset.labels = read_label_array(stream, read_norb_header(stream), dataset.rows);
    if (const auto info = find_beside(source.path, stem + "-info.mat"))
      dataset.groups = read_toys(*info, *dataset.labels);
  }
  return dataset;
}

}  // namespace cda
