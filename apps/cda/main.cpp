#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <new>
#include <string>
#include <system_error>
#include <vector>

#include "cda/context.h"
#include "cda/error.h"
#include "cda/text.h"
#include "command.h"
#include "completion.h"
#include "signals.h"
#include "terminal.h"
#include "waiting.h"

// Every command, in the order of the help.
// clang-format off
#define CDA_COMMANDS(each) \
  each(demo)               \
  each(columns)            \
  each(train)              \
  each(encode)             \
  each(denoise)            \
  each(impute)             \
  each(sample)             \
  each(probe)              \
  each(score)              \
  each(search)             \
  each(finetune)           \
  each(predict)            \
  each(export)             \
  each(report)             \
  each(reproduce)          \
  each(info)               \
  each(fetch)              \
  each(check)
// clang-format on

namespace cda::cli {

#define CDA_DECLARE(name) Command name##_command();
CDA_COMMANDS(CDA_DECLARE)

namespace {

constexpr int failure_status = 1;
constexpr int bad_input_status = 2;

#define CDA_LIST(name) {#name, name##_command()},
const std::vector<std::pair<std::string, Command>> commands{CDA_COMMANDS(CDA_LIST)};

std::string help() {
  std::string text = "Composite denoising autoencoders.\n\nUsage: cda COMMAND [OPTIONS]\n\nCommands:\n";
  for (const auto& [name, command] : commands) text += fmt::format("  {:<11}{}\n", name, command.summary);
  return text + R"(
'cda COMMAND --help' describes a command, and 'cda --version' gives the version.
'cda completion bash' or 'zsh' prints a script that completes commands and flags.

Examples:
  cda demo
  cda train images.npy -o model.safetensors
  cda encode model.safetensors images.npy -o features.npy
)";
}

void print(const std::string& text) {
  if (!print_safely(stdout, text)) {
    throw IoError(
        fmt::format("writing to standard output failed: {}.", std::generic_category().message(errno)));
  }
}

bool is_command(const std::string& word) {
  return std::ranges::any_of(commands, [&](const auto& entry) { return entry.first == word; });
}

[[noreturn]] void refuse_command(const std::string& word) {
  std::vector<std::string> known{"--help", "--version"};
  for (const auto& entry : commands) known.push_back(entry.first);
  throw InputError(fmt::format("unknown command '{}'.{} See 'cda --help'.", word, did_you_mean(word, known)));
}

int run(std::vector<std::string> words) {
  if (words.empty()) {
    std::fputs(help().c_str(), stderr);
    return bad_input_status;
  }
  if (words[0] == "completion") {
    print(completion_script(words.size() == 2 ? words[1] : "", commands));
    return 0;
  }
  if (words[0] == "help") words[0] = "--help";
  // Flags may come before the command, as in `cda --json info MODEL`.
  const auto word = words[0].starts_with('-') ? std::ranges::find_if(words, is_command) : words.begin();
  if (word == words.end() || !is_command(*word)) {
    if (words[0] != "--version" && words[0] != "--help" && words[0] != "-h") refuse_command(words[0]);
    print(words[0] == "--version" ? "cda " CDA_VERSION "\n" : help());
    return 0;
  }
  const auto& [name, command] = *std::ranges::find(commands, *word, &std::pair<std::string, Command>::first);
  words.erase(word);

  Arguments arguments(name, command.summary, command.examples, std::move(words));
  try {
    const Outcome outcome = command.run(arguments);
    print(arguments.wants_json() ? text_of(outcome.json, 2) + "\n" : outcome.text);
    return outcome.succeeded ? 0 : failure_status;
  } catch (const HelpRequested& request) {
    print(request.text);
    return 0;
  }
}

int complain(const char* message, int status) {
  print_safely(stderr, fmt::format("cda: {}\n", message));
  return interrupted() ? interrupted_status : status;
}

}  // namespace
}  // namespace cda::cli

int main(int count, char** words) {
  using namespace cda::cli;
  restart_with_short_spins(words);
  handle_signals();
  const cda::Interruptible reading(interrupted);
  const TerminalFilter filter;
  try {
    return run({words + 1, words + count});
  } catch (const cda::InputError& error) {
    return complain(error.what(), bad_input_status);
  } catch (const std::bad_alloc&) {
    return complain("out of memory. Use fewer rows or units, or a machine with more.", failure_status);
  } catch (const std::exception& error) {
    return complain(error.what(), failure_status);
  }
}
