#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cda {

/// Such as "60,000".
std::string with_commas(std::size_t number);
/// Such as "1 row" or "60,000 rows".
std::string counted(std::size_t number, std::string_view noun);
/// An option's name as the command spells it: "batch_size" is "batch-size".
std::string hyphenated(std::string name);

}  // namespace cda
