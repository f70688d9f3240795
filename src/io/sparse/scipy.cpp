#include "io/sparse/scipy.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cda/error.h"
#include "core/memory.h"
#include "data/sparse.h"
#include "io/npy.h"
#include "io/source.h"

namespace cda {
namespace {

[[noreturn]] void refuse_damage(const std::string& name) {
  throw InputError(
      fmt::format("{} is damaged: the sparse matrix's parts don't fit together. Save it again with "
                  "scipy.sparse.save_npz.",
                  name));
}

/// Reads in pieces, so that a header's false promise costs no memory.
template <class T>
std::vector<T> read_vector(InputStream stream) {
  using enum ElementType::Kind;
  const ArrayHeader header = read_npy_header(stream);
  const ElementType& type = header.type;
  if (type.kind == unsupported) throw InputError(fmt::format("{} holds {}.", stream.name(), type.refusal));
  const bool is_whole = type.kind == signed_integer || type.kind == unsigned_integer;
  if (header.shape.size() != 1 || !(std::is_integral_v<T> ? is_whole : type.is_number())) {
    refuse_damage(stream.name());
  }
  // A vector is copied when it grows.
  require_memory(2.0 * sizeof(T) * static_cast<double>(header.shape[0]), stream.name(), "Use fewer rows.");
  std::vector<T> values;
  while (values.size() < header.shape[0]) {
    const std::size_t count = std::min<std::size_t>(header.shape[0] - values.size(), 1 << 20);
    values.resize(values.size() + count);
    read_numbers(stream, type, count, &values[values.size() - count]);
  }
  stream.require_end();
  return values;
}

std::string read_format(InputStream stream) {
  const ArrayHeader header = read_npy_header(stream);
  if (!header.type.is_text()) refuse_damage(stream.name());
  std::vector<std::string> texts;
  read_texts(stream, header.type, 1, texts);
  return texts[0];
}

std::vector<std::int32_t> read_indices(InputStream stream, std::size_t end, const std::string& name) {
  const auto indices = read_vector<std::int64_t>(std::move(stream));
  if (!std::ranges::all_of(indices, [=](std::int64_t i) { return i >= 0 && std::cmp_less(i, end); })) {
    refuse_damage(name);
  }
  return {indices.begin(), indices.end()};
}

/// The row of each entry, from where each row's entries start.
std::vector<std::int32_t> rows_of(const std::vector<std::int64_t>& starts, const SparseEntries& entries,
                                  const std::string& name) {
  if (starts.size() != entries.height + 1 || starts[0] != 0 || !std::ranges::is_sorted(starts) ||
      std::cmp_not_equal(starts.back(), entries.values.size())) {
    refuse_damage(name);
  }
  std::vector<std::int32_t> rows;
  rows.reserve(entries.values.size());
  for (std::size_t i = 0; i < entries.height; ++i) rows.resize(starts[i + 1], static_cast<std::int32_t>(i));
  return rows;
}

}  // namespace

Rows read_scipy_matrix(const std::function<InputStream(const std::string&)>& open, const std::string& name) {
  const std::string format = read_format(open("format"));
  const auto shape = read_vector<std::int64_t>(open("shape"));
  if ((format != "csr" && format != "csc" && format != "coo") || shape.size() != 2) {
    throw InputError(
        fmt::format("{} holds a sparse {} array of {} dimension(s). Save one of two, after its tocsr().",
                    name, shown(format), shape.size()));
  }
  SparseEntries entries{static_cast<std::size_t>(shape[0]), static_cast<std::size_t>(shape[1])};
  require_sparse_size(entries.height, entries.width, name);
  entries.values = read_vector<float>(open("data"));
  if (format == "csc") entries.transpose();
  entries.rows = format == "coo" ? read_indices(open("row"), entries.height, name)
                                 : rows_of(read_vector<std::int64_t>(open("indptr")), entries, name);
  entries.columns = read_indices(open(format == "coo" ? "col" : "indices"), entries.width, name);
  if (format == "csc") entries.transpose();
  if (entries.rows.size() != entries.values.size() || entries.columns.size() != entries.values.size()) {
    refuse_damage(name);
  }
  return entries.to_rows(name);
}

}  // namespace cda
