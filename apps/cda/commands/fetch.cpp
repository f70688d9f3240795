#include "cda/fetch.h"

#include "command.h"

namespace cda::cli {
namespace {

Outcome run_fetch(Arguments& arguments) {
  std::string name;
  FetchOptions options;
  arguments.value({"NAME", "", "cifar10, norb or fashion-mnist."},
                  [&](const std::string& text) { name = text; });
  arguments.value({"--mirror", "URL",
                   "A base address that serves the publisher's file names. The default is $CDA_MIRROR, or "
                   "else the publisher's."},
                  [&](const std::string& text) { options.mirror = text; });
  arguments.flag("--force", "Download every file, even if this machine has the set.", options.force);
  const Context context = arguments.parse();

  const auto [folder, downloaded_bytes] = fetch(name, options, context);
  return {fmt::format("{} is {} in {}\n", name, downloaded_bytes > 0 ? "now" : "already", folder.string()),
          Json::object({{"folder", folder.string()}, {"downloaded_bytes", downloaded_bytes}})};
}

}  // namespace

Command fetch_command() {
  return {"Download a named data set into $CDA_DATA, or else ~/.cache/cda",
          "cda fetch cifar10\n"
          "cda fetch norb --mirror https://example.org/datasets",
          run_fetch};
}

}  // namespace cda::cli
