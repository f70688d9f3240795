#include "data/download.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>
#include <memory>
#include <new>

#include "cda/error.h"

namespace cda {
namespace {

std::string sha256_of(const std::string& bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// One request, driven in short steps so that no exception has to pass through libcurl.
class Transfer {
 public:
  Transfer(const std::string& url, std::size_t size, std::chrono::seconds patience) : size_(size) {
    if (!request_ || !driver_) throw std::bad_alloc();
    bytes_.reserve(size);
    const long seconds = patience.count();
    CURL* request = request_.get();
    curl_easy_setopt(request, CURLOPT_URL, url.c_str());
    curl_easy_setopt(request, CURLOPT_USERAGENT, "cda/" CDA_VERSION);
    curl_easy_setopt(request, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(request, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(request, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_CONNECTTIMEOUT, seconds);
    curl_easy_setopt(request, CURLOPT_LOW_SPEED_TIME, seconds);
    curl_easy_setopt(request, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(request, CURLOPT_ERRORBUFFER, curl_message_.data());
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, &receive);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, this);
    curl_multi_add_handle(driver_.get(), request);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(driver_.get(), request_.get()); }

  /// Takes what arrives within a tenth of a second. Returns whether more is to come.
  bool advance() {
    int running = 0;
    curl_multi_poll(driver_.get(), nullptr, 0, 100, nullptr);
    return curl_multi_perform(driver_.get(), &running) == CURLM_OK && running > 0;
  }

  /// What went wrong, if anything. Ask once, at the end.
  std::optional<std::string> fault() {
    int left = 0;
    const CURLMsg* end = curl_multi_info_read(driver_.get(), &left);
    const CURLcode code = end == nullptr ? CURLE_FAILED_INIT : end->data.result;
    if (code == CURLE_OK && bytes_.size() == size_) return std::nullopt;
    if (code == CURLE_OK || code == CURLE_PARTIAL_FILE)
      return fmt::format("it ended after {} of {} bytes", bytes_.size(), size_);
    if (code == CURLE_WRITE_ERROR) return fmt::format("it is longer than the published {} bytes", size_);
    if (code == CURLE_OPERATION_TIMEDOUT)
      return fmt::format("it timed out after {} of {} bytes", bytes_.size(), size_);
    return curl_message_[0] != 0 ? curl_message_.data() : curl_easy_strerror(code);
  }

  std::string& bytes() { return bytes_; }

 private:
  /// Stays within the room that was reserved, so it cannot throw.
  static std::size_t receive(char* data, std::size_t /*always 1*/, std::size_t count, void* transfer) {
    Transfer& self = *static_cast<Transfer*>(transfer);
    if (count > self.size_ - self.bytes_.size()) return 0;
    self.bytes_.append(data, count);
    return count;
  }

  std::size_t size_;
  std::string bytes_;
  std::array<char, CURL_ERROR_SIZE> curl_message_{};
  std::unique_ptr<CURL, void (*)(CURL*)> request_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> driver_{curl_multi_init(), curl_multi_cleanup};
};

}  // namespace

std::string download(const std::string& url, const PublishedFile& file, std::chrono::seconds patience,
                     const std::function<void(std::size_t)>& on_progress) {
  Transfer transfer(url, file.size, patience);
  while (transfer.advance()) on_progress(transfer.bytes().size());
  std::optional<std::string> fault = transfer.fault();
  if (!fault && sha256_of(transfer.bytes()) != file.sha256)
    fault = fmt::format("its SHA-256 checksum is not the published {}", file.sha256);
  if (fault) {
    throw IoError(
        fmt::format("downloading {} failed: {}. Nothing of it was kept. Try again, or set CDA_MIRROR to "
                    "another address that serves this file.",
                    url, *fault));
  }
  return std::move(transfer.bytes());
}

}  // namespace cda
