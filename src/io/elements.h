#pragma once

#include <bit>
#include <cstddef>
#include <string>
#include <vector>

#include "cda/streamed.h"
#include "io/input_stream.h"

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

/// Calls `use` with a number of the element's type.
template <class Use>
auto with_type_of(Element element, Use use) {
  if (element == Element::float64) return use(0.0);
  if (element == Element::int64) return use(std::int64_t{});
  return element == Element::uint64 ? use(std::uint64_t{}) : use(0.0F);
}

/// Reads `count` numbers. `T` is float, or int64_t for whole numbers.
template <class T>
void read_numbers(InputStream& stream, const ElementType& type, std::size_t count, T* out);

/// Fills `out` with the numbers from the `first`-th on, as float or long double. It allocates nothing.
template <class T>
void read_numbers(const ReadBytes& bytes, const ElementType& type, std::uint64_t first, std::span<T> out);

/// Appends `count` elements as text. Numbers lose no digit, 3.0 is "3", and NaN is the empty text.
void read_texts(InputStream& stream, const ElementType& type, std::size_t count,
                std::vector<std::string>& out);

}  // namespace cda
