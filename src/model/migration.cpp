#include "model/migration.h"

#include <algorithm>

namespace cda {
namespace {

/// Version 1 read every picture as bytes, and kept only their range.
float white_in_version_1(const TensorFile& file, const nlohmann::json& first_layer) {
  const std::string scale = first_layer.at("preparation").at("scale");
  if (scale != "plain") return scale == "bytes" ? 255 : 1;
  const auto highest = file.tensors.find("layers.0.outline.highest");
  const bool are_bytes = file.description.contains("image") &&
                         (highest == file.tensors.end() || std::ranges::max(highest->second.values()) <= 255);
  return are_bytes ? 255 : 0;
}

/// Version 1 had one preparation with optional steps.
void name_transforms(const TensorFile& file, const std::string& prefix, nlohmann::json& layer) {
  nlohmann::json& preparation = layer.at("preparation");
  nlohmann::json& names = layer["transforms"] = nlohmann::json::array();
  if (!preparation.at("codings").empty()) names.push_back("columns");
  if (preparation.at("typical_total") > 0) names.push_back("log-counts");
  if (file.tensors.contains(prefix + "mean")) names.push_back("standardize");
  if (file.tensors.contains(prefix + "gain")) names.push_back("whiten");
  if (preparation.at("contrast_gain") > 0) names.push_back("contrast");
  preparation["components"] = layer.at("config").at("components");
}

void from_version_1(TensorFile& file) {
  nlohmann::json& description = file.description;
  nlohmann::json& first = description.at("layers").at(0);
  const nlohmann::json& table = first.at("table");
  for (nlohmann::json& column : first.at("preparation").at("columns")) {
    column["ordered"] = false;
    column["gaps"] = table.is_null() ? nlohmann::json::array() : table.at("gaps");
  }
  if (!table.is_null()) first["table"]["is_array"] = false;
  first.emplace("first_index", nullptr);
  for (std::size_t k = 0; nlohmann::json & layer : description["layers"])
    name_transforms(file, "layers." + std::to_string(k++) + ".", layer);
  if (description.contains("detector")) description["detector"]["clusters"] = nlohmann::json::array();
  if (description.contains("detector") && !description["detector"].at("layer").is_null())
    name_transforms(file, "detector.", description["detector"]["layer"]);
  description.update({{"column_ids", nlohmann::json::array()},
                      {"is_flat", first.at("outline").is_null() || first["outline"].at("is_flat") == true},
                      {"is_stretched", true},
                      {"white", white_in_version_1(file, first)},
                      {"has_whole_counts", false}});
  // A checkpoint's checksum took in the version 1 bytes of the model that its run went on from.
  if (first.at("earlier_epochs") > 0) description.erase("data_checksum");
}

}  // namespace

void migrate(TensorFile& file, int version) {
  if (version == 1) from_version_1(file);
}

void migrate_journal(nlohmann::json& journal) {
  if (journal.at("format") != 1) return;
  // Version 1 kept training rows unasked.
  for (nlohmann::json& trial : journal.at("trials")) {
    if (journal.at("identity").value("examples", "").empty()) trial.at("config")["examples"] = 0;
  }
  journal["format"] = 2;
}

}  // namespace cda
