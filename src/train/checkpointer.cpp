#include "train/checkpointer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/error.h"
#include "cda/files.h"
#include "core/checksum.h"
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

std::optional<Snapshot> Checkpointer::load() {
  if (!checkpointing_.resume || !std::filesystem::exists(checkpointing_.path)) return std::nullopt;
  Snapshot snapshot = deserialize_snapshot(read_file(checkpointing_.path), name());
  if (snapshot.data_checksum && snapshot.data_checksum != data_checksum(snapshot.model.schema))
    refuse("other data");
  return snapshot;
}

void Checkpointer::require_same_options(Snapshot& snapshot, const std::vector<Config>& configs) const {
  std::vector<Layer>& layers = snapshot.model.layers;
  if (layers.size() > configs.size()) refuse("more layers");
  std::vector<std::string_view> changed;
  for (std::size_t k = 0; k < layers.size(); ++k) {
    layers[k].config.examples = configs[k].examples;
    for_each_option(
        [&](const char* option, const char* /*help*/, const auto& then, const auto& now) {
          if (then != now) changed.emplace_back(option);
        },
        layers[k].config, configs[k]);
  }
  if (!changed.empty()) refuse(fmt::format("other options ({})", fmt::join(changed, ", ")));
}

bool Checkpointer::due() const {
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - last_saved_;
  return enabled() && waited.count() >= checkpointing_.every_seconds;
}

void Checkpointer::save(Snapshot& snapshot) {
  snapshot.data_checksum = data_checksum(snapshot.model.schema);
  write_file(checkpointing_.path, serialize(snapshot));
  last_saved_ = std::chrono::steady_clock::now();
}

std::string Checkpointer::name() const {
  return fmt::format("the checkpoint '{}'", checkpointing_.path.string());
}

void Checkpointer::refuse(std::string_view difference) const {
  throw InputError(fmt::format(
      "{} was made with {}. Repeat that run's command, or delete it to start afresh.", name(), difference));
}

// A table is read by the run's own columns, which a later release might not guess again.
std::uint32_t Checkpointer::data_checksum(const Schema& schema) {
  if (data_checksum_) return *data_checksum_;
  TrainingJob job = job_;
  try {
    if (!job.start && !job.targets) job.data.rows = job.data.rows.matched_to(schema.columns);
  } catch (const InputError&) {
    refuse("other data");
  }
  return *(data_checksum_ = checksum_of_data(job));
}

}  // namespace cda
