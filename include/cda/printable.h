#pragma once

#include <string>
#include <string_view>

namespace cda {

/// The text as a terminal may be shown it. Line ends and tabs stay. Any other control code is spelt as in
/// JSON, such as \u001b, so that JSON keeps its meaning. A byte that is not UTF-8 is spelt such as \x9b.
std::string printable(std::string_view text);

}  // namespace cda
