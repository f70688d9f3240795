#include "cda/files.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/support.h"

namespace cda::test {
namespace {

std::vector<std::filesystem::path> files_in(const Folder& folder) {
  return {std::filesystem::directory_iterator(folder.path()), {}};
}

TEST(AtomicFile, LeavesTheEarlierFileUntilCommitted) {
  const Folder folder;
  write_file(folder / "a", "earlier");
  AtomicFile(folder / "a").write("abandoned");
  EXPECT_EQ(read_file(folder / "a"), "earlier");
  EXPECT_EQ(files_in(folder).size(), 1);
}

TEST(AtomicFile, KeepsTheEarlierFileWhenSpaceRunsOut) {
  const Folder folder;
  write_file(folder / "a", "earlier");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(write_file(folder / "a", std::string(2000, 'x')), IoError);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(read_file(folder / "a"), "earlier");
}

TEST(AtomicFile, RemovesWhatAKilledRunLeftAndNothingElse) {
  const Folder folder;
  write_file(folder / "a.partial", "the user's");
  if (fork() == 0) {
    const AtomicFile unfinished(folder / "a");
    raise(SIGKILL);
  }
  wait(nullptr);
  ASSERT_EQ(files_in(folder).size(), 2);
  require_writable(folder / "a");
  write_file(folder / "a", "new");
  EXPECT_THAT(files_in(folder), testing::UnorderedElementsAre(folder / "a", folder / "a.partial"));
  EXPECT_EQ(read_file(folder / "a.partial"), "the user's");
}

TEST(AtomicFile, IsAsPrivateAsWhatItReplacesWhileItIsWritten) {
  const Folder folder;
  write_file(folder / "a", "earlier");
  permissions(folder / "a", std::filesystem::perms(0600));
  const AtomicFile file(folder / "a");
  ASSERT_EQ(files_in(folder).size(), 2);
  for (const auto& path : files_in(folder))
    EXPECT_EQ(status(path).permissions(), std::filesystem::perms(0600));
}

TEST(AtomicFile, TakesTheLongestName) {
  const Folder folder;
  write_file(folder / std::string(255, 'a'), "new");
  EXPECT_THAT([&] { require_writable(folder / std::string(256, 'a')); }, ThrowsWith("too long"));
}

TEST(AtomicFile, WritesThroughALink) {
  const Folder folder;
  write_file(folder / "a", "earlier");
  create_symlink(folder / "a", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(read_file(folder / "a"), "new");
}

TEST(AtomicFile, RefusesWhatCannotBeWritten) {
  const Folder folder;
  EXPECT_THAT([&] { require_writable(folder / "absent/a"); }, ThrowsWith("absent/a", "No such file"));
  EXPECT_THAT([&] { require_writable(folder.path()); }, ThrowsWith("is a folder"));
  const AtomicFile first(folder / "a");
  EXPECT_THAT([&] { require_writable(folder / "a"); }, ThrowsWith("another process"));
}

}  // namespace
}  // namespace cda::test
