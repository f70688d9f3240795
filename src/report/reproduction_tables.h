#pragma once

// An experiment's results as tables of text, for the page and the command alike. The first row is the
// headings.

#include <string>
#include <vector>

#include "cda/reproduce.h"

namespace cda {

using TextTable = std::vector<std::vector<std::string>>;

TextTable quantities_table(const Reproduction& reproduction);
TextTable findings_table(const Reproduction& reproduction);

}  // namespace cda
