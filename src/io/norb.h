#pragma once

#include "cda/data.h"
#include "io/array.h"
#include "io/source.h"

namespace cda {

/// The binary matrices of NORB, which share only their extension with MATLAB's.
bool starts_as_norb(InputStream& stream);
ArrayHeader read_norb_header(InputStream& stream);

bool is_norb(const std::filesystem::path& path);
/// The middle 64×64 pixels of each stereo pair in "…-dat.mat". Labels are in "…-cat.mat" beside it, which
/// with "…-info.mat" also says which toy each row shows.
Dataset read_norb(const Source& source);

}  // namespace cda
