#pragma once

// Builds each format byte by byte, from its specification and with none of the library's code.

#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "cda/data.h"
#include "cda/files.h"
#include "support/support.h"

namespace cda::test {

inline std::string little(std::uint64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
  return bytes;
}

inline std::string big(std::uint64_t value, int size) {
  const std::string bytes = little(value, size);
  return {bytes.rbegin(), bytes.rend()};
}

inline std::string float32s(const std::vector<float>& values) {
  std::string bytes;
  for (const float value : values) bytes += little(std::bit_cast<std::uint32_t>(value), 4);
  return bytes;
}

inline std::string idx_file(char type, const std::vector<std::uint32_t>& shape, const std::string& values) {
  std::string bytes{0, 0, type, static_cast<char>(shape.size())};
  for (const std::uint32_t extent : shape) bytes += big(extent, 4);
  return bytes + values;
}

inline std::string npy_with_header(const std::string& header, const std::string& values, char version = 1) {
  return "\x93NUMPY" + std::string{version, 0} + little(header.size(), version == 1 ? 2 : 4) + header +
         values;
}

inline std::string npy_file(const std::string& type, const std::string& shape, const std::string& values,
                            const std::string& fortran_order = "False") {
  return npy_with_header(
      "{'descr': '" + type + "', 'fortran_order': " + fortran_order + ", 'shape': (" + shape + "), }  \n",
      values);
}

inline std::uint32_t crc32(const std::string& bytes) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
  }
  return ~crc;
}

/// A deflate stream of one literal block, so at most 65535 bytes.
inline std::string deflated(const std::string& bytes) {
  return '\1' + little(bytes.size(), 2) + little(~bytes.size(), 2) + bytes;
}

inline std::string gzipped(const std::string& bytes) {
  return "\x1F\x8B\x08" + std::string(7, '\0') + deflated(bytes) + little(crc32(bytes), 4) +
         little(bytes.size(), 4);
}

inline std::string npz_file(const std::vector<std::pair<std::string, std::string>>& arrays,
                            bool deflate = false) {
  constexpr int utf8_names = 1 << 11;
  std::string members;
  std::string directory;
  for (const auto& [array, bytes] : arrays) {
    const std::string name = array + ".npy";
    const std::string stored = deflate ? deflated(bytes) : bytes;
    const std::string common = little(20, 2) + little(utf8_names, 2) + little(deflate ? 8 : 0, 2) +
                               little(0, 4) + little(crc32(bytes), 4) + little(stored.size(), 4) +
                               little(bytes.size(), 4) + little(name.size(), 2) + little(0, 2);
    directory += "PK\1\2" + little(20, 2) + common + std::string(10, '\0') + little(members.size(), 4) + name;
    members += "PK\3\4" + common + name + stored;
  }
  return members + directory + "PK\5\6" + little(0, 4) + little(arrays.size(), 2) + little(arrays.size(), 2) +
         little(directory.size(), 4) + little(members.size(), 4) + little(0, 2);
}

using Floats = std::vector<float>;
using Texts = std::vector<std::string>;

inline Floats values_in(const Dataset& dataset) {
  const Matrix matrix = dataset.rows.to_matrix();
  return {matrix.values().begin(), matrix.values().end()};
}

/// A missing label is the empty text.
inline Texts labels_in(const Dataset& dataset) {
  Texts texts;
  for (const int code : dataset.labels.value().codes) {
    texts.push_back(code == Labels::missing ? "" : dataset.labels->classes.at(code));
  }
  return texts;
}

class DataFiles : public testing::Test {
 protected:
  std::string save(const std::string& name, const std::string& bytes) const {
    create_directories((folder / name).parent_path());
    write_file(folder / name, bytes);
    return folder / name;
  }

  Dataset read(const std::string& name, const std::string& bytes, const ReadOptions& options = {}) const {
    return read_dataset(save(name, bytes), options);
  }

  Folder folder;
};

/// Expects `statement` to throw an InputError with all further arguments in its message.
#define EXPECT_REFUSED(statement, ...) \
  EXPECT_THAT(std::function<void()>([&] { statement; }), ThrowsWith(__VA_ARGS__))

}  // namespace cda::test
