// A team's leader sends the other ranks one order at a time:
//   start: make an engine.   deal: take a share of the rows.   run: take steps.   stop: leave.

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
#include "engine/cpu/cpu_engine.h"
#include "engine/team/message.h"
#include "engine/team/shares.h"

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
      : team_(team), member_(setup.member) {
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
    Message order{{"member", member_}, {"objective", objective}};
    for (const Step& step : steps) order["run"].emplace_back(step)["rows"] = step.rows;
    tell_all(team_, std::move(order));
    own_->run(examples, objective, steps, losses);
  }

 private:
  Team& team_;
  std::size_t member_;
  std::unique_ptr<Engine> own_;
};

std::unique_ptr<Engine> follower_engine(const Message& order, Team& team) {
  EngineState state;
  auto sent = order.at("state").begin();
  const auto take = [&](Parameters& values) {
    const std::string_view bytes = bytes_in(*sent++);
    values.resize(bytes.size() / sizeof(float));
    std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  };
  for_each_buffer(take, state);
  return make_cpu_engine(order.at("start"), state, &team);
}

void follow(const Message& order, Engine& engine, const Examples& examples) {
  std::vector<Step> steps = order.at("run");
  std::vector<std::vector<std::size_t>> rows(steps.size());
  for (std::size_t n = 0; n < steps.size(); ++n) steps[n].rows = order["run"][n].at("rows").get_to(rows[n]);
  std::vector<double> losses(steps.size());
  engine.run(examples, order.at("objective"), steps, losses);
}

}  // namespace

std::unique_ptr<Engine> make_team_engine(const EngineSetup& setup, const EngineState& state,
                                         const Context& context) {
  if (context.device != Device::automatic && context.device != Device::cpu)
    throw InputError("several ranks train on their CPUs alone. Use the device cpu or auto, or one process.");
  return std::make_unique<TeamEngine>(setup, state, *context.team);
}

void serve(Team& team, const Context& context) {
  const ThreadLimit limit(context.threads);
  std::map<std::size_t, std::unique_ptr<Engine>> engines;
  std::optional<Examples> examples;
  for (Message order = opened(team.receive()); !order.contains("stop"); order = opened(team.receive())) {
    if (order.contains("deal")) {
      examples.reset();
      examples = Share::receive(order, team).examples();
    } else if (order.contains("start")) {
      engines[order.at("member")] = follower_engine(order, team);
    } else {
      follow(order, *engines.at(order.at("member")), examples.value());
    }
  }
  team.leave();
}

void dismiss(Team& team) {
  tell_all(team, {{"stop", true}});
  team.leave();
}

}  // namespace cda
