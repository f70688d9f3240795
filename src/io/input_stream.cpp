#include "io/input_stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <system_error>

#include "cda/context.h"
#include "cda/error.h"
#include "cda/files.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/compression.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_size = 1 << 16;
constexpr std::uint64_t max_deflate_ratio = 1032;
constexpr std::uint64_t bytes_between_checks = 4 << 20;
// Tables pack to a tenth or so, and one that is 99% zeros to a hundredth.
constexpr std::uint64_t max_text_ratio = 200;
constexpr std::uint64_t least_bomb_bytes = 128 << 20;

/// libarchive spells members' names in the thread's locale, and drops those that it cannot spell.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(earlier_);
    if (utf8_ != locale_t{}) freelocale(utf8_);
  }

 private:
  locale_t utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", locale_t{});
  locale_t earlier_ = uselocale(utf8_);
};

void require_readable(const fs::path& path) {
  const bool readable = access(path.c_str(), R_OK) == 0;
  if (readable && !fs::is_directory(path)) return;
  const std::string reason = readable ? "it is a folder" : std::generic_category().message(errno);
  throw InputError(fmt::format("cannot read '{}': {}. Check the path.", path.string(), reason));
}

}  // namespace

InputStream::InputStream(const fs::path& path, Container container)
    : zip_(nullptr, archive_read_free),
      file_(nullptr, gzclose),
      path_(path),
      name_(path == "-" ? "standard input" : in_quotes(path.string())) {
  const bool is_standard_input = path == "-";
  if (!is_standard_input) require_readable(path);
  InputGuard::add_input(path);
  if (container == Container::zip) {
    zip_.reset(archive_read_new());
    archive_read_support_format_zip_seekable(zip_.get());
    if (archive_read_open_filename(zip_.get(), path.c_str(), block_size) != ARCHIVE_OK) fail();
    return;
  }
  // zlib passes plain bytes through.
  file_.reset(is_standard_input ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"));
  if (!file_) throw InputError(fmt::format("cannot open {}. Check the path.", name_));
  gzbuffer(file_.get(), block_size);
  if (peek(1).empty()) throw InputError(fmt::format("{} is empty. Copy or save it again.", name_));
  refuse_other_compression(*this);
  if (!is_standard_input && fs::is_regular_file(path))
    max_size_ = fs::file_size(path) * (gzdirect(file_.get()) != 0 ? 1 : max_deflate_ratio);
}

std::optional<std::string> InputStream::next_member(std::string_view extension) {
  const Utf8Locale locale;
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(zip_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) fail();
    std::string member = archive_entry_pathname(entry);
    if (!lower_case(member).ends_with(extension)) continue;
    member.resize(member.size() - extension.size());
    name_ = in_quotes(path_.string() + ":" + member);
    peeked_.clear();
    position_ = 0;
    max_size_ = archive_entry_size_is_set(entry) != 0 ? archive_entry_size(entry) : UINT64_MAX;
    return member;
  }
}

std::string_view InputStream::peek(std::size_t count) {
  if (const std::size_t held = peeked_.size(); held < count) {
    peeked_.resize(count);
    peeked_.resize(held + unpack(std::span(peeked_).subspan(held)));
  }
  return std::string_view(peeked_).substr(0, count);
}

std::size_t InputStream::read_some(std::span<char> out) {
  const std::size_t count = consume(out);
  if (position_ % bytes_between_checks < count) require_bounded();
  return count;
}

void InputStream::read(std::span<char> out) {
  if (consume(out) == out.size()) return;
  throw InputError(
      fmt::format("{} is cut off: it ends after {} bytes. Copy or download it again.", name_, position_));
}

std::string InputStream::read(std::size_t count) {
  std::string bytes(count, '\0');
  read(bytes);
  return bytes;
}

void InputStream::require(std::uint64_t count) const {
  const std::uint64_t left = max_size_ - std::min(max_size_, position_);
  if (count <= left) return;
  throw InputError(
      fmt::format("{} is cut off: its header promises {} bytes of values, but it holds at most {}. Copy or "
                  "download it again.",
                  name_, count, left));
}

void InputStream::require_end() {
  if (peek(1).empty()) return;
  throw InputError(fmt::format(
      "{} goes on past the {} bytes that its header describes. Save one array to a file, or copy it again.",
      name_, position_));
}

void InputStream::require_bounded() {
  const auto packed = file_ ? gzoffset(file_.get()) : -1;  // A pipe has no offset.
  if (packed > 0 && position_ >= least_bomb_bytes && position_ / packed > max_text_ratio) {
    throw InputError(fmt::format(
        "{} unpacks to over {} times its size, as a gzip bomb does, and could fill the memory. If you trust "
        "it, unpack it first.",
        name_, max_text_ratio));
  }
  // What the reader has built so far is copied when it grows, and so must fit a second time.
  const double available = available_memory();
  if (memory_at_start_ == 0) memory_at_start_ = available;
  require_memory(memory_at_start_ - available, "the rest of " + name_, "Use fewer rows.");
}

std::size_t InputStream::consume(std::span<char> out) {
  std::size_t count = peeked_.copy(out.data(), out.size());
  peeked_.erase(0, count);
  count += unpack(out.subspan(count));
  position_ += count;
  Interruptible::advance(count);
  return count;
}

std::size_t InputStream::unpack(std::span<char> out) {
  if (file_) {
    const std::size_t count = gzfread(out.data(), 1, out.size(), file_.get());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    is_cut_off_ = is_cut_off_ || status == Z_BUF_ERROR;  // Newer zlib says so only once.
    if (is_cut_off_ && count < out.size()) fail("it ends too soon");
    if (status == Z_DATA_ERROR) fail("its checksum or its packing is wrong");
    if (status == Z_ERRNO) {
      const std::string reason = std::generic_category().message(errno);
      Interruptible::poll();  // Ctrl-C fails a wait on a pipe.
      fail(reason);
    }
    return count;
  }
  std::size_t filled = 0;
  while (filled < out.size()) {
    const la_ssize_t count = archive_read_data(zip_.get(), &out[filled], out.size() - filled);
    if (count < 0) fail();
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

void InputStream::fail() const {
  const char* reason = archive_error_string(zip_.get());
  fail(trimmed(reason == nullptr ? "it cannot be unpacked" : reason));
}

void InputStream::fail(std::string_view reason) const {
  throw InputError(fmt::format("{} is cut off or damaged ({}). Copy or download it again.", name_, reason));
}

}  // namespace cda
