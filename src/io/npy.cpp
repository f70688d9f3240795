#include "io/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "cda/error.h"
#include "core/text.h"

namespace cda {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_size = 1 << 20;
constexpr std::size_t max_rank = 64;
constexpr std::size_t max_text_length = 1 << 14;
constexpr auto npos = std::string_view::npos;

// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }

/// The header from the start of `key`'s value on; empty if it lacks the key.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return colon == npos ? "" : trimmed(header.substr(colon + 1));
}

/// What lies between `open`, with which `text` must start, and the next `close`.
std::optional<std::string_view> enclosed(std::string_view text, char open, char close) {
  const std::size_t end = text.find(close, 1);
  return text.starts_with(open) && end != npos ? std::optional(text.substr(1, end - 1)) : std::nullopt;
}

ElementType refused_type(std::string refusal) {
  return {.refusal = std::move(refusal)};
}

std::optional<ElementType> parse_type(std::string_view value) {
  if (value.starts_with('[')) {
    return refused_type(
        "a structured array. Save it after numpy.lib.recfunctions.structured_to_unstructured");
  }
  const char quote = value.starts_with('"') ? '"' : '\'';
  const auto code = enclosed(value, quote, quote);
  return code ? std::optional(parse_numpy_type(*code)) : std::nullopt;
}

std::optional<std::vector<std::size_t>> parse_shape(std::string_view value) {
  const auto tuple = enclosed(value, '(', ')');
  if (!tuple) return std::nullopt;
  std::vector<std::size_t> shape;
  for (std::string_view rest = trimmed(*tuple); !rest.empty();) {
    const std::size_t comma = rest.find(',');
    std::string_view digits = trimmed(rest.substr(0, comma));
    if (digits.ends_with('L')) digits.remove_suffix(1);  // Python 2's long integers.
    const auto extent = parse_number<std::size_t>(digits);
    if (!extent || shape.size() == max_rank) return std::nullopt;
    shape.push_back(*extent);
    rest = comma == npos ? "" : rest.substr(comma + 1);
  }
  return shape;
}

[[noreturn]] void refuse_header(const InputStream& stream) {
  throw InputError(fmt::format("{} has a damaged header. Save it again with numpy.save.", stream.name()));
}

}  // namespace

ElementType parse_numpy_type(std::string_view code) {
  using enum ElementType::Kind;
  std::endian order = std::endian::native;
  if (code.starts_with('<')) order = std::endian::little;
  if (code.starts_with('>')) order = std::endian::big;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const char kind = code.empty() ? '?' : code[0];
  if (kind == 'O') {
    return refused_type(
        "pickled Python objects, which are not read. Save numbers after astype('float32'), "
        "and labels after astype(str)");
  }
  if (kind == 'c') return refused_type("complex numbers. Save their abs(), or their two parts as columns");
  const std::size_t size = code.empty() ? 0 : parse_number<std::size_t>(code.substr(1)).value_or(0);
  switch (size > 0 && size <= max_text_length ? kind : '?') {
    case 'b':
      return {boolean, size, order};
    case 'u':
      return {unsigned_integer, size, order};
    case 'i':
      return {signed_integer, size, order};
    case 'f':
      return {real, size, order};
    case 'S':
      return {bytes, size, order};
    case 'U':
      return {utf32, 4 * size, order};
    default:
      return refused_type(
          fmt::format("values of NumPy type '{:.20}', which are neither numbers nor short text. "
                      "Save them after astype('float32')",
                      code));
  }
}

bool starts_as_npy(InputStream& stream) {
  return stream.peek(magic.size()) == magic;
}

ArrayHeader read_npy_header(InputStream& stream) {
  if (!magic.starts_with(stream.peek(magic.size()))) {
    throw InputError(fmt::format(
        "{} is not a .npy file, whatever its name says. Save it with numpy.save, or correct its extension.",
        stream.name()));
  }
  const int version = static_cast<unsigned char>(stream.read(magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) {
    throw InputError(fmt::format("{} is in version {} of the .npy format. Save it in version 1, 2 or 3.",
                                 stream.name(), version));
  }
  std::size_t size = 0;
  for (int byte = 0; byte < (version == 1 ? 2 : 4); ++byte) {
    size |= std::size_t{static_cast<unsigned char>(stream.read(1)[0])} << 8 * byte;
  }
  if (size > max_header_size) refuse_header(stream);

  const std::string header = stream.read(size);
  const auto type = parse_type(value_of(header, "descr"));
  const auto shape = parse_shape(value_of(header, "shape"));
  // A structured type's field names could pass for keys, so it is refused for what it is, whatever follows.
  if (type && type->kind == ElementType::Kind::unsupported)
    return {*type, shape.value_or(std::vector<std::size_t>{})};
  const std::string_view fortran_order = value_of(header, "fortran_order");
  if (!type || !shape || !(fortran_order.starts_with("True") || fortran_order.starts_with("False"))) {
    refuse_header(stream);
  }
  return {*type, *shape, fortran_order.starts_with("True")};
}

bool is_npy(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().string());
  return name.ends_with(".npy") || name.ends_with(".npy.gz");
}

Dataset read_npy(const Source& source) {
  InputStream stream(source.path);
  return read_array(stream, read_npy_header(stream), source.name, source.label_column, source.path);
}

std::string npy_header(std::string_view type, const std::vector<std::size_t>& shape) {
  // Padded so that the values start at byte 128, aligned for mapping. The longest shape fits.
  constexpr char header_size = 128 - magic.size() - 4;
  const std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                         std::endian::native == std::endian::little ? '<' : '>', type,
                                         fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // Version 1.0, and the size in two bytes.
  return fmt::format("{}{}{:<{}}\n", magic, std::string{1, 0, header_size, 0}, header, header_size - 1);
}

}  // namespace cda
