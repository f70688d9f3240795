#include "arguments.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "cda/error.h"
#include "cda/files.h"
#include "cda/text.h"
#include "progress.h"
#include "signals.h"

namespace cda::cli {
namespace {

namespace fs = std::filesystem;

class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { label("Positionals", "Arguments"); }

  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    return CLI::detail::find_and_replace(Formatter::make_option_name(option, is_positional), "{false}", "");
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    constexpr std::size_t line_width = 100;
    std::istringstream words(option->get_description());
    std::string text;
    std::size_t line_start = 0;
    for (std::string word; words >> word; text += word) {
      if (text.empty()) continue;
      const bool fits = get_column_width() + text.size() - line_start + word.size() < line_width;
      text += fits ? ' ' : '\n';
      if (!fits) line_start = text.size();
    }
    return text;
  }
};

template <class Number>
Number flag_value(const std::string& flag, const std::string& text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number) ||
      std::signbit(number)) {
    throw InputError(fmt::format("{} cannot be '{}'. Give a {}number that is 0 or more.", flag, text,
                                 std::is_integral_v<Number> ? "whole " : ""));
  }
  return number;
}

const std::map<std::string, Device> devices{{"auto", Device::automatic},
                                            {"cpu", Device::cpu},
                                            {"cuda", Device::cuda},
                                            {"reference", Device::reference}};

Device parse_device(const std::string& text) {
  if (!devices.contains(text)) {
    throw InputError(fmt::format("--device cannot be '{}'. Choose auto, cpu, cuda or reference.", text));
  }
  return devices.at(text);
}

}  // namespace

std::string device_name(Device device) {
  return std::ranges::find(devices, device, &std::pair<const std::string, Device>::second)->first;
}

struct Arguments::State {
  CLI::App app;
  std::vector<std::string> words;
  InputGuard guard;
  Context context;
  bool json = false;
  bool quiet = false;

  [[noreturn]] void refuse(std::string_view problem) const {
    throw InputError(fmt::format("{} See '{} --help'.", problem, app.get_name()));
  }

  std::vector<Argument> flags() const {
    std::vector<Argument> all;
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames())
        all.push_back({"--" + name, option->get_option_text()});
    }
    return all;
  }

  void refuse_leftovers() const {
    std::vector<std::string> words_left = app.remaining();
    std::erase(words_left, "--");
    if (words_left.empty()) return;
    const std::string& word = words_left.front();
    if (!word.starts_with('-')) {
      refuse(
          fmt::format("unexpected argument '{}'. Write a list with commas and no spaces, and quote a path "
                      "that has spaces.",
                      word));
    }
    std::vector<std::string> known;
    for (const Argument& flag : flags()) known.push_back(flag.name);
    const std::string flag = word.substr(0, word.find('='));
    refuse(fmt::format("unknown option '{}'.{}", flag, did_you_mean(flag, known)));
  }
};

Arguments::Arguments(const std::string& command, std::string_view summary, std::string_view examples,
                     std::vector<std::string> words)
    : state_(std::make_unique<State>()) {
  state_->words = std::move(words);
  CLI::App& app = state_->app;
  app.name("cda " + command)->description(fmt::format("{}.\n", summary))->allow_extras();
  app.footer("Examples:\n  " + CLI::detail::find_and_replace(std::string(examples), "\n", "\n  "));
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_help_flag();  // It comes back in `parse`, among the flags of every command.
  app.option_defaults()->take_last();
}

Arguments::~Arguments() = default;

void Arguments::group(const std::string& heading) {
  state_->app.option_defaults()->group(heading);
}

void Arguments::input(const Argument& argument, std::string& source) {
  value(argument, [&source](const std::string& text) { InputGuard::add_input(source = text); });
}

void Arguments::inputs(const Argument& argument, std::vector<std::string>& sources) {
  const auto take = [&sources](const std::vector<std::string>& texts) {
    sources = texts;
    for (const std::string& source : sources) InputGuard::add_input(source);
  };
  state_->app.add_option_function<std::vector<std::string>>(argument.name, take, argument.help)
      ->option_text("...")
      ->take_all()
      ->required();
}

void Arguments::output(std::string placeholder, std::string help, fs::path& path) {
  value({"-o,--output", std::move(placeholder), std::move(help), true},
        [&path](const std::string& text) { path = text; });
}

void Arguments::value(const Argument& argument, const std::function<void(const std::string&)>& take) {
  const bool is_positional = !argument.name.starts_with('-');
  const bool is_optional = argument.name.starts_with('[');
  const std::string help = argument.help + (argument.required ? " Required." : "");
  state_->app
      .add_option_function<std::string>(
          is_optional ? argument.name.substr(1, argument.name.size() - 2) : argument.name, take, help)
      ->option_text(is_positional ? " " : argument.placeholder)
      ->required(argument.required || (is_positional && !is_optional));
}

void Arguments::repeated(const Argument& argument, const std::function<void(const std::string&)>& take) {
  const std::string help = argument.help + " Repeatable.";
  state_->app.add_option(argument.name, help)->option_text(argument.placeholder)->take_all()->each(take);
}

void Arguments::number(const Argument& argument, std::optional<double>& target) {
  value(argument, [&target, name = argument.name](const std::string& text) {
    target = flag_value<double>(name, text);
  });
}

void Arguments::number(const Argument& argument, std::uint64_t& target) {
  value(argument, [&target, name = argument.name](const std::string& text) {
    target = flag_value<std::uint64_t>(name, text);
  });
}

void Arguments::number(const Argument& argument, std::optional<std::size_t>& target) {
  value(argument, [&target, name = argument.name](const std::string& text) {
    target = flag_value<std::uint64_t>(name, text);
  });
}

void Arguments::flag(const std::string& name, const std::string& help, bool& target) {
  state_->app.add_flag_callback(
      name, [&target] { target = true; }, help);
}

void Arguments::toggle(const std::string& name, const std::string& help,
                       const std::function<void(bool)>& take) {
  state_->app
      .add_flag_function(
          fmt::format("--{0},!--no-{0}", name), [take](std::int64_t sign) { take(sign > 0); }, help)
      ->take_last();
}

Context Arguments::parse() {
  State& state = *state_;
  group("Options of every command");
  flag("--json", "Print the result as one JSON object.", state.json);
  flag("-q,--quiet", "Show no progress or notes.", state.quiet);
  value({"--threads", "N", "How many threads to use. The default, 0, takes every core that it may use."},
        [&](const std::string& text) { state.context.threads = flag_value<int>("--threads", text); });
  value({"--device", "auto|cpu|cuda|reference",
         "Where the arithmetic runs. reference is the slow float64 engine."},
        [&](const std::string& text) { state.context.device = parse_device(text); });
  state.app.set_help_flag("-h,--help", "Show this help.");

  try {
    state.app.parse(std::vector(state.words.rbegin(), state.words.rend()));
  } catch (const CLI::CallForHelp&) {
    throw HelpRequested{state.app.help(), state.flags()};
  } catch (const CLI::ParseError& error) {
    state.refuse_leftovers();  // A misspelt flag explains a missing one.
    state.refuse(fmt::format("{}.", error.what()));
  } catch (const std::logic_error&) {  // CLI11 lets std::stoll's refusal of `--tied=maybe` through.
    state.refuse("a flag that is on or off takes no value, other than true or false.");
  }
  state.refuse_leftovers();

  Context context = state.context;
  context.cancelled = interrupted;
  if (!state.quiet) {
    const auto display = std::make_shared<ProgressDisplay>();
    context.on_progress = [display](const Progress& progress) { display->show(progress); };
    context.on_note = [display](std::string_view text) { display->note(text); };
    const auto said = std::make_shared<std::set<std::string>>();  // Rows may be conformed more than once.
    context.on_warning = [display, said](std::string_view text) {
      if (said->emplace(text).second) display->note(text);
    };
  }
  return state.context = context;
}

void Arguments::warn(std::string_view text) const {
  state_->context.warn(text);
}

void Arguments::require_output(const fs::path& path) const {
  if (path == "-") throw InputError("this output cannot go to standard output. Give -o the name of a file.");
  require_writable(path);
}

bool Arguments::wants_json() const {
  return state_->json;
}

}  // namespace cda::cli
