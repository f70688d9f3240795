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

// In this suite, it runs again for each instruction set.
TEST(CpuEngine, LongProductsHoldInEveryLayoutAndAtEveryEdge) {
  for (const auto& [rows, depth, cols] :
       {std::array{51U, 1027U, 67U}, {341U, 17U, 1030U}, {50U, 1024U, 32U}}) {
    const Matrix a = test::uniform_matrix(rows, depth, 1, -1, 1);
    const Matrix b = test::uniform_matrix(depth, cols, 2, -1, 1);
    const Matrix start = test::uniform_matrix(rows, cols, 3);
    const Matrix expected = product_by_definition(a, b, start);
    const Matrix a_by_column = transposed_copy(a);
    const Matrix b_by_column = transposed_copy(b);
    for (const Factor& left : {Factor(a), transposed(a_by_column)}) {
      for (const Factor& right : {Factor(b), transposed(b_by_column)}) {
        Matrix sums = start;
        multiply(left, right, sums.data(), 1);
        EXPECT_LT(relative_difference(sums.values(), expected.values()), 1e-5) << rows;
      }
    }
    const auto product_on = [&](int threads) {
      const ThreadLimit limit(threads);
      Matrix replaced(a.rows(), b.cols(), NAN);
      multiply(a, b, replaced.data());
      return replaced;
    };
    EXPECT_TRUE(product_on(1) == product_on(3));
  }
}

}  // namespace
}  // namespace cda
