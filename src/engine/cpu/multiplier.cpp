#include "engine/cpu/multiplier.h"

#include <array>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>

#include "engine/cpu/thin_kernels.h"

namespace cda::cpu {
namespace {

using dnnl::memory;

memory::desc layout_of(const View& m) {
  const auto dims = [](std::size_t first, std::size_t second) {
    return memory::dims{static_cast<memory::dim>(first), static_cast<memory::dim>(second)};
  };
  return {dims(m.rows, m.cols), m.is_bf16 ? memory::data_type::bf16 : memory::data_type::f32,
          dims(m.row_step, m.col_step)};
}

bool multiplied_thinly(const View& a, const View& b, Panel& out, std::size_t first_row, Write write) {
  constexpr std::size_t shortest_dot = 128;  // Below it, summing across lanes costs too much.
  if (a.rows > thin) return false;
  if (b.col_step == 1 && a.cols <= 2 * thin) {
    thin_kernels().combine_rows(a, b, write == Write::add, out.row(first_row), out.stride());
    return true;
  }
  if (a.col_step != 1 || b.row_step != 1 || a.cols < shortest_dot || write == Write::add) return false;
  thin_kernels().dot_rows(a, transposed(b), out.row(first_row), out.stride());
  return true;
}

}  // namespace

struct Product {
  Product(const View& a, const View& b, const View& out, Write write, const dnnl::engine& engine) {
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    if (write == Write::add) {
      dnnl::post_ops sum;
      sum.append_sum();
      attributes.set_post_ops(sum);
    }
#if DNNL_VERSION_MAJOR >= 3
    const dnnl::matmul::primitive_desc plan(engine, layout_of(a), layout_of(b), layout_of(out), attributes);
#else
    const dnnl::matmul::primitive_desc plan({layout_of(a), layout_of(b), layout_of(out)}, attributes, engine);
#endif
    primitive = dnnl::matmul(plan);
    scratch_bytes = plan.scratchpad_desc().get_size();
    for (const auto& [role, layout] : {std::pair(DNNL_ARG_SRC, plan.src_desc()),
                                       {DNNL_ARG_WEIGHTS, plan.weights_desc()},
                                       {DNNL_ARG_DST, plan.dst_desc()},
                                       {DNNL_ARG_SCRATCHPAD, plan.scratchpad_desc()}}) {
      arguments.push_back({role, handles.emplace_back(layout, engine, nullptr).get()});
    }
  }

  dnnl::matmul primitive;
  std::size_t scratch_bytes;
  std::vector<memory> handles;
  std::vector<dnnl_exec_arg_t> arguments;
};

bool has_bf16_products() {
  constexpr auto needed = dnnl_cpu_isa_avx512_core_bf16;
  return (dnnl_get_effective_cpu_isa() & needed) == needed;
}

struct Multiplier::Cache {
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
  std::map<std::array<std::size_t, 10>, Product> products;
  Panel scratch{1, 1};  // Shared by the products, so that it stays in the processor's cache.

  float* scratch_for(std::size_t floats) {
    if (scratch.cols() < floats) scratch = Panel(1, floats);
    return scratch.row(0);
  }
};

Multiplier::Multiplier() : cache_(std::make_unique<Cache>()) {}
Multiplier::Multiplier(Multiplier&&) noexcept = default;
Multiplier::~Multiplier() = default;

void Multiplier::multiply(const View& a, const View& b, Panel& out, std::size_t first_row, Write write) {
  if (multiplied_thinly(a, b, out, first_row, write)) return;
  multiply(a, b, out.row(first_row), out.stride(), write);
}

void Multiplier::multiply(const View& a, const View& b, float* out, std::size_t stride, Write write) {
  const View result(out, a.rows, b.cols, stride);
  const std::array<std::size_t, 10> shape{a.rows,     a.cols,     b.cols, a.row_step, a.col_step,
                                          b.row_step, b.col_step, stride, a.is_bf16,  write == Write::add};
  Product& product = cache_->products.try_emplace(shape, a, b, result, write, cache_->engine).first->second;
  const std::array<const void*, 4> data{a.data, b.data, result.data,
                                        cache_->scratch_for(product.scratch_bytes / sizeof(float) + 1)};
  for (std::size_t i = 0; i < data.size(); ++i)
    product.handles[i].set_data_handle(const_cast<void*>(data[i]));
  // The C call takes the arguments as they lie, where the C++ one would build a map of them.
  dnnl::error::wrap_c_api(dnnl_primitive_execute(product.primitive.get(), cache_->stream.get(),
                                                 static_cast<int>(data.size()), product.arguments.data()),
                          "a matrix product failed");
}

}  // namespace cda::cpu
