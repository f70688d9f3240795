#include "io/download.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <new>
#include <thread>

#include "cda/error.h"

namespace cda {
namespace {

std::string sha256_of(const std::string& bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// libcurl reads none of these variables itself. It is told of them in rising order of precedence.
void trust_named_certificates(CURL* request) {
  for (const char* variable : {"REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    const char* path = std::getenv(variable);
    if (path == nullptr || *path == '\0') continue;
    std::error_code ignored;
    if (std::string_view(variable) == "SSL_CERT_DIR" || std::filesystem::is_directory(path, ignored)) {
      curl_easy_setopt(request, CURLOPT_CAPATH, path);
    } else {
      curl_easy_setopt(request, CURLOPT_CAINFO, path);
    }
  }
}

/// Whether the connection broke or the server was busy, so that another try may do better.
bool is_transient(CURLcode code, long status) {
  constexpr std::array broken{CURLE_COULDNT_RESOLVE_HOST,
                              CURLE_COULDNT_CONNECT,
                              CURLE_SSL_CONNECT_ERROR,
                              CURLE_SEND_ERROR,
                              CURLE_RECV_ERROR,
                              CURLE_GOT_NOTHING,
                              CURLE_HTTP2,
                              CURLE_HTTP2_STREAM};
  constexpr std::array busy{408, 429, 500, 502, 503, 504};
  return std::ranges::count(broken, code) > 0 || std::ranges::count(busy, status) > 0;
}

struct DownloadFault {
  std::string cause;
  bool is_transient = false;
  std::string_view remedy = "Try again, or set CDA_MIRROR to another address that serves this file";
};

/// One request, driven in short steps so that no exception has to pass through libcurl.
class Transfer {
 public:
  Transfer(const std::string& url, const PublishedFile& file, std::chrono::seconds silence) : file_(file) {
    if (!request_ || !driver_) throw std::bad_alloc();
    bytes_.reserve(file.size);
    const long seconds = silence.count();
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
    trust_named_certificates(request);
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
  std::optional<DownloadFault> fault() {
    int left = 0;
    const CURLMsg* end = curl_multi_info_read(driver_.get(), &left);
    const CURLcode code = end == nullptr ? CURLE_FAILED_INIT : end->data.result;
    if (code == CURLE_OK && bytes_.size() == file_.size) {
      if (sha256_of(bytes_) == file_.sha256) return std::nullopt;
      return DownloadFault{fmt::format("its SHA-256 checksum is not the published {}", file_.sha256)};
    }
    if (code == CURLE_OK || code == CURLE_PARTIAL_FILE)
      return DownloadFault{fmt::format("it ended after {} of {} bytes", bytes_.size(), file_.size), true};
    if (code == CURLE_OPERATION_TIMEDOUT)
      return DownloadFault{fmt::format("it timed out after {} of {} bytes", bytes_.size(), file_.size), true};
    if (code == CURLE_WRITE_ERROR)
      return DownloadFault{fmt::format("it is longer than the published {} bytes", file_.size)};
    const std::string cause = curl_message_[0] != 0 ? curl_message_.data() : curl_easy_strerror(code);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
      return DownloadFault{.cause = cause,
                           .remedy = "Set CURL_CA_BUNDLE to a file of the certificates to trust"};
    long status = 0;
    curl_easy_getinfo(request_.get(), CURLINFO_RESPONSE_CODE, &status);
    return DownloadFault{cause, is_transient(code, status)};
  }

  std::string& bytes() { return bytes_; }

 private:
  /// Stays within the room that was reserved, so it cannot throw.
  static std::size_t receive(char* data, std::size_t /*always 1*/, std::size_t count, void* transfer) {
    Transfer& self = *static_cast<Transfer*>(transfer);
    if (count > self.file_.size - self.bytes_.size()) return 0;
    self.bytes_.append(data, count);
    return count;
  }

  const PublishedFile& file_;
  std::string bytes_;
  std::array<char, CURL_ERROR_SIZE> curl_message_{};
  std::unique_ptr<CURL, void (*)(CURL*)> request_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> driver_{curl_multi_init(), curl_multi_cleanup};
};

void pause_for(std::chrono::milliseconds pause, const Context& context) {
  constexpr std::chrono::milliseconds step(50);
  for (; pause.count() > 0; pause -= step) {
    context.poll();
    std::this_thread::sleep_for(step);
  }
}

}  // namespace

std::string download(const std::string& url, const PublishedFile& file, const Patience& patience,
                     const std::function<void(std::size_t)>& on_progress, const Context& context) {
  for (int retry = 0;; ++retry) {
    Transfer transfer(url, file, patience.silence);
    while (transfer.advance()) on_progress(transfer.bytes().size());
    const std::optional<DownloadFault> fault = transfer.fault();
    if (!fault) return std::move(transfer.bytes());
    if (!fault->is_transient || retry == patience.retries) {
      throw IoError(fmt::format("downloading {} failed: {}. Nothing of it was kept. {}.", url, fault->cause,
                                fault->remedy));
    }
    context.note(
        fmt::format("{}: {}. Trying again, {} of {}", file.name, fault->cause, retry + 1, patience.retries));
    pause_for(patience.first_pause * (1 << retry), context);
  }
}

}  // namespace cda
