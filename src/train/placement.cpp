#include "train/placement.h"

#include <dlfcn.h>

#include <optional>
#include <string>

#include "cda/engine.h"
#include "cda/error.h"
#include "engine/team/team_engine.h"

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

std::optional<std::string> reason_for_cpu(const Network& network, const Parameters& parameters) {
  if (network.loss == Loss::multinomial) return "only the CPU engine skips the zeros of counts.";
  if (network.batch_size * parameters.encoder.values().size() < least_work_for_a_gpu)
    return "the network is too small to gain from a GPU.";
  static const std::optional<std::string> fault = find_gpu_fault();  // It is a fact of the machine.
  return fault;
}

}  // namespace

std::unique_ptr<Engine> make_training_engine(const Network& network, EngineState state, bool says_where,
                                             const Context& context) {
  if (context.team != nullptr) return make_team_engine(network, std::move(state), context);
  if (context.device != Device::automatic) return make_engine(network, std::move(state), context);
  std::optional<std::string> reason = reason_for_cpu(network, state.parameters);
  std::unique_ptr<Engine> engine;
  try {
    if (!reason) engine = make_engine(network, state, {.device = Device::cuda});
  } catch (const Error& error) {
    reason = error.what();  // The GPU lacks the memory or the precision.
  }
  if (says_where)
    context.note(reason ? "training on the CPU: " + *reason
                        : "training on the GPU, which passed its self-check");
  return engine ? std::move(engine) : make_engine(network, std::move(state), {.device = Device::cpu});
}

}  // namespace cda
