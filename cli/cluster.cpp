#include "cluster.h"

#include <sys/wait.h>

#include <csignal>
#include <cstdio>

#include "arguments.h"
#include "cda/error.h"
#include "json.h"
#include "signals.h"

namespace cda::cli {

void search_on_cluster(const SearchJob& job, const std::string& scheduler, const Context& context) {
  std::string settings = Json::object({{"scheduler", scheduler},
                                       {"threads", context.threads},
                                       {"device", device_name(context.device)},
                                       {"quiet", !context.on_note}})
                             .indented();
  std::erase(settings, '\n');
  const std::string input = settings + "\n" + serialize(job);
  // -P keeps a folder called cda, in the current one, from passing for the package.
  std::FILE* python = popen(R"(exec "${CDA_PYTHON:-python3}" -P -m cda._cluster >&2)", "w");
  if (python == nullptr) throw IoError("no process could be started for the scheduler.");
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_IGN);
  std::fwrite(input.data(), 1, input.size(), python);
  const int status = pclose(python);
  std::signal(SIGPIPE, on_closed_pipe);
  if (status == 0) return;
  if (interrupted()) throw Cancelled("interrupted");
  if (WEXITSTATUS(status) == 2) throw InputError("the search on the cluster was refused.");
  throw Error(
      "the search on the cluster failed. It needs a Python with 'composite-dae[dask]': python3, or the one "
      "that "
      "CDA_PYTHON names.");
}

}  // namespace cda::cli
