#include "io/streamed.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <numeric>
#include <system_error>

#include "cda/context.h"
#include "cda/error.h"
#include "data/range_scanner.h"
#include "io/npy.h"

namespace cda {

class OpenFile {
 public:
  OpenFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
    if (descriptor_ < 0) fail("opening", "Check the path");
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  void read(std::uint64_t offset, std::span<char> out) const {
    for (std::size_t done = 0; done < out.size();) {
      const ssize_t count =
          pread(descriptor_, &out[done], out.size() - done, static_cast<off_t>(offset + done));
      if (count == 0) errno = ENODATA;
      if (count <= 0 && errno != EINTR) fail("reading", "Leave it unchanged while it is in use");
      done += std::max<ssize_t>(count, 0);
    }
  }

  void append(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) fail("writing", "Make room, or set TMPDIR to another folder");
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
  }

 private:
  [[noreturn]] void fail(std::string_view action, std::string_view advice) const {
    const std::string reason = std::generic_category().message(errno);
    throw IoError(fmt::format("{} {} failed: {}. {}.", action, name_, reason, advice));
  }

  int descriptor_;
  std::string name_;
};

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
  TypedSource(ReadBytes bytes, bool is_streamed, const ArrayHeader& header,
              std::optional<std::size_t> skipped_column, const std::string& name)
      : bytes_(std::move(bytes)),
        type_(header.type),
        stored_width_(
            std::reduce(header.shape.begin() + 1, header.shape.end(), std::size_t{1}, std::multiplies())),
        skipped_column_(skipped_column.value_or(stored_width_)) {
    facts_ = {.count = header.shape[0],
              .width = stored_width_ - (skipped_column ? 1 : 0),
              .holds_bytes = type_.is_byte(),
              .is_streamed = is_streamed,
              .element = element_of(type_)};
    RangeScanner scanner(facts_.width, name);
    std::vector<float> row(facts_.width);
    for (std::size_t i = 0; i < facts_.count; ++i) {
      read_as(i, std::span(row));
      scanner.add(row);
      Interruptible::advance(stored_width_ * type_.size);
    }
    facts_.range = scanner.range();
  }

  void read(std::size_t row, std::span<float> out) const override { read_as(row, out); }
  void read_exactly(std::size_t row, std::span<long double> out) const override { read_as(row, out); }

 private:
  template <class T>
  void read_as(std::size_t row, std::span<T> out) const {
    const std::uint64_t first = row * stored_width_;
    read_numbers(bytes_, type_, first, out.first(skipped_column_));
    read_numbers(bytes_, type_, first + skipped_column_ + 1, out.subspan(skipped_column_));
  }

  ReadBytes bytes_;
  ElementType type_;
  std::size_t stored_width_;
  std::size_t skipped_column_;
};

Rows rows_of(ReadBytes bytes, bool is_streamed, const ArrayHeader& header,
             std::optional<std::size_t> skipped_column, const std::string& name) {
  return Rows(std::make_shared<TypedSource>(std::move(bytes), is_streamed, header, skipped_column, name),
              name, ImageShape::of(std::span(header.shape).subspan(1)));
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
  return rows_of(std::move(read), true, header_of(type, shape, name), std::nullopt, name);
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
  return rows_of(read, false, header, std::nullopt, name);
}

Rows stream_array(const std::filesystem::path& path, std::uint64_t offset, const ArrayHeader& header,
                  std::optional<std::size_t> skipped_column, const std::string& name) {
  const auto file = std::make_shared<OpenFile>(open(path.c_str(), O_RDONLY | O_CLOEXEC), name);
  return rows_of(bytes_of(file, offset), true, header, skipped_column, name);
}

TemporaryRows::TemporaryRows(std::size_t width) : width_(width) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  std::string path = folder / "cda-XXXXXX";
  const int descriptor = error ? -1 : mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw IoError("cannot make a temporary file for the prepared rows. Set TMPDIR to a writable folder.");
  }
  unlink(path.c_str());
  file_ = std::make_shared<OpenFile>(descriptor, fmt::format("a temporary file in '{}'", folder.string()));
}

void TemporaryRows::append(const Matrix& rows) {
  file_->append({reinterpret_cast<const char*>(rows.data()), rows.values().size_bytes()});
  count_ += rows.rows();
}

Rows TemporaryRows::rows(const std::string& name) const {
  return streamed_rows(bytes_of(file_, 0), "=f4", {count_, width_}, name);
}

}  // namespace cda
