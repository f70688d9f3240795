// The two ways to spread a kernel of gpu/kernels.h over threads. In both, a warp reads neighbouring cells of
// a row.

#include "core/chunks.h"
#include "launch.h"

namespace cda::gpu {
namespace {

constexpr unsigned cells_in_a_block = 256;
constexpr unsigned columns_in_a_block = 32;
constexpr unsigned lanes = 16;  // Threads that share a column.

template <class K>
__global__ void __launch_bounds__(cells_in_a_block) by_cells(K kernel, std::size_t rows, std::size_t cols) {
  const std::size_t index = std::size_t{blockIdx.x} * cells_in_a_block + threadIdx.x;
  if (index < rows * cols) kernel.cell(index / cols, index % cols);
}

// The sums have a fixed order, so that a run repeats bit for bit.
template <class K>
__global__ void __launch_bounds__(columns_in_a_block* lanes)
    by_columns(K kernel, std::size_t rows, std::size_t cols) {
  __shared__ Sums parts[lanes][columns_in_a_block];
  const std::size_t j = std::size_t{blockIdx.x} * columns_in_a_block + threadIdx.x;
  Sums sums{0, 0};
  const auto add = [&](Sums term) { sums = {sums.first + term.first, sums.second + term.second}; };
  for (std::size_t i = threadIdx.y; j < cols && i < rows; i += lanes) add(kernel.term(i, j));
  parts[threadIdx.y][threadIdx.x] = sums;
  __syncthreads();
  if (j >= cols || threadIdx.y > 0) return;
  for (unsigned lane = 1; lane < lanes; ++lane) add(parts[lane][threadIdx.x]);
  kernel.finish(j, sums);
}

template <class K>
void spread(cudaStream_t stream, const K& kernel, std::size_t rows, std::size_t cols) {
  if constexpr (WorksByColumns<K>) {
    by_columns<<<divide_up(cols, columns_in_a_block), dim3(columns_in_a_block, lanes), 0, stream>>>(
        kernel, rows, cols);
  } else {
    by_cells<<<divide_up(rows * cols, cells_in_a_block), cells_in_a_block, 0, stream>>>(kernel, rows, cols);
  }
}

}  // namespace

cudaError_t launch_on(cudaStream_t stream, const Kernel& kernel, std::size_t rows, std::size_t cols) {
  std::visit([&](const auto& one) { spread(stream, one, rows, cols); }, kernel);
  return cudaGetLastError();
}

}  // namespace cda::gpu
