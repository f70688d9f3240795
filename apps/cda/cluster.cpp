#include "cluster.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "arguments.h"
#include "cda/error.h"
#include "json.h"
#include "signals.h"

namespace cda::cli {
namespace {

// -P keeps a folder called cda, in the current one, from passing for the package.
constexpr const char* python_command = R"(exec "${CDA_PYTHON:-python3}" -P -m cda._cluster >&2)";

/// Returns Python's exit status. An interrupt is passed on to it, and so is this process's death.
int run_python(const std::string& input) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw IoError("no process could be started for the scheduler.");
  if (child == 0) {
    setpgid(0, 0);  // Or a terminal's Ctrl-C would reach it twice.
    prctl(PR_SET_PDEATHSIG, SIGINT);
    dup2(ends[0], STDIN_FILENO);
    close(ends[1]);
    execl("/bin/sh", "sh", "-c", python_command, nullptr);
    _exit(127);
  }
  close(ends[0]);
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  std::FILE* to_python = fdopen(ends[1], "w");
  std::fwrite(input.data(), 1, input.size(), to_python);
  std::fclose(to_python);
  std::signal(SIGPIPE, on_closed_pipe);

  int status = 0;
  do {
    if (interrupted()) kill(child, SIGINT);
  } while (waitpid(child, &status, 0) < 0 && errno == EINTR);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace

void search_on_cluster(const SearchJob& job, const std::string& scheduler, const Context& context) {
  const std::string settings = text_of({{"scheduler", scheduler},
                                        {"threads", context.threads},
                                        {"device", device_name(context.device)},
                                        {"quiet", !context.on_note}});
  const int status = run_python(settings + "\n" + serialize(job));
  if (status == 0) return;
  if (interrupted()) throw Cancelled("interrupted");
  // Python ends with 1 if it lacks the package, and the shell with 127 if it lacks Python.
  if (status == 2) throw InputError("the search on the cluster was refused.");
  if (status != 1 && status != 127) throw Error("the search on the cluster failed.");
  throw Error(
      "a search on a cluster needs 'composite-dae[dask]' in python3, or in the Python that CDA_PYTHON "
      "names.");
}

}  // namespace cda::cli
