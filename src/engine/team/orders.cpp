#include "engine/team/orders.h"

#include <cstring>

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Noise, kind, seed, pepper, salt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, first, has_value, classes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, noise, activation, loss, learns_biases, optimizer, momentum,
                                   precision, batch_size, classifies, dropout, fields, has_sparse_inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Group, first, count, level, stream, learns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, number, rate, age, visible_age, encoder_share)

Message start_order(const Network& network, const EngineState& state) {
  Message order{{"start", network}};
  for (const Parameters* tensors : {&state.parameters, &state.first_moment, &state.second_moment}) {
    for_each_tensor(
        [&](const char* name, const Matrix& tensor) {
          const std::string_view bytes(reinterpret_cast<const char*>(tensor.data()),
                                       tensor.values().size_bytes());
          order[name].push_back({tensor.rows(), tensor.cols(), as_binary(bytes)});
        },
        *tensors);
  }
  return order;
}

std::pair<Network, EngineState> read_start(const Message& order) {
  EngineState state;
  std::size_t index = 0;
  for (Parameters* tensors : {&state.parameters, &state.first_moment, &state.second_moment}) {
    for_each_tensor(
        [&](const char* name, Matrix& tensor) {
          const Message& sent = order.at(name).at(index);
          tensor = Matrix(sent.at(0).get<std::size_t>(), sent.at(1).get<std::size_t>());
          if (!tensor.empty())
            std::memcpy(tensor.data(), bytes_in(sent.at(2)).data(), tensor.values().size_bytes());
        },
        *tensors);
    ++index;
  }
  return {order.at("start").get<Network>(), std::move(state)};
}

Message run_order(const Objective& objective, std::span<const Step> steps) {
  Message order;
  for (const Group& group : objective.groups) {
    Message& sent = order["groups"].emplace_back(group);
    if (group.activation) sent["activation"] = *group.activation;
  }
  for (const Step& step : steps) order["run"].emplace_back(step)["rows"] = step.rows;
  return order;
}

RunOrder read_run(const Message& order) {
  RunOrder run;
  for (const Message& sent : order.at("groups")) {
    Group& group = run.objective.groups.emplace_back(sent.get<Group>());
    if (sent.contains("activation")) group.activation = sent["activation"].get<Activation>();
  }
  for (const Message& sent : order.at("run")) {
    run.steps.emplace_back(sent.get<Step>()).rows =
        run.rows.emplace_back(sent.at("rows").get<std::vector<std::size_t>>());
  }
  return run;
}

}  // namespace cda
