#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cda/search.h"

namespace cda {

/// Errors are fractions. One that was not measured is 1, the worst.
struct Measurement {
  double validation_error = 1;
  double test_error = 1;
  std::vector<TrialResult::Point> curve;
  std::vector<std::size_t> kept_epochs;
};

/// A folder's measurements, each under a description of what was measured.
class Notebook {
 public:
  /// Reads any earlier ones. Throws InputError if they are of another `setting`, or if the folder has files
  /// that are not from an experiment and that one would overwrite.
  Notebook(const std::filesystem::path& folder, std::string setting, std::uint32_t data_checksum);

  const Measurement* find(const std::string& what) const;
  /// Only in memory, until it is saved.
  const Measurement& add(const std::string& what, Measurement measurement);
  void save() const;

  std::size_t size() const { return measurements_.size(); }
  std::filesystem::path models_folder() const { return path_.parent_path() / "models"; }

 private:
  std::filesystem::path path_;
  std::string setting_;
  std::uint32_t data_checksum_;
  std::map<std::string, Measurement> measurements_;
};

}  // namespace cda
