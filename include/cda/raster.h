#pragma once

// Pictures at their own size and depth, and their files.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cda/context.h"

namespace cda {

/// The type of a picture's samples in its file.
enum class Depth { uint8, uint16, uint32, int8, int16, int32, float32, float64 };

/// As NumPy spells it.
std::string to_string(Depth depth);
/// The way back. Throws InputError for any other name.
Depth depth_named(std::string_view name);

/// What a file says about its picture, and an output repeats.
struct PictureTags {
  enum class Unit { none = 1, inch, centimetre };
  /// What the channel after the colours is. `other` is such as a saved selection.
  enum class Alpha { other, premultiplied, straight };

  double x_resolution = 0;  ///< Pixels in a unit, or 0.
  double y_resolution = 0;
  Unit unit = Unit::none;
  std::string colour_profile;
  std::string description;  ///< The rest are a TIFF's. Here ImageJ and OME keep a stack's axes and scale.
  std::uint16_t orientation = 0;
  bool is_planar = false;
  bool is_inverted = false;  ///< 0 is white.
  Alpha alpha = Alpha::straight;
};

/// One picture, from left to right and top to bottom.
struct Raster {
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 1;  ///< Grey, or red, green and blue.
  Depth depth = Depth::float32;
  std::vector<float> values;  ///< A pixel's channels lie together. NaN is a lost one.
  std::vector<float> alpha;   ///< Empty if the picture is opaque.
  /// For a depth that float32 would round, the values as they were read. One that stays is written from here.
  std::vector<double> exact;
  PictureTags tags;
  std::string file;  ///< Its path within its folder.
  std::size_t page = 0;

  std::size_t pixels() const { return height * width; }
  /// The greatest sample of 8 or 16 bits without a sign. Other depths have no white.
  std::optional<float> white() const;
};

/// Pictures that are read one at a time, as they are needed.
struct Pictures {
  std::string name;             ///< Quoted, for messages.
  std::vector<Raster> headers;  ///< Without their values.
  std::function<Raster(std::size_t)> read;
  bool is_folder = false;
  std::vector<std::size_t> array_shape;  ///< Of the .npy file that holds them, if one does.
  std::vector<std::string> warnings;

  std::size_t count() const { return headers.size(); }
  /// Such as "cells/a.tif", or "cells/a.tif:2" for a page of a stack.
  std::string name_of(std::size_t index) const;
};

/// Lists a PNG, JPEG or TIFF file, a folder of them, or a .npy array of H×W or N×H×W values, perhaps ×3.
/// It reads each header, and throws InputError, naming the file, for a damaged one or one of too many pixels.
Pictures open_pictures(const std::filesystem::path& path);

/// Whether it is a .npy file that looks like large pictures: a stack, or one in colour.
bool is_array_of_pictures(const std::filesystem::path& path);

struct PictureOutput {
  /// A .tif, .png, .jpg or .npy file, or a folder for files of the same names.
  std::filesystem::path path;
  /// Nothing may be rounded, so in a folder PNG takes the place of JPEG.
  bool is_exact = false;
};

/// Throws InputError if `write_pictures` would refuse these. Call it before long work.
void require_writable(const PictureOutput& output, const Pictures& pictures);

/// Writes each file whole or not at all. Samples are rounded and clipped to their depth.
void write_pictures(const PictureOutput& output, const Pictures& pictures, const Context& context = {});

}  // namespace cda
