#include "completion.h"

#include <algorithm>

#include "cda/error.h"

namespace cda::cli {
namespace {

std::vector<Argument> flags_of(const std::string& name, const Command& command) {
  Arguments arguments(name, command.summary, command.examples, {"--help"});
  try {
    command.run(arguments);
  } catch (const HelpRequested& request) {
    return request.flags;
  }
  return {};
}

}  // namespace

std::string completion_script(std::string_view shell,
                              const std::vector<std::pair<std::string, Command>>& commands) {
  if (shell != "bash" && shell != "zsh")
    throw InputError("completion is for bash or zsh, as in 'cda completion bash'.");
  std::string names;
  std::string cases;
  for (const auto& [name, command] : commands) {
    names += name + ' ';
    std::string flags;
    for (Argument& flag : flags_of(name, command)) {
      flags += ' ' + flag.name;
      if (flag.placeholder.find('|') == std::string::npos) continue;
      std::ranges::replace(flag.placeholder, '|', ' ');
      cases += fmt::format("    '{} {} '*) choices='{}' ;;\n", name, flag.name, flag.placeholder);
    }
    cases += fmt::format("    '{} '*' -'*) choices='{}' ;;\n", name, flags.substr(1));
  }
  return fmt::format(R"sh({}_cda() {{
  local choices= word="${{COMP_WORDS[COMP_CWORD]}}" last="${{COMP_WORDS[COMP_CWORD-1]}}"
  [ "$word" = = ] && word=  # bash splits --flag=value into three words.
  [ "$last" = = ] && last="${{COMP_WORDS[COMP_CWORD-2]}}"
  case "${{COMP_WORDS[1]}} $last $word" in
    'completion completion '*) choices='bash zsh' ;;
{}  esac
  [ "$COMP_CWORD" = 1 ] && choices='{}completion --help --version'
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _cda cda
)sh",
                     shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "", cases, names);
}

}  // namespace cda::cli
