#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cda/train.h"

namespace cda {

/// A folder of models that trials share, and of checkpoints. A key is any text that decides the model.
/// Whatever is missing is trained again.
class ModelStore {
 public:
  ModelStore(std::filesystem::path folder, double checkpoint_seconds);

  bool has(const std::string& key) const;
  std::optional<Model> find(const std::string& key) const;
  void put(const std::string& key, const Model& model) const;
  /// For training the model of `key`, from where an earlier run left off.
  Checkpointing checkpointing(const std::string& key) const;

  void keep_only(const std::vector<std::string>& keys) const;

 private:
  std::filesystem::path path(const std::string& key, const char* extension) const;

  std::filesystem::path folder_;
  double checkpoint_seconds_;
};

}  // namespace cda
