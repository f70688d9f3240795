#pragma once

#include <bit>
#include <cstddef>
#include <string>
#include <vector>

#include "cda/streamed.h"
#include "data/input_stream.h"

namespace cda {

/// How a file stores one element of an array.
struct ElementType {
  enum class Kind { boolean, unsigned_integer, signed_integer, real, bytes, utf32, unsupported };

  Kind kind = Kind::unsupported;
  std::size_t size = 1;  ///< In bytes.
  std::endian order = std::endian::native;
  std::string refusal;  ///< For an unsupported type: what it is, and what to do.

  bool is_text() const { return kind == Kind::bytes || kind == Kind::utf32; }
  bool is_number() const { return kind != Kind::unsupported && !is_text(); }
  bool is_byte() const { return kind == Kind::unsigned_integer && size == 1; }
};

/// Reads `count` numbers into `out[0]`, `out[stride]` and so on. `T` is float, uint8_t for bytes, or
/// int64_t for whole numbers.
template <class T>
void read_numbers(InputStream& stream, const ElementType& type, std::size_t count, T* out,
                  std::size_t stride = 1);

/// Fills `out` with the numbers from the `first`-th on. It allocates nothing.
void read_numbers(const ReadBytes& bytes, const ElementType& type, std::uint64_t first, std::span<float> out);

/// Appends `count` elements as text. Numbers lose no digit, 3.0 is "3", and NaN is the empty text.
void read_texts(InputStream& stream, const ElementType& type, std::size_t count,
                std::vector<std::string>& out);

}  // namespace cda
