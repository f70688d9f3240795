#include "reproduce/notebook.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "cda/files.h"
#include "reproduce/reproduce.h"
#include "search/trial_json.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, validation_error, test_error, curve, kept_epochs)

namespace {

constexpr int notebook_format = 1;

void require_absent(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return;
  throw InputError(fmt::format(
      "an experiment would write to '{}', which is not from one. Choose another folder.", file.string()));
}

/// A measurement goes by its options, and in 0.1.0 those kept ten examples.
std::string without_examples(std::string what) {
  constexpr std::string_view then = R"("examples":10)";
  while (what.find(then) != std::string::npos) what.replace(what.find(then), then.size(), R"("examples":0)");
  return what;
}

}  // namespace

Notebook::Notebook(const std::filesystem::path& folder, std::string setting, std::uint32_t data_checksum)
    : path_(folder / "measurements.json"), setting_(std::move(setting)), data_checksum_(data_checksum) {
  if (!std::filesystem::exists(path_)) {
    require_absent(models_folder());
    for (const Experiment& experiment : experiments()) require_absent(folder / (experiment.name + ".html"));
    return;
  }
  const auto refusal = [&](std::string_view reason) {
    return InputError(fmt::format("'{}' {}. Choose another folder.", path_.string(), reason));
  };
  constexpr std::string_view foreign = "is not a record of experiments by this version";
  try {
    const auto json = nlohmann::json::parse(read_file(path_));
    if (json.at("format") != notebook_format) throw refusal(foreign);
    if (json.at("setting") != setting_)
      throw refusal("is from another scale, preset or data: " + json.at("setting").get<std::string>());
    if (json.at("data") != data_checksum_) throw refusal("is from other data");
    for (const auto& item : json.at("measurements").items())
      item.value().get_to(measurements_[without_examples(item.key())]);
  } catch (const nlohmann::json::exception&) {
    throw refusal(foreign);
  }
}

const Measurement* Notebook::find(const std::string& what) const {
  const auto found = measurements_.find(what);
  return found == measurements_.end() ? nullptr : &found->second;
}

const Measurement& Notebook::add(const std::string& what, Measurement measurement) {
  return measurements_[what] = std::move(measurement);
}

void Notebook::save() const {
  const nlohmann::json json{{"format", notebook_format},
                            {"setting", setting_},
                            {"data", data_checksum_},
                            {"measurements", measurements_}};
  write_file(path_, json.dump(1));
}

}  // namespace cda
