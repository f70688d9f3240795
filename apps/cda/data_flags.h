#pragma once

// The arguments that name data to read, alike in every command.

#include <filesystem>
#include <string>
#include <vector>

#include "cda/data.h"
#include "cda/model.h"
#include "cda/raster.h"
#include "command.h"

namespace cda::cli {

/// An argument for data, with the flags that say how to read it.
class DataArgument {
 public:
  /// The help is the start of a sentence, such as "The rows to train on".
  DataArgument(Arguments& arguments, Argument argument);
  DataArgument(const DataArgument&) = delete;
  DataArgument& operator=(const DataArgument&) = delete;

  bool given() const { return !source_.empty(); }
  const std::string& source() const { return source_; }
  void set_source(std::string source) { source_ = std::move(source); }
  Dataset read() const;
  Pictures read_pictures() const;
  /// The pictures, if they are to be cut into patches: by the `side` that --patch gave, or else by their
  /// sizes.
  std::optional<Pictures> read_for_patches(std::optional<std::size_t> side, bool is_to_restore = false) const;
  /// Reads the rows as `model` takes them, and has later sets read so too. The model must outlive those.
  Dataset read_for(const Model& model);
  /// The same for a command that gives pictures back, which must not change their size unasked.
  Dataset read_to_give_back(const Model& model);
  /// Reads a second set, such as test rows, the same way but for its file of labels.
  Dataset read_like(const std::string& source, const std::string& labels_file) const;
  /// Reads the clean rows for `noisy` ones, with or without their column of labels.
  Rows read_targets(const std::string& source, const Rows& noisy) const;

 private:
  const Arguments& arguments_;
  std::string source_;
  ReadOptions options_;
  std::string labels_file_;
  const Model* model_ = nullptr;
};

/// Declares --patch.
void add_patch_flag(Arguments& arguments, std::optional<std::size_t>& side);

/// Throws InputError, which names `file_flag`, if the data has none.
const Labels& labels_of(const Dataset& data, std::string_view file_flag);
/// Throws InputError unless both sets have labels, and the test set has the other's columns and classes.
void require_testable(const Dataset& training, const Dataset& test);

}  // namespace cda::cli
