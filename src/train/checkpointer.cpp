#include "train/checkpointer.h"

#include <fmt/format.h>

#include "base/checksum.h"
#include "cda/error.h"
#include "cda/files.h"
#include "model/option_table.h"

namespace cda {

namespace {

void add(Checksum& sum, const Rows& rows) {
  sum.add(fmt::format("{} {} {}", rows.count(), rows.width(), rows.holds_bytes()));
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    sum.add(row);
  }
}

void add(Checksum& sum, const Dataset& data, const std::optional<Rows>& targets) {
  add(sum, data.rows);
  if (data.labels) sum.add(data.labels->codes);
  sum.add(data.groups);
  if (targets) add(sum, *targets);
}

}  // namespace

std::uint32_t checksum_of_data(const TrainingJob& job) {
  Checksum sum;
  add(sum, job.data, job.targets);
  if (job.validation) add(sum, *job.validation, job.validation_targets);
  if (job.start) sum.add(serialize(*job.start));
  return sum.value();
}

Checkpointer::Checkpointer(Checkpointing checkpointing, const TrainingJob& job)
    : checkpointing_(std::move(checkpointing)), job_(job) {
  if (!enabled()) return;
  require_writable(checkpointing_.path);
  if (!checkpointing_.resume && std::filesystem::is_regular_file(checkpointing_.path)) {
    throw InputError(fmt::format(
        "'{}' holds an unfinished run. Add --resume to go on from it, or delete it to start afresh.",
        checkpointing_.path.string()));
  }
}

std::optional<Snapshot> Checkpointer::load(const std::vector<Config>& configs) {
  if (!checkpointing_.resume || !std::filesystem::exists(checkpointing_.path)) return std::nullopt;
  const std::string name = fmt::format("the checkpoint '{}'", checkpointing_.path.string());
  Snapshot snapshot = deserialize_snapshot(read_file(checkpointing_.path), name);
  const auto refusal = [&](std::string_view difference) {
    return InputError(fmt::format(
        "{} was made with {}. Repeat that run's command, or delete it to start afresh.", name, difference));
  };
  if (snapshot.data_checksum != data_checksum()) throw refusal("other data");
  std::vector<Layer>& layers = snapshot.model.layers;
  if (layers.size() > configs.size()) throw refusal("more layers");
  std::vector<std::string_view> changed;
  for (std::size_t k = 0; k < layers.size(); ++k) {
    layers[k].config.examples = configs[k].examples;  // It has no part in the weights.
    for_each_option(
        [&](const char* option, const char* /*help*/, const auto& then, const auto& now) {
          if (then != now) changed.emplace_back(option);
        },
        layers[k].config, configs[k]);
  }
  if (!changed.empty()) throw refusal(fmt::format("other options ({})", fmt::join(changed, ", ")));
  return snapshot;
}

bool Checkpointer::due() const {
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - last_saved_;
  return enabled() && waited.count() >= checkpointing_.every_seconds;
}

void Checkpointer::save(Snapshot& snapshot) {
  snapshot.data_checksum = data_checksum();
  write_file(checkpointing_.path, serialize(snapshot));
  last_saved_ = std::chrono::steady_clock::now();
}

std::uint32_t Checkpointer::data_checksum() {
  if (!data_checksum_) data_checksum_ = checksum_of_data(job_);
  return *data_checksum_;
}

}  // namespace cda
