#pragma once

#include <filesystem>
#include <string_view>

namespace cda {

/// The name of a picture's format, such as "PNG" or "TIFF", by the file's first bytes or else by its
/// extension. Empty for a file that is no picture.
std::string_view picture_format(const std::filesystem::path& path);

/// The same by the extension alone.
std::string_view picture_format_by_name(const std::filesystem::path& path);

}  // namespace cda
