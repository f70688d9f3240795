#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <algorithm>

#include <filesystem>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include "cda/error.h"
#include "cda/files.h"
#include "core/text.h"

namespace cda {

/// Gzips what it is given into `packed`, which the caller may empty at any time.
class Gzipper {
 public:
  Gzipper() {
    const auto collect = [](archive*, void* out, const void* bytes, std::size_t size) {
      static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), size);
      return static_cast<la_ssize_t>(size);
    };
    check(archive_write_add_filter_gzip(archive_.get()));
    check(archive_write_set_filter_option(archive_.get(), "gzip", "timestamp", nullptr));
    check(archive_write_set_format_raw(archive_.get()));
    check(archive_write_set_bytes_in_last_block(archive_.get(), 1));
    check(archive_write_open(archive_.get(), &packed, nullptr, collect, nullptr));
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    check(archive_write_header(archive_.get(), entry.get()));
  }

  void add(std::string_view bytes) { check(archive_write_data(archive_.get(), bytes.data(), bytes.size())); }
  void finish() { check(archive_write_close(archive_.get())); }

  std::string packed;

 private:
  static void check(la_ssize_t status) {
    if (status < 0) throw IoError("gzipping failed. Leave .gz off the name.");
  }

  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_write_new(), archive_write_free};
};

/// Takes UTF-8 to a file or to standard output, gzipped if its name says so. A file appears on `commit`.
class Sink {
 public:
  Sink(const std::filesystem::path& destination, std::ostream& standard_output,
       const std::string& encoding = {})
      : standard_output_(standard_output) {
    if (destination != "-") file_.emplace(destination);
    if (lower_case(destination.extension().string()) == ".gz") gzipper_.emplace();
    if (!encoding.empty()) encoder_.emplace("UTF-8", encoding.c_str());
  }

  void write(std::string_view text) {
    constexpr std::size_t piece = 1 << 16;
    if (file_ && !gzipper_ && !encoder_) return file_->write(text);
    for (; !text.empty(); text.remove_prefix(std::min(piece, text.size()))) {
      pending_ += text.substr(0, piece);
      if (pending_.size() >= piece) flush();
    }
  }

  void commit() {
    flush();
    if (gzipper_) {
      gzipper_->finish();
      emit(gzipper_->packed);
    }
    if (file_) file_->commit();
  }

 private:
  void flush() {
    std::string encoded;
    if (encoder_ && !encoder_->convert(pending_, encoded))
      throw InputError("a new cell has a letter that the table's encoding lacks. Save the table as UTF-8.");
    std::string& bytes = encoder_ ? encoded : pending_;
    if (gzipper_) {
      gzipper_->add(bytes);
      emit(std::exchange(gzipper_->packed, {}));
    } else {
      emit(bytes);
    }
    bytes.clear();
  }

  void emit(std::string_view bytes) {
    if (file_) return file_->write(bytes);
    if (!(standard_output_ << bytes << std::flush))
      throw IoError("writing to standard output failed. Make room, or check the program that reads it.");
  }

  std::ostream& standard_output_;
  std::optional<AtomicFile> file_;
  std::optional<Gzipper> gzipper_;
  std::optional<Transcoder> encoder_;
  std::string pending_;
};

}  // namespace cda
