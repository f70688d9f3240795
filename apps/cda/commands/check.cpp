#include "cda/engine.h"

#include "command.h"

namespace cda::cli {
namespace {

Outcome run_check(Arguments& arguments) {
  const EngineCheck check = check_engine(arguments.parse());

  std::string text =
      fmt::format("Engine           {}\nInstruction set  {}\n\nResult  Difference  Tolerance  Case\n",
                  check.engine, check.instruction_set);
  std::vector<Json> cases;
  for (const CheckCase& one : check.cases) {
    text += fmt::format("{:<8}{:<12.1e}{:<11.1e}{}\n", one.passed ? "ok" : "FAILED", one.difference,
                        one.tolerance, one.name);
    cases.push_back(Json::object({{"name", one.name},
                                  {"difference", one.difference},
                                  {"tolerance", one.tolerance},
                                  {"passed", one.passed}}));
  }
  text += check.passed() ? "\nThe engine agrees with the reference.\n"
                         : "\nThe engine disagrees with the reference. Please report this output; "
                           "--device reference is slow but right.\n";
  return {text,
          Json::object({{"engine", check.engine},
                        {"instruction_set", check.instruction_set},
                        {"passed", check.passed()},
                        {"cases", cases}}),
          check.passed()};
}

}  // namespace

Command check_command() {
  return {"Compare this machine's engine with the float64 reference", "cda check", run_check};
}

}  // namespace cda::cli
