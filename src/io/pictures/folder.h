#pragma once

#include "cda/data.h"
#include "io/source.h"

namespace cda {

Dataset read_pictures(const Source& source);

}  // namespace cda
