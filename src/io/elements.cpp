#include "io/elements.h"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "cda/error.h"
#include "core/text.h"

namespace cda {
namespace {

using Kind = ElementType::Kind;

enum class Boolean : std::uint8_t {};
enum class Float16 : std::uint16_t {};

template <class Stored>
Stored value_of(Stored stored) {
  return stored;
}

int value_of(Boolean stored) {
  return stored == Boolean{0} ? 0 : 1;
}

float value_of(Float16 stored) {
  return static_cast<float>(std::bit_cast<Eigen::half>(stored));
}

/// Reads on from an offset, as an InputStream does.
struct Cursor {
  const ReadBytes& bytes;
  std::uint64_t offset;

  void read(std::span<char> out) { bytes(std::exchange(offset, offset + out.size()), out); }
  static std::string name() { return "the array"; }
};

/// Calls `use` with each of the next `count` numbers. The buffer is small, so no array is held twice.
template <class Stored, class Stream, class Use>
void for_each_stored(Stream& stream, std::endian order, std::size_t count, Use& use) {
  std::array<char, 1 << 15> buffer;
  while (count > 0) {
    const std::size_t taken = std::min(count, buffer.size() / sizeof(Stored));
    const std::span bytes(buffer.data(), taken * sizeof(Stored));
    stream.read(bytes);
    for (std::size_t at = 0; at < bytes.size() && order != std::endian::native; at += sizeof(Stored)) {
      std::reverse(bytes.data() + at, bytes.data() + at + sizeof(Stored));
    }
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Stored)) {
      Stored stored;
      std::memcpy(&stored, &bytes[at], sizeof(Stored));
      use(value_of(stored));
    }
    count -= taken;
  }
}

template <class Stream, class Use>
void for_each_number(Stream& stream, const ElementType& type, std::size_t count, Use use) {
  const auto read_as = [&]<class Stored>(Kind kind, Stored /*example*/) {
    if (type.kind != kind || type.size != sizeof(Stored)) return false;
    for_each_stored<Stored>(stream, type.order, count, use);
    return true;
  };
  const auto read_as_one_of = [&](Kind kind, auto... examples) { return (read_as(kind, examples) || ...); };
  using namespace std;  // For the sized integer types.
  if (read_as_one_of(Kind::unsigned_integer, uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{}) ||
      read_as_one_of(Kind::signed_integer, int8_t{}, int16_t{}, int32_t{}, int64_t{}) ||
      read_as_one_of(Kind::real, Float16{}, 0.0F, 0.0, 0.0L) || read_as(Kind::boolean, Boolean{})) {
    return;
  }
  throw InputError(fmt::format("{} holds {}-byte numbers, which this machine lacks. Save them as float32.",
                               stream.name(), type.size));
}

template <class Number>
std::string text_of(Number number) {
  if constexpr (std::is_floating_point_v<Number>) {
    if (std::isnan(number)) return "";
    if (number == 0) return "0";  // Also for -0.
  }
  return fmt::to_string(number);
}

}  // namespace

template <class T>
void read_numbers(InputStream& stream, const ElementType& type, std::size_t count, T* out) {
  for_each_number(stream, type, count, [out](auto number) mutable { *out++ = static_cast<T>(number); });
}

template void read_numbers(InputStream&, const ElementType&, std::size_t, float*);
template void read_numbers(InputStream&, const ElementType&, std::size_t, std::int64_t*);

template <class T>
void read_numbers(const ReadBytes& bytes, const ElementType& type, std::uint64_t first, std::span<T> out) {
  if (std::is_same_v<T, float> && type.kind == Kind::real && type.size == sizeof(T) &&
      type.order == std::endian::native && !out.empty())
    return bytes(first * sizeof(T), {reinterpret_cast<char*>(out.data()), out.size_bytes()});
  Cursor cursor{bytes, first * type.size};
  for_each_number(cursor, type, out.size(),
                  [next = out.data()](auto number) mutable { *next++ = static_cast<T>(number); });
}

template void read_numbers(const ReadBytes&, const ElementType&, std::uint64_t, std::span<float>);
template void read_numbers(const ReadBytes&, const ElementType&, std::uint64_t, std::span<long double>);

void read_texts(InputStream& stream, const ElementType& type, std::size_t count,
                std::vector<std::string>& out) {
  if (type.is_number()) {
    for_each_number(stream, type, count, [&](auto number) { out.push_back(text_of(number)); });
    return;
  }
  const char* utf32 = type.order == std::endian::little ? "UTF-32LE" : "UTF-32BE";
  Transcoder decoder(type.kind == Kind::utf32 ? utf32 : "UTF-8");
  for (std::size_t i = 0; i < count; ++i) {
    const auto text = decoder.decode(stream.read(type.size));
    if (!text) {
      throw InputError(fmt::format("{} has text that is not valid Unicode at row {}. Save it as UTF-8.",
                                   stream.name(), i + 1));
    }
    out.emplace_back(trimmed(text->c_str()));  // Short texts are padded with zeros.
  }
}

}  // namespace cda
