#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cda {

/// " Did you mean 'x'?", with the known word that `word` is a likely slip for, or else nothing.
std::string did_you_mean(std::string_view word, std::span<const std::string> known);

}  // namespace cda
