#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/context.h"

namespace cda::cli {

/// An argument as the help shows it. A `name` without hyphens in front is positional.
struct Argument {
  std::string name;         ///< Such as "DATA", "--test" or "-o,--output".
  std::string placeholder;  ///< Stands for a flag's value.
  std::string help;
  bool required = false;  ///< A positional argument always is, unless its name is in brackets.
};

/// As --device takes it.
std::string device_name(Device device);

/// Thrown by `Arguments::parse` in place of returning, when the user asked for help.
struct HelpRequested {
  std::string text;
  std::vector<Argument> flags;  ///< One for each spelling.
};

/// One command's arguments: declare each, then `parse`. All commands get --json, --quiet, --threads and
/// --device. This keeps CLI11, which is slow to compile, in one file.
class Arguments {
 public:
  Arguments(const std::string& command, std::string_view summary, std::string_view examples,
            std::vector<std::string> words);
  ~Arguments();

  /// Later flags go under this heading in the help.
  void group(const std::string& heading);

  /// A file or data set that the command reads, and that no output may overwrite.
  void input(const Argument& argument, std::string& source);
  /// The same for one or more positional arguments.
  void inputs(const Argument& argument, std::vector<std::string>& sources);
  /// `-o`, which is required. Check it with `require_output` before the work starts.
  void output(std::string placeholder, std::string help, std::filesystem::path& path);
  void value(const Argument& argument, const std::function<void(const std::string&)>& take);
  /// A flag that may be given many times. `take` gets each value in turn.
  void repeated(const Argument& argument, const std::function<void(const std::string&)>& take);
  /// A finite number that is not negative.
  void number(const Argument& argument, std::optional<double>& target);
  void number(const Argument& argument, std::uint64_t& target);
  void number(const Argument& argument, std::optional<std::size_t>& target);
  void flag(const std::string& name, const std::string& help, bool& target);
  /// `--NAME` and `--no-NAME`.
  void toggle(const std::string& name, const std::string& help, const std::function<void(bool)>& take);

  /// Throws InputError on bad usage. The context shows progress, and stops on Ctrl-C.
  Context parse();
  /// As the context that `parse` gave.
  void warn(std::string_view text) const;

  /// Throws InputError if the file cannot be written, or is one of the inputs.
  void require_output(const std::filesystem::path& path) const;
  bool wants_json() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cda::cli
