#include "io/idx.h"

#include <fmt/format.h>

#include <optional>

#include "cda/error.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

/// A file starts with two zeros, the code of its type and its rank.
constexpr std::size_t magic_size = 4;

std::optional<ElementType> type_of(std::string_view magic) {
  using enum ElementType::Kind;
  if (magic.size() < magic_size || magic[0] != 0 || magic[1] != 0) return std::nullopt;
  switch (magic[2]) {
    case 0x08:
      return ElementType{unsigned_integer, 1, std::endian::big};
    case 0x09:
      return ElementType{signed_integer, 1, std::endian::big};
    case 0x0B:
      return ElementType{signed_integer, 2, std::endian::big};
    case 0x0C:
      return ElementType{signed_integer, 4, std::endian::big};
    case 0x0D:
      return ElementType{real, 4, std::endian::big};
    case 0x0E:
      return ElementType{real, 8, std::endian::big};
    default:
      return std::nullopt;
  }
}

/// Letter case aside, and whether or not either file is gzipped.
std::optional<fs::path> labels_beside(const fs::path& images) {
  std::string wanted = plain_name(images);
  const std::size_t word = wanted.rfind("images");
  if (word == std::string::npos) return std::nullopt;
  wanted.replace(word, 6, "labels");
  if (const std::size_t rank = wanted.find("idx", word);
      rank != std::string::npos && rank + 3 < wanted.size()) {
    wanted[rank + 3] = '1';
  }
  return find_beside(images, wanted);
}

}  // namespace

bool starts_as_idx(InputStream& stream) {
  return type_of(stream.peek(magic_size)).has_value();
}

ArrayHeader read_idx_header(InputStream& stream) {
  const std::string magic = stream.read(magic_size);
  const auto type = type_of(magic);
  if (!type)
    throw InputError(fmt::format("{} is not an IDX file. Copy or download it again.", stream.name()));
  ArrayHeader header{*type, std::vector<std::size_t>(static_cast<unsigned char>(magic[3]))};
  for (std::size_t& extent : header.shape) {
    for (const unsigned char byte : stream.read(4)) extent = extent << 8 | byte;
  }
  return header;
}

bool is_idx(const fs::path& path) {
  if (!fs::is_regular_file(path)) return false;
  InputStream stream(path);
  return starts_as_idx(stream);
}

Dataset read_idx(const Source& source) {
  InputStream stream(source.path);
  Dataset dataset = read_array(stream, read_idx_header(stream), source.name, source.label_column);
  if (const auto path = source.wants_own_labels ? labels_beside(source.path) : std::nullopt) {
    InputStream labels(*path);
    dataset.labels = read_label_array(labels, read_idx_header(labels), dataset.rows);
  }
  return dataset;
}

}  // namespace cda
