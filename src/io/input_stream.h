#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct archive;
struct gzFile_s;

namespace cda {

/// The bytes of a plain file, a gzipped file or the members of a zip archive, read once, front to back.
/// The path "-" is standard input. Every fault is an InputError that names the file.
class InputStream {
 public:
  enum class Container { none, zip };

  explicit InputStream(const std::filesystem::path& path, Container container = Container::none);

  /// Moves to a zip archive's next member and returns its name, less `extension`. Skips others.
  std::optional<std::string> next_member(std::string_view extension);

  const std::filesystem::path& path() const { return path_; }
  /// Quoted, ready for a message.
  const std::string& name() const { return name_; }

  /// How many bytes were consumed.
  std::uint64_t position() const { return position_; }

  /// The next `count` bytes, or as many as are left, without consuming them.
  std::string_view peek(std::size_t count);
  /// For text, whose size no header gives. Returns how many bytes it read: fewer than asked only at the end.
  /// Throws InputError for a gzip bomb, or when memory is about to run out.
  std::size_t read_some(std::span<char> out);
  void read(std::span<char> out);
  std::string read(std::size_t count);

  /// Throws, without reading, if the stream cannot have `count` more bytes.
  void require(std::uint64_t count) const;
  /// Throws if bytes are left. Reaching the end is also what verifies a checksum.
  void require_end();

 private:
  [[noreturn]] void fail() const;
  [[noreturn]] void fail(std::string_view reason) const;
  void require_bounded();
  std::size_t consume(std::span<char> out);
  std::size_t unpack(std::span<char> out);

  std::unique_ptr<archive, int (*)(archive*)> zip_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::filesystem::path path_;
  std::string name_;
  std::string peeked_;
  bool is_cut_off_ = false;
  std::uint64_t position_ = 0;
  std::uint64_t max_size_ = UINT64_MAX;
  double memory_at_start_ = 0;  // What was available at the first check.
};

}  // namespace cda
