// Fetches small made-up sets. The command's tests fetch the real ones from a mirror.

#include "io/fetch.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <map>
#include <numeric>
#include <thread>

#include "data/files.h"

namespace cda::test {
namespace {

namespace fs = std::filesystem;

/// Gives each answer to one connection on loopback. After the last, it stays silent until the client hangs
/// up.
class Server {
 public:
  explicit Server(const std::vector<std::string>& answers) {
    sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(place);
    EXPECT_EQ(bind(listener_, reinterpret_cast<sockaddr*>(&place), size), 0);
    listen(listener_, 1);
    getsockname(listener_, reinterpret_cast<sockaddr*>(&place), &size);
    address = fmt::format("http://127.0.0.1:{}", ntohs(place.sin_port));
    thread_ = std::thread([this, answers] {
      for (const std::string& answer : answers) {
        const int client = accept(listener_, nullptr, nullptr);
        if (client < 0) return;
        std::array<char, 4096> request;
        recv(client, request.data(), request.size(), 0);
        ++requests;
        send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
        while (&answer == &answers.back() && recv(client, request.data(), request.size(), 0) > 0) continue;
        close(client);
      }
    });
  }
  ~Server() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  std::string address;
  std::atomic<int> requests = 0;

 private:
  int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  std::thread thread_;
};

std::string answer(std::string_view status, const std::string& body = "",
                   std::size_t sent = std::string::npos) {
  return fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n{}", status, body.size(),
                     body.substr(0, sent));
}

/// A member of a tar archive: a plain file, or with type '2' a symbolic link.
std::string tar_member(const std::string& name, std::string bytes, char type = '0') {
  std::string header(512, '\0');
  const auto put = [&](std::size_t at, const std::string& text) { header.replace(at, text.size(), text); };
  put(0, name);
  put(124, fmt::format("{:011o}", bytes.size()));
  put(148, std::string(8, ' ') + type + (type == '2' ? "elsewhere" : ""));
  put(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)) + '\0');
  bytes.resize((bytes.size() + 511) / 512 * 512);
  return header + bytes;
}

class Fetch : public DataFiles {
 protected:
  using Files = std::map<std::string, std::string>;

  Fetch() {
    for (const char* proxy : {"http_proxy", "all_proxy", "ALL_PROXY"}) unsetenv(proxy);
  }

  /// Fetches an archive that should hold set/a and set/b, of which the server sends `sent` bytes.
  FetchResult fetch_archive(const std::string& members, bool force = false,
                            std::size_t sent = std::string::npos) const {
    const std::string bytes = gzipped(members + std::string(1024, '\0'));
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    const NamedSet set{
        .name = "toy",
        .folder = "set",
        .files = {{"set.tar.gz", bytes.size(), fmt::format("{:02x}", fmt::join(digest, "")), {"a", "b"}}}};
    const Server server({answer("200 OK", bytes, sent)});
    return fetch(set, {folder / "first", folder / "second"}, {server.address, force},
                 {.silence = std::chrono::seconds(sent < bytes.size() ? 1 : 60), .retries = 0}, {});
  }

  /// Downloads the text "abc", whose checksum is the first example of FIPS 180.
  static std::string download_abc(const Server& server, std::chrono::milliseconds first_pause = {},
                                  const Context& context = {}) {
    const PublishedFile file{"abc", 3, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"};
    return download(
        server.address, file, {.first_pause = first_pause}, [](std::size_t) {}, context);
  }

  Files files() const {
    Files found;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (!entry.is_directory()) found[entry.path().lexically_relative(folder.path())] = read_file(entry);
    }
    return found;
  }

  const std::string both = tar_member("set/a", "A") + tar_member("set/b", "B");
};

TEST_F(Fetch, TakesOnlyTheExpectedMembers) {
  const FetchResult result =
      fetch_archive(tar_member("../outside", "x") + tar_member("set/../a", "x") + tar_member("set/c", "x") +
                    tar_member("set/a", "", '2') + tar_member("./set/b", "B") + tar_member("set/b", "x") +
                    tar_member("set/a", "A"));
  EXPECT_EQ(result.folder, folder / "first/set");
  EXPECT_EQ(files(), (Files{{"first/set/a", "A"}, {"first/set/b", "B"}}));
}

TEST_F(Fetch, KeepsNoMemberIfOneIsMissing) {
  EXPECT_THAT([&] { fetch_archive(tar_member("set/a", "A")); }, ThrowsWith<IoError>("'b'", "set.tar.gz"));
  EXPECT_FALSE(fs::exists(folder / "first/set"));
}

TEST_F(Fetch, LeavesAWholeSetWhereItIs) {
  save("second/set/a", "old");
  save("second/set/b", "old");
  const FetchResult result = fetch_archive(both);
  EXPECT_EQ(result.folder, folder / "second/set");
  EXPECT_EQ(result.downloaded_bytes, 0);
  EXPECT_FALSE(fs::exists(folder / "first"));

  save("first/set/a", "hides the whole set");
  EXPECT_GT(fetch_archive(both).downloaded_bytes, 0);
  EXPECT_EQ(read_file(folder / "first/set/a"), "A");
}

TEST_F(Fetch, TimesOutAndKeepsEarlierFiles) {
  save("first/set/a", "old");
  save("first/set/b", "old");
  EXPECT_THAT([&] { fetch_archive(both, true, 0); }, ThrowsWith<IoError>("set.tar.gz", "timed out"));
  EXPECT_EQ(files(), (Files{{"first/set/a", "old"}, {"first/set/b", "old"}}));
}

TEST_F(Fetch, StartsAgainAfterACutABusyServerOrNoAnswer) {
  const Server server({answer("200 OK", "abc", 2), answer("503 Busy"), "", answer("200 OK", "abc")});
  EXPECT_EQ(download_abc(server), "abc");
}

TEST_F(Fetch, GivesUpAfterThreeRetries) {
  const Server server(std::vector(5, answer("200 OK", "ab")));
  EXPECT_THAT([&] { download_abc(server); }, ThrowsWith<IoError>("ended after 2 of 3 bytes"));
  EXPECT_EQ(server.requests, 4);
}

TEST_F(Fetch, CanBeCancelledInAPause) {
  const Server server({answer("429 Too Many Requests")});
  EXPECT_THROW(download_abc(server, std::chrono::hours(1), {.cancelled = [] { return true; }}), Cancelled);
}

}  // namespace
}  // namespace cda::test
