#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "search/setup.h"

namespace cda {

/// All that a search goes on from after a kill.
struct Journal {
  /// The data's checksum and each option, by name, to know another search's folder by.
  std::map<std::string, std::string> identity;
  std::string budget;  ///< As text, since JSON has no infinity.
  double seconds = 0;
  std::vector<Trial> trials;
  std::vector<std::size_t> retraining_epochs;  ///< Settled once the trials are over, and empty until then.
  std::vector<std::size_t> retrained_epochs;  ///< Of the model in best.safetensors. Empty if it is a trial's.
  bool finished = false;
};

std::map<std::string, std::string> identity_of(const SearchSetup& setup, const SearchRows& rows);

std::string serialize(const Journal& journal);
/// Throws InputError, which calls the text `name`, if it is not a journal.
Journal deserialize_journal(std::string_view text, std::string_view name);

}  // namespace cda
