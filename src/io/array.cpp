#include "io/array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "cda/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/streamed.h"

namespace cda {
namespace {

void require_supported(const InputStream& stream, const ArrayHeader& header) {
  if (header.type.kind != ElementType::Kind::unsupported) return;
  throw InputError(fmt::format("{} holds {}.", stream.name(), header.type.refusal));
}

/// The number of elements, once it is plain that the stream can hold them.
std::size_t checked_count(const InputStream& stream, const ArrayHeader& header) {
  if (std::count(header.shape.begin(), header.shape.end(), 0) > 0) {
    throw InputError(fmt::format("{} holds no values: its shape is {}. Give at least one row and one column.",
                                 stream.name(), header.shape_text()));
  }
  std::size_t bytes = header.type.size;
  for (const std::size_t extent : header.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      throw InputError(
          fmt::format("{} is damaged: no file holds the {} values that its header promises. "
                      "Copy or download it again.",
                      stream.name(), header.shape_text()));
    }
  }
  stream.require(bytes);
  return bytes / header.type.size;
}

std::size_t find_label_column(const InputStream& stream, const ArrayHeader& header,
                              const std::string& wanted) {
  if (header.shape.size() != 2 || header.shape[1] < 2) {
    throw InputError(
        fmt::format("--label takes one of a table's columns and leaves the rest, but {} is {}. Use --labels "
                    "FILE instead.",
                    stream.name(), header.shape_text()));
  }
  const std::size_t columns = header.shape[1];
  const std::size_t position =
      lower_case(wanted) == "last" ? columns : parse_number<std::size_t>(wanted).value_or(0);
  if (position < 1 || position > columns) {
    throw InputError(fmt::format(
        "{} has no column '{}': its columns have no names. Give --label a position from 1 to {}, or 'last'.",
        stream.name(), wanted, columns));
  }
  return position - 1;
}

/// The place in a row of the `stored`-th column of a Fortran-ordered array: its digits, reversed.
std::size_t place_in_row(std::size_t stored, std::span<const std::size_t> item_shape) {
  std::size_t place = 0;
  for (const std::size_t extent : item_shape) {
    place = place * extent + stored % extent;
    stored /= extent;
  }
  return place;
}

Dataset read_into_memory(InputStream& stream, ArrayHeader header, const std::string& name,
                         std::optional<std::size_t> label) {
  const std::size_t rows = header.shape[0];
  const std::size_t stored_width = checked_count(stream, header) / rows;
  if (label) --header.shape[1];
  const std::size_t size = header.type.size;
  const std::size_t row_size = (stored_width - (label ? 1 : 0)) * size;
  const auto owner = allocate_values<std::uint8_t>(rows * row_size, stream.name());
  const std::span bytes(reinterpret_cast<char*>(owner.get()), rows * row_size);
  std::vector<std::string> labels;

  if (header.fortran_order) {
    for (std::size_t stored = 0, kept = 0; stored < stored_width; ++stored) {
      if (stored == label) {
        read_texts(stream, header.type, rows, labels);
        continue;
      }
      const std::string column = stream.read(rows * size);
      const std::size_t place = size * place_in_row(kept++, std::span(header.shape).subspan(1));
      for (std::size_t i = 0; i < rows; ++i) column.copy(&bytes[i * row_size + place], size, i * size);
    }
  } else if (label) {
    for (std::size_t i = 0; i < rows; ++i) {
      const std::span row = bytes.subspan(i * row_size, row_size);
      stream.read(row.first(*label * size));
      read_texts(stream, header.type, 1, labels);
      stream.read(row.subspan(*label * size));
    }
  } else {
    stream.read(bytes);
  }
  stream.require_end();

  Dataset dataset{view_array(bytes, owner, header, name)};
  if (label) dataset.labels = Labels::from_text(labels);
  return dataset;
}

bool suits_streaming(const InputStream& stream, const ArrayHeader& header,
                     const std::filesystem::path& file) {
  const std::uint64_t bytes = checked_count(stream, header) * header.type.size;
  std::error_code no_plain_file;
  return bytes >= least_streamed_bytes && !header.fortran_order &&
         std::filesystem::file_size(file, no_plain_file) == stream.position() + bytes;
}

Dataset read_streamed(InputStream& stream, const ArrayHeader& header, const std::string& name,
                      std::optional<std::size_t> label, const std::filesystem::path& file) {
  Dataset dataset{stream_array(file, stream.position(), header, label, name)};
  if (!label) return dataset;
  std::vector<std::string> labels;
  std::vector<char> others(dataset.rows.width() * header.type.size);
  for (std::size_t i = 0; i < dataset.rows.count(); ++i) {
    stream.read(std::span(others).first(*label * header.type.size));
    read_texts(stream, header.type, 1, labels);
    stream.read(std::span(others).subspan(*label * header.type.size));
  }
  dataset.labels = Labels::from_text(labels);
  return dataset;
}

/// At most one dimension is longer than 1, as in a column or a row.
bool is_vector(const std::vector<std::size_t>& shape) {
  return std::count_if(shape.begin(), shape.end(), [](std::size_t extent) { return extent != 1; }) <= 1;
}

}  // namespace

bool ArrayHeader::fits_labels(std::size_t rows) const {
  std::size_t count = 1;
  for (const std::size_t extent : shape) count *= extent;
  return type.kind != ElementType::Kind::unsupported && is_vector(shape) && count == rows;
}

std::string ArrayHeader::shape_text() const {
  return shape.empty() ? "one value" : fmt::format("{}", fmt::join(shape, " x "));
}

Dataset read_array(InputStream& stream, const ArrayHeader& header, const std::string& name,
                   const std::string& label_column, const std::filesystem::path& file) {
  require_supported(stream, header);
  if (header.type.is_text()) {
    throw InputError(
        fmt::format("{} holds text, not numbers. Convert it with astype('float32') or, if it holds labels, "
                    "give it to --labels.",
                    stream.name()));
  }
  if (header.shape.size() < 2) {
    throw InputError(fmt::format(
        "{} has fewer than two dimensions ({}), so it has no rows and columns. If it holds labels, give it "
        "to "
        "--labels; else save it after reshape(-1, 1) for one column, or reshape(1, -1) for one row.",
        stream.name(), header.shape_text()));
  }
  std::optional<std::size_t> label;
  if (!label_column.empty()) label = find_label_column(stream, header, label_column);
  if (suits_streaming(stream, header, file)) return read_streamed(stream, header, name, label, file);
  return read_into_memory(stream, header, name, label);
}

Labels read_label_array(InputStream& stream, const ArrayHeader& header, const Rows& rows) {
  require_supported(stream, header);
  if (!is_vector(header.shape)) {
    throw InputError(fmt::format(
        "{} is {}, but labels are one value for each row. If they are one-hot, save their argmax(axis=1).",
        stream.name(), header.shape_text()));
  }
  const std::size_t count = checked_count(stream, header);
  if (count != rows.count()) {
    throw InputError(fmt::format("{} has {} labels, but {} has {} rows. Give one label for each row.",
                                 stream.name(), count, rows.name(), rows.count()));
  }
  std::vector<std::string> texts;
  read_texts(stream, header.type, count, texts);
  stream.require_end();
  return Labels::from_text(texts);
}

template <class T>
std::shared_ptr<T[]> allocate_values(std::uint64_t count, const std::string& name) {
  require_memory(static_cast<double>(count) * sizeof(T), name, "Use fewer rows.");
  return std::shared_ptr<T[]>(new T[count]);
}

template std::shared_ptr<float[]> allocate_values(std::uint64_t, const std::string&);
template std::shared_ptr<std::uint8_t[]> allocate_values(std::uint64_t, const std::string&);

}  // namespace cda
