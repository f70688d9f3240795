#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/matrix_writer.h"

namespace cda {

/// Whether `destination` is for `write_png`: it ends in .png, or it is a folder, as a name without an
/// extension is taken to be.
bool wants_png(const std::filesystem::path& destination);

/// Throws InputError if `write_png` would refuse `count` images. Call it before long work.
void require_png_writable(const std::filesystem::path& destination, const ImageShape& shape,
                          std::size_t count);

/// A .png file gets all rows as one sheet. A folder, which is made if need be, gets 00001.png and so on,
/// or 00001-cat.png where `sources` has the file that each row came from.
void write_png(const std::filesystem::path& destination, const Matrix& rows, const ImageFormat& format,
               const Context& context = {}, const std::vector<std::string>& sources = {});

}  // namespace cda
