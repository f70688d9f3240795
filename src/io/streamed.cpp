#include "io/streamed.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <system_error>

#include "cda/context.h"
#include "cda/error.h"
#include "data/range_scanner.h"
#include "io/npy.h"
#include "io/open_file.h"

namespace cda {

namespace {

Element element_of(const ElementType& type) {
  if (type.kind == ElementType::Kind::real) return type.size > 4 ? Element::float64 : Element::float32;
  if (type.size <= 2) return Element::float32;
  return type.kind == ElementType::Kind::unsigned_integer && type.size == 8 ? Element::uint64
                                                                            : Element::int64;
}

/// An array in its own type, which is converted as it is read.
class TypedSource final : public RowSource {
 public:
  TypedSource(ReadBytes bytes, bool is_streamed, ArrayInFile layout, std::size_t count,
              const std::string& name)
      : array(std::move(layout)), bytes_(std::move(bytes)) {
    facts_ = {.count = count,
              .width = array.stored_width - (array.skipped_column < array.stored_width ? 1 : 0),
              .holds_bytes = array.type.is_byte(),
              .is_streamed = is_streamed,
              .element = element_of(array.type)};
    RangeScanner scanner(facts_.width, name);
    std::vector<float> row(facts_.width);
    for (std::size_t i = 0; i < facts_.count; ++i) {
      read_as(i, std::span(row));
      scanner.add(row);
      Interruptible::advance(array.stored_width * array.type.size);
    }
    facts_.range = scanner.range();
  }

  void read(std::size_t row, std::span<float> out) const override { read_as(row, out); }
  void read_exactly(std::size_t row, std::span<long double> out) const override { read_as(row, out); }

  ArrayInFile array;  ///< Without a path, unless the bytes are a named file's.

 private:
  template <class T>
  void read_as(std::size_t row, std::span<T> out) const {
    const std::uint64_t first = row * array.stored_width;
    read_numbers(bytes_, array.type, first, out.first(array.skipped_column));
    read_numbers(bytes_, array.type, first + array.skipped_column + 1, out.subspan(array.skipped_column));
  }

  ReadBytes bytes_;
};

Rows rows_of(ReadBytes bytes, bool is_streamed, const ArrayHeader& header, const std::string& name,
             std::optional<std::size_t> skipped_column = {}, ArrayInFile array = {}) {
  array.type = header.type;
  array.stored_width =
      std::reduce(header.shape.begin() + 1, header.shape.end(), std::size_t{1}, std::multiplies());
  array.skipped_column = skipped_column.value_or(array.stored_width);
  return Rows(std::make_shared<TypedSource>(std::move(bytes), is_streamed, array, header.shape[0], name),
              name, ImageShape::of(std::span(header.shape).subspan(1)));
}

std::string stamp_of(const std::filesystem::path& path) {
  std::error_code absent;
  return fmt::format("{} {}", std::filesystem::file_size(path, absent),
                     std::filesystem::last_write_time(path, absent).time_since_epoch().count());
}

ArrayHeader header_of(std::string_view type, const std::vector<std::size_t>& shape, const std::string& name) {
  ArrayHeader header{parse_numpy_type(type), shape};
  if (header.type.is_number() && shape.size() >= 2) return header;
  throw InputError(fmt::format("{} is {} of type '{}'. Give numbers in two or more dimensions.", name,
                               header.shape_text(), type));
}

ReadBytes bytes_of(const std::shared_ptr<const OpenFile>& file, std::uint64_t start) {
  return [=](std::uint64_t offset, std::span<char> out) { file->read(start + offset, out); };
}

}  // namespace

Rows streamed_rows(ReadBytes read, std::string_view type, const std::vector<std::size_t>& shape,
                   const std::string& name) {
  return rows_of(std::move(read), true, header_of(type, shape, name), name);
}

Rows array_rows(std::span<const char> bytes, std::shared_ptr<const void> owner, std::string_view type,
                const std::vector<std::size_t>& shape, const std::string& name) {
  const ArrayHeader header = header_of(type, shape, name);
  if (std::reduce(shape.begin(), shape.end(), header.type.size, std::multiplies()) != bytes.size())
    throw InputError(
        fmt::format("{} has {} bytes, which are not {} values.", name, bytes.size(), header.shape_text()));
  return view_array(bytes, std::move(owner), header, name);
}

Rows view_array(std::span<const char> bytes, std::shared_ptr<const void> owner, const ArrayHeader& header,
                const std::string& name) {
  if (header.type.is_byte() && !bytes.empty()) {
    return Rows(std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()),
                bytes.size() / header.shape[0], std::move(owner), name,
                ImageShape::of(std::span(header.shape).subspan(1)));
  }
  const auto read = [bytes, kept = std::move(owner)](std::uint64_t offset, std::span<char> out) {
    std::ranges::copy(bytes.subspan(offset, out.size()), out.begin());
  };
  return rows_of(read, false, header, name);
}

Rows stream_array(const std::filesystem::path& path, std::uint64_t offset, const ArrayHeader& header,
                  std::optional<std::size_t> skipped_column, const std::string& name) {
  const auto file = std::make_shared<OpenFile>(open(path.c_str(), O_RDONLY | O_CLOEXEC), name);
  return rows_of(bytes_of(file, offset), true, header, name, skipped_column,
                 {std::filesystem::absolute(path), stamp_of(path), offset});
}

bool ArrayInFile::is_here() const {
  return stamp_of(path) == stamp && access(path.c_str(), R_OK) == 0;
}

Rows ArrayInFile::stream(std::vector<std::size_t> places) const {
  const std::size_t count = places.size();
  const auto read =
      [all = bytes_of(std::make_shared<OpenFile>(open(path.c_str(), O_RDONLY | O_CLOEXEC), path), offset),
       row_bytes = stored_width * type.size,
       rows = std::move(places)](std::uint64_t at, std::span<char> out) {
        all(rows[at / row_bytes] * row_bytes + at % row_bytes, out);
      };
  return Rows(std::make_shared<TypedSource>(
                  read, true, ArrayInFile{{}, {}, 0, type, stored_width, skipped_column}, count, path),
              path);
}

const ArrayInFile* file_behind(const RowSource& source) {
  const auto* typed = dynamic_cast<const TypedSource*>(&source);
  return typed == nullptr || typed->array.path.empty() ? nullptr : &typed->array;
}

TemporaryRows::TemporaryRows(std::size_t width) : file_(temporary_file()), width_(width) {}

void TemporaryRows::append(const Matrix& rows) {
  file_->append({reinterpret_cast<const char*>(rows.data()), rows.values().size_bytes()});
  count_ += rows.rows();
}

Rows TemporaryRows::rows(const std::string& name) const {
  return streamed_rows(bytes_of(file_, 0), "=f4", {count_, width_}, name);
}

}  // namespace cda
