#pragma once

#include <filesystem>

#include "cda/files.h"
#include "search/journal.h"

namespace cda {

/// A search's folder, which one process has at a time.
class SearchFolder {
 public:
  /// Makes it if need be. Throws InputError if it cannot, or if a search would overwrite what is there.
  explicit SearchFolder(const std::filesystem::path& path);

  /// What an earlier run left, or else `fresh`. Throws InputError if that run's identity was another.
  Journal read_or(Journal fresh) const;
  void write(const Journal& journal) const;

  std::filesystem::path table() const { return path_ / "trials.csv"; }
  std::filesystem::path best_model() const { return path_ / "best.safetensors"; }
  std::filesystem::path store() const { return path_ / "unfinished"; }

 private:
  std::filesystem::path journal() const { return path_ / "search.json"; }

  std::filesystem::path path_;
  AtomicFile lock_;  ///< Never committed.
};

}  // namespace cda
