#include "train/checkpointer.h"

#include <fmt/format.h>

#include "base/checksum.h"
#include "cda/error.h"
#include "cda/files.h"
#include "model/option_table.h"

namespace cda {

Checkpointer::Checkpointer(Checkpointing checkpointing, const Rows& rows)
    : checkpointing_(std::move(checkpointing)), rows_(rows) {
  if (enabled()) require_writable(checkpointing_.path);
}

std::optional<Snapshot> Checkpointer::load(const Config& config) {
  if (!checkpointing_.resume || !std::filesystem::exists(checkpointing_.path)) return std::nullopt;
  const std::string name = fmt::format("the checkpoint '{}'", checkpointing_.path.string());
  Snapshot snapshot = deserialize_snapshot(read_file(checkpointing_.path), name);
  const auto refusal = [&](std::string_view difference) {
    return InputError(
        fmt::format("{} was made with {}. Repeat that run's command, or start afresh without resuming.", name,
                    difference));
  };
  if (snapshot.data_checksum != data_checksum()) throw refusal("other data");
  std::vector<std::string_view> changed;
  for_each_option(
      [&](const char* option, const char* /*help*/, const auto& then, const auto& now) {
        if (then != now) changed.emplace_back(option);
      },
      snapshot.model.layers.back().config, config);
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
  if (!data_checksum_) {
    Checksum sum;
    sum.add(fmt::format("{} {} {}", rows_.count(), rows_.width(), rows_.holds_bytes()));
    std::vector<float> row(rows_.width());
    for (std::size_t i = 0; i < rows_.count(); ++i) {
      rows_.read(i, row);
      sum.add(row);
    }
    data_checksum_ = sum.value();
  }
  return *data_checksum_;
}

}  // namespace cda
