#include "cda/files.h"

#include <sys/resource.h>

#include <csignal>

#include "support/support.h"

namespace cda::test {
namespace {

TEST(AtomicFile, LeavesTheEarlierFileUntilCommitted) {
  const Folder folder;
  write_file(folder / "a", "earlier");
  AtomicFile(folder / "a").write("abandoned");
  EXPECT_EQ(read_file(folder / "a"), "earlier");
  EXPECT_FALSE(exists(folder / "a.partial"));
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

TEST(AtomicFile, OverwritesWhatAKilledRunLeft) {
  const Folder folder;
  write_file(folder / "a.partial", "a long stale part");
  write_file(folder / "a", "new");
  EXPECT_EQ(read_file(folder / "a"), "new");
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
