#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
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
  BasicMatrix(std::size_t rows, std::size_t cols, T fill = {}) : BasicMatrix(unset(rows, cols)) {
    std::ranges::fill(values(), fill);
  }

  /// For a caller that writes every value. Its threads then share the cost of fresh pages.
  static BasicMatrix unset(std::size_t rows, std::size_t cols) {
    BasicMatrix matrix;
    matrix.rows_ = rows;
    matrix.cols_ = cols;
    matrix.values_ = std::make_unique_for_overwrite<T[]>(rows * cols);
    detail::prefer_huge_pages(matrix.data(), rows * cols * sizeof(T));
    return matrix;
  }

  template <class Other>
  explicit BasicMatrix(const BasicMatrix<Other>& other) : BasicMatrix(unset(other.rows(), other.cols())) {
    std::ranges::copy(other.values(), data());
  }
  BasicMatrix(const BasicMatrix& other) : BasicMatrix(unset(other.rows(), other.cols())) {
    std::ranges::copy(other.values(), data());
  }
  BasicMatrix(BasicMatrix&& other) noexcept { *this = std::move(other); }
  BasicMatrix& operator=(const BasicMatrix& other) { return *this = BasicMatrix(other); }
  BasicMatrix& operator=(BasicMatrix&& other) noexcept {
    rows_ = std::exchange(other.rows_, 0);
    cols_ = std::exchange(other.cols_, 0);
    values_ = std::move(other.values_);
    return *this;
  }
  ~BasicMatrix() = default;

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  bool empty() const { return values().empty(); }

  T* data() { return values_.get(); }
  const T* data() const { return values_.get(); }
  std::span<T> values() { return {data(), rows_ * cols_}; }
  std::span<const T> values() const { return {data(), rows_ * cols_}; }
  std::span<T> row(std::size_t i) { return values().subspan(i * cols_, cols_); }
  std::span<const T> row(std::size_t i) const { return values().subspan(i * cols_, cols_); }
  T& operator()(std::size_t i, std::size_t j) { return values_[i * cols_ + j]; }
  const T& operator()(std::size_t i, std::size_t j) const { return values_[i * cols_ + j]; }

  bool operator==(const BasicMatrix& other) const {
    return rows_ == other.rows_ && cols_ == other.cols_ && std::ranges::equal(values(), other.values());
  }

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::unique_ptr<T[]> values_;
};

using Matrix = BasicMatrix<float>;

}  // namespace cda
