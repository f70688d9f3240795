#include "training_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/text.h"

namespace cda::cli {
namespace {

std::string placeholder(const OptionInfo& option) {
  if (option.kind == OptionInfo::Kind::choice) return fmt::format("{}", fmt::join(option.choices, "|"));
  const std::string_view item = option.kind == OptionInfo::Kind::integer ? "N" : "X";
  return option.is_list ? fmt::format("{0}[,{0}...]", item) : std::string(item);
}

}  // namespace

void add_training_flags(Arguments& arguments, Options& options) {
  arguments.group("Training options (the preset fills in those left out)");
  for (const OptionInfo& option : describe_options()) {
    const auto set = [&options, name = option.name](const std::string& text) {
      set_option(options, name, text);
    };
    if (option.kind == OptionInfo::Kind::boolean) {
      arguments.toggle(hyphenated(option.name), option.help, [set](bool on) { set(on ? "true" : "false"); });
    } else {
      arguments.value({"--" + hyphenated(option.name), placeholder(option), option.help}, set);
    }
  }
}

}  // namespace cda::cli
