// The leader's side of a team.

#include "engine/team/team_engine.h"

#include "cda/engine.h"
#include "cda/error.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/team/orders.h"

namespace cda {
namespace {

void tell_all(Team& team, Message order) {
  const std::string bytes = sealed(std::move(order));
  for (std::size_t rank = 1; rank < team.size(); ++rank) team.send(rank, bytes);
}

/// The other ranks hold one engine, that of the latest TeamEngine.
class TeamEngine final : public Engine {
 public:
  TeamEngine(const Network& network, EngineState state, Team& team)
      : team_(team), sends_all_rows_(network.noise.kind == Corruption::swap) {
    tell_all(team, start_order(network, state));
    own_ = make_cpu_engine(network, std::move(state), &team);
  }

  std::string name() const override { return own_->name(); }
  std::string instruction_set() const override { return own_->instruction_set(); }

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    if (!dealt_ || !dealt_->inputs.is_copy_of(examples.inputs) ||
        !dealt_->targets.is_copy_of(examples.targets))
      deal(examples);
    tell_all(team_, run_order(objective, steps));
    own_->run(examples, objective, steps, losses);
  }

  EngineState state() const override { return own_->state(); }
  void encode(std::span<const float> inputs, Use use, std::span<float> hidden) const override {
    own_->encode(inputs, use, hidden);
  }
  void decode(std::span<const float> hidden, std::span<float> outputs) const override {
    own_->decode(hidden, outputs);
  }

 private:
  /// Row i belongs to rank i mod N. Swap noise takes values from any row, so with it every rank needs all.
  void deal(const Examples& examples) {
    const std::size_t count = examples.inputs.count();
    const std::size_t spacing = sends_all_rows_ || count < team_.size() ? 1 : team_.size();
    for (std::size_t rank = 1; rank < team_.size(); ++rank) {
      std::vector<std::size_t> own;
      for (std::size_t row = rank % spacing; row < count; row += spacing) own.push_back(row);
      Message order{{"spacing", spacing}};
      order["rows"] = packed(examples.inputs.select(own));
      if (!examples.targets.is_copy_of(examples.inputs))
        order["targets"] = packed(examples.targets.select(own));
      team_.send(rank, sealed(std::move(order)));
    }
    dealt_ = examples;
  }

  Team& team_;
  bool sends_all_rows_;
  std::unique_ptr<Engine> own_;
  std::optional<Examples> dealt_;
};

}  // namespace

std::unique_ptr<Engine> make_team_engine(const Network& network, EngineState state, const Context& context) {
  if (context.device != Device::automatic && context.device != Device::cpu)
    throw InputError("several ranks train on their CPUs alone. Use the device cpu or auto, or one process.");
  return std::make_unique<TeamEngine>(network, with_moments(network.optimizer, std::move(state)),
                                      *context.team);
}

void dismiss(Team& team) {
  tell_all(team, {{"stop", true}});
  team.leave();
}

}  // namespace cda
