#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "cda/files.h"
#include "cda/raster.h"

namespace cda {

struct TiffPage {
  Raster header;
  std::uint64_t offset = 0;  ///< Of its directory.
};

/// All but thumbnails and a pyramid's smaller levels. Both throw PictureFault.
std::vector<TiffPage> list_tiff(const std::filesystem::path& path);
Raster decode_tiff(const std::filesystem::path& path, std::uint64_t offset);

/// A page for each of the pictures from `first` to `end`, as BigTIFF where that is needed.
void encode_tiff(const Pictures& pictures, std::size_t first, std::size_t end, AtomicFile& file);

}  // namespace cda
