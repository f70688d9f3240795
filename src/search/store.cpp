#include "search/store.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/checksum.h"

namespace cda {

namespace fs = std::filesystem;

ModelStore::ModelStore(fs::path folder, double checkpoint_seconds)
    : folder_(std::move(folder)), checkpoint_seconds_(checkpoint_seconds) {}

bool ModelStore::has(const std::string& key) const {
  return fs::exists(path(key, ".safetensors"));
}

std::optional<Model> ModelStore::find(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  return load_model(path(key, ".safetensors"));
}

void ModelStore::put(const std::string& key, const Model& model) const {
  save(model, path(key, ".safetensors"));
  fs::remove(path(key, ".checkpoint"));
}

Checkpointing ModelStore::checkpointing(const std::string& key) const {
  return {path(key, ".checkpoint"), checkpoint_seconds_, true};
}

void ModelStore::keep_only(const std::vector<std::string>& keys) const {
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder_), {})) {
    const auto names_it = [&](const std::string& key) { return path(key, "").filename() == file.stem(); };
    if (std::ranges::none_of(keys, names_it)) fs::remove(file);
  }
}

fs::path ModelStore::path(const std::string& key, const char* extension) const {
  Checksum sum;
  sum.add(key);
  return folder_ / fmt::format("{:08x}{}", sum.value(), extension);
}

}  // namespace cda
