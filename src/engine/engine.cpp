#include "engine/engine.h"

#include <dlfcn.h>

#include <algorithm>
#include <optional>

#include "cda/engine.h"
#include "cda/error.h"
#include "core/message.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/cpu/multiplier.h"
#include "engine/cuda/cuda_engine.h"
#include "engine/cuda/open.h"
#include "engine/reference/reference_engine.h"
#include "engine/team/team_engine.h"
#include "model/option_table.h"

namespace cda {
namespace {

/// Multiply-adds in one product of a step. Below this, launching the step would take as long as the CPU does.
constexpr std::size_t least_work_for_a_gpu = 10'000'000;

std::optional<std::string> find_gpu_fault() {
  // Loading cuBLAS takes 200 MB, which most machines can be spared.
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) return "no NVIDIA driver is installed.";
  try {
    if (check_engine({.device = Device::cuda}).passed()) return std::nullopt;
    return "the GPU failed its self-check, which 'cda check --device cuda' shows.";
  } catch (const Error& error) {
    return error.what();
  }
}

std::optional<std::string> reason_for_cpu(const EngineSetup& setup) {
  if (setup.has_sparse_inputs && setup.network.fields.empty())
    return "only the CPU engine skips the zeros of counts.";
  if (setup.batch_size * setup.network.tensors[0].size() < least_work_for_a_gpu)
    return "the network is too small to gain from a GPU.";
  static const std::optional<std::string> fault = find_gpu_fault();  // It is a fact of the machine.
  return fault;
}

}  // namespace

std::vector<Precision> precisions_of(const Context& context) {
  using enum Precision;
  if (context.device == Device::cuda && gpu::open_gpu()->has_short_formats()) return {float32, tf32, bf16};
  const bool is_cpu = context.device == Device::cpu || context.device == Device::automatic;
  if (is_cpu && cpu::has_bf16_products()) return {float32, bf16};
  return {float32};
}

void require_engine(Precision precision, const Context& context) {
  if (context.device == Device::reference) return;
  if (std::ranges::count(precisions_of(context), precision) > 0 || precision == Precision::automatic) return;
  const bool is_gpu = context.device == Device::cuda;
  throw InputError(message(is_gpu ? "this GPU" : "this processor", " has no ", name_of(precision),
                           " products. Use the precision float32 or auto",
                           is_gpu ? "." : ", or the device cuda."));
}

std::unique_ptr<Engine> make_engine(const EngineSetup& setup, const EngineState& state,
                                    const Context& context) {
  require_engine(setup.precision, context);
  if (context.device == Device::reference) return make_reference_engine(setup, state);
  if (context.device == Device::cuda) return make_cuda_engine(gpu::open_gpu(), setup, state);
  return make_cpu_engine(setup, state);
}

std::unique_ptr<Engine> make_training_engine(const EngineSetup& setup, const EngineState& state,
                                             bool says_where, const Context& context) {
  if (context.team != nullptr) return make_team_engine(setup, state, context);
  if (context.device != Device::automatic) return make_engine(setup, state, context);
  std::optional<std::string> reason = reason_for_cpu(setup);
  std::unique_ptr<Engine> engine;
  try {
    if (!reason) engine = make_engine(setup, state, {.device = Device::cuda});
  } catch (const Error& error) {
    reason = error.what();  // The GPU lacks the memory, the precision or a kernel.
  }
  if (says_where)
    context.note(reason ? "training on the CPU: " + *reason
                        : "training on the GPU, which passed its self-check");
  return engine ? std::move(engine) : make_engine(setup, state, {.device = Device::cpu});
}

}  // namespace cda
