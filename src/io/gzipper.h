#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <string>
#include <string_view>

#include "cda/error.h"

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

}  // namespace cda
