#pragma once

#include <filesystem>

namespace cda {

/// While one lives, no file that this process reads as data can be replaced by an output, under any of its
/// names: whichever of the two comes second throws InputError. A program has at most one at a time.
/// Without one, the functions do nothing.
class InputGuard {
 public:
  InputGuard();
  InputGuard(const InputGuard&) = delete;
  InputGuard& operator=(const InputGuard&) = delete;
  ~InputGuard();

  /// Readers call it on each file that they open. Call it earlier for an earlier refusal.
  static void add_input(const std::filesystem::path& path);
  /// For a file that is to be written later. `require_writable` calls it.
  static void add_output(const std::filesystem::path& path);
  /// For a file that is written now. `AtomicFile` calls it.
  static void require_no_input(const std::filesystem::path& path);
};

}  // namespace cda
