#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cda {

/// What a format's reader is asked for.
struct Source {
  std::filesystem::path path;
  std::optional<std::string> member;  ///< The part after the colon of "file.npz:name".
  std::string name;                   ///< As the user gave it, quoted for messages.
  std::string label_column;           ///< See `ReadOptions`.
  bool wants_own_labels = true;       ///< False where an option names the labels.
};

}  // namespace cda
