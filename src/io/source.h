#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cda/data.h"

namespace cda {

/// What a format's reader is asked for.
struct Source {
  std::filesystem::path path;
  std::optional<std::string> member;  ///< The part after the colon of "file.npz:name".
  std::string name;                   ///< As the user gave it, quoted for messages.
  std::string label_column;           ///< See `ReadOptions`.
  bool wants_own_labels = true;       ///< False where an option names the labels.
  TableOptions table;
  std::optional<PictureSize> resize;
  std::optional<std::size_t> first_index;
  std::vector<std::string> kept_features;
  std::string batch_key;
  bool needs_batches = false;  ///< Otherwise the key is a model's, and the data may lack it.
  std::string counts_layer;

  /// For a format that has no columns. Throws InputError if one was asked for.
  void refuse_label_column() const;
};

/// For a message: the first few of `names` in quotes, and how many more there are.
std::string some_names(const std::vector<std::string>& names);
/// The start of `word` in quotes, with no bytes that would garble a message.
std::string shown(std::string_view word);

/// A file's name in lower case, without any ".gz".
std::string plain_name(const std::filesystem::path& path);
/// The file beside `path` whose `plain_name` is `wanted`, if any.
std::optional<std::filesystem::path> find_beside(const std::filesystem::path& path,
                                                 const std::string& wanted);

}  // namespace cda
