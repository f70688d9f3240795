#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace cda {

/// A descriptor that any number of threads may read at once. Every fault is an IoError.
class OpenFile {
 public:
  OpenFile(int descriptor, std::string name);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  void read(std::uint64_t offset, std::span<char> out) const;
  void append(std::string_view bytes);

 private:
  [[noreturn]] void fail(std::string_view action, std::string_view advice) const;

  int descriptor_;
  std::string name_;
};

/// It has no name, and goes with its last user.
std::shared_ptr<OpenFile> temporary_file();

}  // namespace cda
