// A team's leader sends the other ranks one order at a time:
//   start: make an engine.   rows: keep these rows.   run: take steps.   stop: leave.

#include "engine/team/team_engine.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cda/error.h"
#include "cda/team.h"
#include "core/threads.h"
#include "data/computed.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/team/message.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tensor, offset, rows, cols, is_bias, is_by_unit, rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Segment, count, activation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, type, width, skip, weights, bias, is_transposed, segments, dropout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, first, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Output, likelihood, first, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, inputs, fields, layers, tensors, outputs, positions, revealed_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Noise, kind, seed, pepper, salt, max_level)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EngineSetup, network, noise, optimizer, momentum, weight_decay, average,
                                   precision, batch_size, has_sparse_inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Group, first, count, level, stream, learns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, number, rate, age, block_age)

namespace {

void tell_all(Team& team, Message order) {
  const std::string bytes = sealed(std::move(order));
  for (std::size_t rank = 1; rank < team.size(); ++rank) team.send(rank, bytes);
}

/// The leader's side. For each member, the other ranks hold the engine of its latest TeamEngine.
class TeamEngine final : public Engine {
 public:
  TeamEngine(const EngineSetup& setup, const EngineState& state, Team& team)
      : team_(team), member_(setup.member), sends_all_rows_(setup.noise.kind == Corruption::swap) {
    Message order{{"member", member_}, {"start", setup}};
    const auto add = [&](const Parameters& values) {
      order["state"].push_back(
          as_binary({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)}));
    };
    for_each_buffer(add, state);
    tell_all(team, std::move(order));
    own_ = make_cpu_engine(setup, state, &team);
  }

  std::string name() const override { return own_->name(); }
  std::string instruction_set() const override { return own_->instruction_set(); }
  void store(EngineState& state) const override { own_->store(state); }
  void forward(std::span<const float> inputs, std::span<float> outputs) const override {
    own_->forward(inputs, outputs);
  }

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    if (!dealt_ || !dealt_->inputs.is_copy_of(examples.inputs) ||
        !dealt_->targets.is_copy_of(examples.targets))
      deal(examples);
    Message order{{"member", member_}, {"objective", objective}};
    for (const Step& step : steps) order["run"].emplace_back(step)["rows"] = step.rows;
    tell_all(team_, std::move(order));
    own_->run(examples, objective, steps, losses);
  }

 private:
  /// Row i belongs to rank i mod N. Swap noise takes values from any row, so with it every rank needs all.
  void deal(const Examples& examples) {
    const std::size_t count = examples.inputs.count();
    const std::size_t spacing = sends_all_rows_ || count < team_.size() ? 1 : team_.size();
    for (std::size_t rank = 1; rank < team_.size(); ++rank) {
      std::vector<std::size_t> own;
      for (std::size_t row = rank % spacing; row < count; row += spacing) own.push_back(row);
      Message order{{"member", member_}, {"spacing", spacing}};
      order["rows"] = packed(examples.inputs.select(own));
      if (!examples.targets.is_copy_of(examples.inputs))
        order["targets"] = packed(examples.targets.select(own));
      team_.send(rank, sealed(std::move(order)));
    }
    dealt_ = examples;
  }

  Team& team_;
  std::size_t member_;
  bool sends_all_rows_;
  std::unique_ptr<Engine> own_;
  std::optional<Examples> dealt_;
};

/// The other ranks' side, for one member.
struct Follower {
  void start(const Message& order, Team& team) {
    *this = {};
    EngineState state;
    auto sent = order.at("state").begin();
    const auto take = [&](Parameters& values) {
      const std::string_view bytes = bytes_in(*sent++);
      values.resize(bytes.size() / sizeof(float));
      std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
    };
    for_each_buffer(take, state);
    engine = make_cpu_engine(order["start"], state, &team);
  }

  /// It gets every `spacing`th row of the data, and reads them under the indices that they have there.
  void keep_rows(Message order) {
    const auto shard = [&, spacing = order.at("spacing").get<std::size_t>()](const char* name) {
      const Rows own = unpack_rows(std::move(order[name]));
      return Rows(computed_source(
          {spacing * own.count(), own.width()},
          [own, spacing](std::size_t row, std::span<float> out) { own.read(row / spacing, out); }));
    };
    const Rows inputs = shard("rows");
    examples = {inputs, order.contains("targets") ? shard("targets") : inputs};
  }

  void run(const Message& order) const {
    std::vector<Step> steps = order.at("run");
    std::vector<std::vector<std::size_t>> rows(steps.size());
    for (std::size_t n = 0; n < steps.size(); ++n) steps[n].rows = order["run"][n].at("rows").get_to(rows[n]);
    std::vector<double> losses(steps.size());
    engine->run(examples.value(), order.at("objective"), steps, losses);
  }

  std::unique_ptr<Engine> engine;
  std::optional<Examples> examples;
};

}  // namespace

std::unique_ptr<Engine> make_team_engine(const EngineSetup& setup, const EngineState& state,
                                         const Context& context) {
  if (context.device != Device::automatic && context.device != Device::cpu)
    throw InputError("several ranks train on their CPUs alone. Use the device cpu or auto, or one process.");
  return std::make_unique<TeamEngine>(setup, state, *context.team);
}

void serve(Team& team, const Context& context) {
  const ThreadLimit limit(context.threads);
  std::map<std::size_t, Follower> members;
  for (Message order = opened(team.receive()); !order.contains("stop"); order = opened(team.receive())) {
    Follower& member = members[order.at("member")];
    if (order.contains("start")) {
      member.start(order, team);
    } else if (order.contains("rows")) {
      member.keep_rows(std::move(order));
    } else {
      member.run(order);
    }
  }
  team.leave();
}

void dismiss(Team& team) {
  tell_all(team, {{"stop", true}});
  team.leave();
}

}  // namespace cda
