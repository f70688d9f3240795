// Data frames come in through Arrow's C stream interface, which pandas, polars and pyarrow all offer.

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>

#include "cda/error.h"
#include "core/text.h"
#include "data/table/arrow_abi.h"
#include "data/table/series.h"

namespace cda {
namespace {

constexpr std::int64_t dictionary_is_ordered = 1;

template <class T>
struct Released : T {
  Released() : T{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

/// A column's part of one batch.
struct Chunk {
  const ArrowArray& array;
  std::int64_t first;  ///< In its buffers.
  std::int64_t size;

  template <class T>
  T item(std::int64_t buffer, std::int64_t i) const {
    T value;
    std::memcpy(&value, static_cast<const char*>(array.buffers[buffer]) + (first + i) * sizeof(T), sizeof(T));
    return value;
  }
  bool bit(std::int64_t buffer, std::int64_t i) const {
    return (static_cast<const std::uint8_t*>(array.buffers[buffer])[(first + i) / 8] >> (first + i) % 8 &
            1) != 0;
  }
  bool is_null(std::int64_t i) const {
    return array.n_buffers == 0 || (array.buffers[0] != nullptr && !bit(0, i));
  }
  std::string_view bytes(std::int64_t buffer, std::int64_t start, std::int64_t end) const {
    return {static_cast<const char*>(array.buffers[buffer]) + start, static_cast<std::size_t>(end - start)};
  }
};

/// long double holds every int64.
using ReadNumber = std::function<long double(const Chunk&, std::int64_t)>;
using ReadWord = std::string_view (*)(const Chunk&, std::int64_t);

template <class T>
ReadNumber numbers_of(long double unit = 1) {
  return [unit](const Chunk& chunk, std::int64_t i) {
    return static_cast<long double>(chunk.item<T>(1, i)) / unit;
  };
}

/// Dates and times as days since 1970 in UTC, which is how Arrow counts in any zone. Durations as seconds.
ReadNumber time_reader(std::string_view format) {
  const long double in_a_second = std::pow(1000.0L, std::string_view("smun").find(format[2]));
  if (format == "tdD") return numbers_of<std::int32_t>();
  if (format == "tts" || format == "ttm") return numbers_of<std::int32_t>(86'400 * in_a_second);
  if (format[1] == 'D') return numbers_of<std::int64_t>(in_a_second);
  return format[1] == 'i' ? nullptr : numbers_of<std::int64_t>(86'400 * in_a_second);
}

/// "d:precision,scale", perhaps with a width other than 128 bits.
ReadNumber decimal_reader(std::string_view format) {
  format.remove_prefix(format.find(',') + 1);
  const std::size_t comma = std::min(format.find(','), format.size());
  const long double unit = std::pow(10.0L, parse_number<int>(format.substr(0, comma)).value_or(0));
  const std::string_view width = format.substr(comma);
  if (width == ",32") return numbers_of<std::int32_t>(unit);
  if (width == ",64") return numbers_of<std::int64_t>(unit);
  return width == ",256" ? nullptr : numbers_of<__int128>(unit);
}

/// Null for a format that holds no numbers.
ReadNumber number_reader(std::string_view format) {
  switch (format[0]) {
    case 'n':
      return [](const Chunk&, std::int64_t) { return NAN; };
    case 'b':
      return [](const Chunk& chunk, std::int64_t i) { return chunk.bit(1, i) ? 1 : 0; };
    case 'c':
      return numbers_of<std::int8_t>();
    case 'C':
      return numbers_of<std::uint8_t>();
    case 's':
      return numbers_of<std::int16_t>();
    case 'S':
      return numbers_of<std::uint16_t>();
    case 'i':
      return numbers_of<std::int32_t>();
    case 'I':
      return numbers_of<std::uint32_t>();
    case 'l':
      return numbers_of<std::int64_t>();
    case 'L':
      return numbers_of<std::uint64_t>();
    case 'e':
      return [](const Chunk& chunk, std::int64_t i) {
        return static_cast<float>(std::bit_cast<Eigen::half>(chunk.item<std::uint16_t>(1, i)));
      };
    case 'f':
      return numbers_of<float>();
    case 'g':
      return numbers_of<double>();
    case 'd':
      return decimal_reader(format);
    case 't':
      return time_reader(format);
    default:
      return nullptr;
  }
}

template <class Offset>
std::string_view word_between_offsets(const Chunk& chunk, std::int64_t i) {
  return chunk.bytes(2, chunk.item<Offset>(1, i), chunk.item<Offset>(1, i + 1));
}

/// A view holds a short word itself, and else says where in which further buffer it lies.
std::string_view word_in_view(const Chunk& chunk, std::int64_t i) {
  const auto [size, prefix, buffer, start] = chunk.item<std::array<std::int32_t, 4>>(1, i);
  const std::int64_t inside = 16 * (chunk.first + i) + 4;
  return size <= 12 ? chunk.bytes(1, inside, inside + size) : chunk.bytes(2 + buffer, start, start + size);
}

ReadWord word_reader(std::string_view format) {
  if (format == "u") return word_between_offsets<std::int32_t>;
  if (format == "U") return word_between_offsets<std::int64_t>;
  return format == "vu" ? word_in_view : nullptr;
}

void read_numbers(const ReadNumber& read, std::span<const Chunk> chunks, Series& series) {
  std::vector<long double> values;
  long double least = INFINITY;
  long double greatest = -INFINITY;
  for (const Chunk& chunk : chunks) {
    for (std::int64_t i = 0; i < chunk.size; ++i) {
      const long double value = values.emplace_back(chunk.is_null(i) ? NAN : read(chunk, i));
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  constexpr long double exact = 0x1p53L;
  const bool are_long = std::abs(least) > exact && std::abs(least) <= 0x1p64L && greatest - least < exact;
  if (are_long) series.base = static_cast<double>(least);
  for (const long double value : values) series.numbers.push_back(static_cast<double>(value - series.base));
}

Series read_plain(const ArrowSchema& field, std::span<const Chunk> chunks, const std::string& name) {
  const std::string_view format = field.format;
  Series series;
  series.name = name;
  if (const ReadWord read = word_reader(format)) {
    for (const Chunk& chunk : chunks) {
      for (std::int64_t i = 0; i < chunk.size; ++i)
        series.codes.push_back(chunk.is_null(i) ? 0 : series.code_of(read(chunk, i)));
    }
    return series;
  }
  const ReadNumber read = number_reader(format);
  if (!read) {
    throw InputError(fmt::format(
        "the column {} holds lists, bytes or the like. Give numbers, text or dates, or leave it out.",
        excerpt(name)));
  }
  if (format == "b") series.type = ColumnType::boolean;
  if (format[0] == 't' && format[1] != 'D') series.type = ColumnType::date;
  read_numbers(read, chunks, series);
  return series;
}

/// Each batch may have a dictionary of its own.
Series read_categories(const ArrowSchema& field, std::span<const Chunk> chunks, const std::string& name) {
  Series series;
  series.name = name;
  series.type = ColumnType::category;
  series.is_ordered = (field.flags & dictionary_is_ordered) != 0;
  const ReadNumber index_at = number_reader(field.format);
  for (const Chunk& chunk : chunks) {
    const ArrowArray& values = *chunk.array.dictionary;
    const Chunk whole{values, values.offset, values.length};
    const Series dictionary = read_plain(*field.dictionary, {&whole, 1}, name);
    std::vector<std::uint32_t> codes;
    for (std::size_t k = 0; k < dictionary.size(); ++k) codes.push_back(series.code_of(dictionary.text(k)));
    for (std::int64_t i = 0; i < chunk.size; ++i)
      series.codes.push_back(chunk.is_null(i) ? 0 : codes.at(static_cast<std::size_t>(index_at(chunk, i))));
  }
  return series;
}

}  // namespace

Table Table::from_arrow(ArrowArrayStream& stream, const TableOptions& options, const std::string& name) {
  const auto check = [&](int code) {
    if (code == 0) return;
    const char* reason = stream.get_last_error(&stream);
    throw InputError(
        fmt::format("cannot read {}: {}", name, reason != nullptr ? reason : std::strerror(code)));
  };
  Released<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema));
  if (std::string_view(schema.format) != "+s")
    throw InputError(fmt::format("{} is a single column. Give a table of them.", name));
  std::deque<Released<ArrowArray>> batches;
  do {
    check(stream.get_next(&stream, &batches.emplace_back()));
  } while (batches.back().release != nullptr);
  batches.pop_back();

  std::vector<Series> columns;
  for (std::int64_t j = 0; j < schema.n_children; ++j) {
    std::vector<Chunk> chunks;
    for (const ArrowArray& batch : batches)
      chunks.push_back({*batch.children[j], batch.offset + batch.children[j]->offset, batch.length});
    const ArrowSchema& field = *schema.children[j];
    const auto read = field.dictionary != nullptr ? read_categories : read_plain;
    columns.push_back(read(field, chunks, field.name != nullptr ? field.name : ""));
  }
  return Table(contents_of(std::move(columns), options, name));
}

}  // namespace cda
