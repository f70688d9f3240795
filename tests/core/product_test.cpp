#include "core/product.h"

#include "core/threads.h"
#include "engine/comparison.h"
#include "support/support.h"

namespace cda {
namespace {

Matrix product_by_definition(const Matrix& a, const Matrix& b, Matrix sums) {
  for (std::size_t i = 0; i < a.rows(); ++i) {
    float* out = sums.row(i).data();
    for (std::size_t k = 0; k < a.cols(); ++k) {
      const float left = a(i, k);
      const float* right = b.row(k).data();
      for (std::size_t j = 0, cols = b.cols(); j < cols; ++j) out[j] += left * right[j];
    }
  }
  return sums;
}

TEST(Product, HoldsInEveryLayout) {
  for (const auto& [rows, depth, cols] :
       {std::array{51U, 127U, 67U}, {1U, 17U, 30U}, {5U, 1U, 32U}, {5U, 7U, 1U}}) {
    const Matrix a = test::uniform_matrix(rows, depth, 1, -1, 1);
    const Matrix b = test::uniform_matrix(depth, cols, 2, -1, 1);
    const Matrix start = test::uniform_matrix(rows, cols, 3);
    const Matrix expected = product_by_definition(a, b, start);
    const Matrix a_by_column = copy_of(transposed(a));
    const Matrix b_by_column = copy_of(transposed(b));
    for (const View& left : {View(a), transposed(a_by_column)}) {
      for (const View& right : {View(b), transposed(b_by_column)}) {
        Matrix sums = start;
        multiply(left, right, sums.data(), 1);
        EXPECT_LT(relative_difference(sums.values(), expected.values()), 1e-5) << rows;
      }
    }
    Matrix by_rows = start;
    multiply_rows(a, transposed(b_by_column), by_rows.data());
    EXPECT_LT(relative_difference(by_rows.values(), multiply(a, b).values()), 1e-5);
  }
}

}  // namespace
}  // namespace cda
