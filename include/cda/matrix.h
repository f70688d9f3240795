#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace cda {
namespace detail {

/// Asks for huge pages under memory that is not yet touched, which is then quicker to fill and to walk down.
void prefer_huge_pages(void* start, std::size_t bytes);

}  // namespace detail

/// A dense row-major matrix that owns its values.
template <class T>
class BasicMatrix {
 public:
  BasicMatrix() = default;
  BasicMatrix(std::size_t rows, std::size_t cols, T fill = {}) : rows_(rows), cols_(cols) {
    values_.reserve(rows * cols);
    detail::prefer_huge_pages(values_.data(), rows * cols * sizeof(T));
    values_.resize(rows * cols, fill);
  }

  template <class Other>
  explicit BasicMatrix(const BasicMatrix<Other>& other)
      : rows_(other.rows()), cols_(other.cols()), values_(other.values().begin(), other.values().end()) {}

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  bool empty() const { return values_.empty(); }

  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }
  std::span<T> row(std::size_t i) { return values().subspan(i * cols_, cols_); }
  std::span<const T> row(std::size_t i) const { return values().subspan(i * cols_, cols_); }
  T& operator()(std::size_t i, std::size_t j) { return values_[i * cols_ + j]; }
  const T& operator()(std::size_t i, std::size_t j) const { return values_[i * cols_ + j]; }

  bool operator==(const BasicMatrix&) const = default;

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::vector<T> values_;
};

using Matrix = BasicMatrix<float>;

}  // namespace cda
