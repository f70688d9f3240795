#include "io/pictures/tiff.h"

#include <fmt/format.h>
#include <tiffio.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdlib>
#include <memory>

#include "cda/error.h"
#include "io/pictures/samples.h"

namespace cda {
namespace {

/// An open file, and the first error that libtiff has met in it.
class Tiff {
 public:
  explicit Tiff(const std::filesystem::path& path) {
    // Unmapped, since a mapping would count as a copy of the picture.
    tiff_.reset(TIFFOpenExt(path.c_str(), "rm", options().get()));
    require(tiff_ != nullptr);
  }
  Tiff(AtomicFile& file, bool is_big) : is_output_(true) {
    tiff_.reset(TIFFFdOpenExt(dup(fileno(file.stream())), "", is_big ? "w8" : "w", options().get()));
    require(tiff_ != nullptr);
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  TIFF* get() const { return tiff_.get(); }

  void require(bool succeeded) const {
    if (succeeded) return;
    if (is_output_)
      throw IoError(fmt::format("writing a TIFF file failed: {}. Make room, or write elsewhere.", error_));
    refuse_damaged_picture(error_.empty() ? "it is cut off" : error_);
  }

  template <class T>
  T field(std::uint32_t tag, T fallback = {}) const {
    TIFFGetField(get(), tag, &fallback);
    return fallback;
  }

  template <class... Values>
  void set(std::uint32_t tag, Values... values) const {
    require(TIFFSetField(get(), tag, values...) != 0);
  }

 private:
  std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options() {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, tmsize_t{1} << 31);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options, [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    TIFFOpenOptionsSetErrorHandlerExtR(
        options,
        [](TIFF*, void* place, const char*, const char* format, va_list values) {
          std::array<char, 200> text{};
          std::vsnprintf(text.data(), text.size(), format, values);
          if (auto& error = *static_cast<std::string*>(place); error.empty()) error = text.data();
          return 1;
        },
        &error_);
    return {options, TIFFOpenOptionsFree};
  }

  bool is_output_ = false;
  std::string error_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

std::uint16_t samples_of(const Tiff& tiff) {
  return tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
}

bool is_from_imagej(std::string_view description) {
  return description.starts_with("ImageJ");
}

/// ImageJ's palette only shows the intensities, which are the data.
std::uint16_t photometric_of(const Tiff& tiff) {
  const auto stated = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool is_a_view =
      stated == PHOTOMETRIC_PALETTE && is_from_imagej(tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""));
  return is_a_view ? PHOTOMETRIC_MINISBLACK : stated;
}

/// What the first sample after the colours is.
std::uint16_t extra_sample_of(const Tiff& tiff) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

/// Of grey or RGB samples in whole bytes. Others, such as a palette's, libtiff turns into 8-bit RGB.
std::optional<Depth> plain_depth(const Tiff& tiff) {
  const auto bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const auto format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  if (photometric_of(tiff) > PHOTOMETRIC_RGB || bits < 8) return {};
  const char kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
  if (const auto depth = depth_of(kind, bits / 8); depth && bits % 8 == 0 && format <= SAMPLEFORMAT_VOID)
    return depth;
  throw PictureFault(
      fmt::format("has a rare type of sample, of {} bits. Save it as 16-bit or float32", bits));
}

Raster header_of_page(const Tiff& tiff) {
  const std::optional<Depth> depth = plain_depth(tiff);
  const auto photometric = photometric_of(tiff);
  Raster raster =
      header_of(tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH), tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                photometric < PHOTOMETRIC_RGB ? 1 : 3, depth.value_or(Depth::uint8));
  PictureTags& tags = raster.tags;
  tags.x_resolution = tiff.field<float>(TIFFTAG_XRESOLUTION);
  tags.y_resolution = tiff.field<float>(TIFFTAG_YRESOLUTION);
  tags.unit = PictureTags::Unit{tiff.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH)};
  tags.orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION);
  if (!depth) return raster;

  const std::uint16_t extra = extra_sample_of(tiff);
  const bool has_alpha = extra != EXTRASAMPLE_UNSPECIFIED || (raster.channels == 3 && samples_of(tiff) == 4);
  if (samples_of(tiff) != raster.channels + (has_alpha ? 1 : 0) ||
      tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw PictureFault(
        "has channels that are not grey, RGB or alpha. Save each channel as a page of its own");
  }
  tags.description = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  tags.is_planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  tags.is_inverted = photometric == PHOTOMETRIC_MINISWHITE;
  tags.alpha = PictureTags::Alpha{extra};
  const char* profile = nullptr;
  if (std::uint32_t size = 0; TIFFGetField(tiff.get(), TIFFTAG_ICCPROFILE, &size, &profile) != 0)
    tags.colour_profile.assign(profile, size);
  return raster;
}

/// A strip or a tile, of all channels or of one.
struct TiffBlock {
  std::size_t top = 0;
  std::size_t left = 0;
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channel = 0;
  std::size_t channels = 0;
};

template <class T>
void read_block(const Tiff& tiff, const TiffBlock& block, Raster& raster) {
  const std::size_t lines = std::min(block.height, raster.height - block.top);
  std::vector<T> samples(lines * block.width * block.channels);
  const auto size = static_cast<tmsize_t>(samples.size() * sizeof(T));
  TIFF* file = tiff.get();
  tiff.require(
      size == (TIFFIsTiled(file) != 0
                   ? TIFFReadEncodedTile(file, TIFFComputeTile(file, block.left, block.top, 0, block.channel),
                                         samples.data(), size)
                   : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, block.top, block.channel),
                                          samples.data(), size)));
  for (std::size_t y = 0; y < lines; ++y) {
    const T* sample = &samples[y * block.width * block.channels];
    for (std::size_t x = block.left; x < std::min(block.left + block.width, raster.width); ++x) {
      for (std::size_t c = block.channel; c < block.channel + block.channels; ++c)
        set_sample(raster, (block.top + y) * raster.width + x, c, *sample++);
    }
  }
  Interruptible::advance(size);
}

void read_plain_samples(const Tiff& tiff, Raster& raster) {
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;
  TiffBlock block{.height = tiff.field<std::uint32_t>(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                                                      raster.height),
                  .width = is_tiled ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : raster.width,
                  .channels = raster.tags.is_planar ? 1U : samples_of(tiff)};
  if (block.height == 0 || block.width == 0 || block.width > raster.width + 4096)
    refuse_damaged_picture("its tiles have an absurd size");
  make_room(raster, samples_of(tiff) > raster.channels);
  for (; block.channel < samples_of(tiff); block.channel += block.channels) {
    for (block.top = 0; block.top < raster.height; block.top += block.height) {
      for (block.left = 0; block.left < raster.width; block.left += block.width)
        with_type_of(raster.depth, [&](auto sample) { read_block<decltype(sample)>(tiff, block, raster); });
    }
  }
}

void read_as_rgb(const Tiff& tiff, Raster& raster) {
  make_room(raster, extra_sample_of(tiff) != EXTRASAMPLE_UNSPECIFIED);
  raster.tags.alpha = PictureTags::Alpha::premultiplied;
  std::vector<std::uint32_t> pixels(raster.pixels());
  tiff.require(TIFFReadRGBAImageOriented(tiff.get(), raster.width, raster.height, pixels.data(),
                                         std::max<int>(raster.tags.orientation, ORIENTATION_TOPLEFT),
                                         1) != 0);
  for (std::size_t pixel = 0; pixel < pixels.size(); ++pixel) {
    for (std::size_t c = 0; c < raster.channels; ++c)
      set_sample(raster, pixel, c, pixels[pixel] >> 8 * c & 0xFF);
    if (!raster.alpha.empty()) raster.alpha[pixel] = TIFFGetA(pixels[pixel]);
  }
}

/// MetaMorph gives only the first page a directory. So may tifffile, and ImageJ past 4 GB.
void require_all_pages(const Tiff& tiff, const std::vector<TiffPage>& pages) {
  constexpr std::uint32_t metamorph_planes = 33629;
  constexpr std::string_view key = "\nimages=";
  const std::string& text = pages[0].header.tags.description;
  const std::size_t at = is_from_imagej(text) ? text.find(key) : text.npos;
  const bool is_of_metamorph = TIFFFindField(tiff.get(), metamorph_planes, TIFF_ANY) != nullptr;
  std::uint32_t planes = 0;
  if (const void* values = nullptr; is_of_metamorph)
    TIFFGetField(tiff.get(), metamorph_planes, &planes, &values);
  if (planes > pages.size() || text.find(R"("truncated": true)") != text.npos ||
      (at != text.npos && std::strtoull(&text[at + key.size()], nullptr, 10) > pages.size()))
    throw PictureFault("is a stack that lists only some of its pages. Save it as BigTIFF or OME-TIFF");
}

/// OME's description may name the file that holds the pixels, which would then be the input.
std::string without_file_names(std::string description) {
  constexpr std::string_view end = "</UUID>";
  for (std::size_t at = 0; (at = description.find("<UUID", at)) != std::string::npos &&
                           description.find(end, at) != std::string::npos;)
    description.erase(at, description.find(end, at) + end.size() - at);
  return description;
}

void set_tiff_tags(const Tiff& tiff, const PictureTags& tags) {
  if (tags.x_resolution > 0) {
    tiff.set(TIFFTAG_XRESOLUTION, tags.x_resolution);
    tiff.set(TIFFTAG_YRESOLUTION, tags.y_resolution);
    tiff.set(TIFFTAG_RESOLUTIONUNIT, static_cast<int>(tags.unit));
  }
  if (tags.orientation != 0) tiff.set(TIFFTAG_ORIENTATION, tags.orientation);
  if (!tags.description.empty()) tiff.set(TIFFTAG_IMAGEDESCRIPTION, tags.description.c_str());
  if (const std::string& profile = tags.colour_profile; !profile.empty())
    tiff.set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()), profile.data());
}

template <class T>
void write_page(const Tiff& tiff, const Raster& raster) {
  const PictureTags& tags = raster.tags;
  const std::size_t samples = samples_in_a_pixel(raster);
  tiff.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(raster.height));
  tiff.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(raster.width));
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(samples));
  tiff.set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(T)));
  tiff.set(TIFFTAG_SAMPLEFORMAT, std::is_floating_point_v<T> ? SAMPLEFORMAT_IEEEFP
                                 : std::is_signed_v<T>       ? SAMPLEFORMAT_INT
                                                             : SAMPLEFORMAT_UINT);
  tiff.set(TIFFTAG_PHOTOMETRIC, raster.channels == 3 ? PHOTOMETRIC_RGB
                                : tags.is_inverted   ? PHOTOMETRIC_MINISWHITE
                                                     : PHOTOMETRIC_MINISBLACK);
  tiff.set(TIFFTAG_PLANARCONFIG, tags.is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  tiff.set(TIFFTAG_ROWSPERSTRIP, 64);
  const auto extra = static_cast<std::uint16_t>(tags.alpha);
  if (!raster.alpha.empty()) tiff.set(TIFFTAG_EXTRASAMPLES, 1, &extra);
  set_tiff_tags(tiff, tags);
  const std::size_t together = tags.is_planar ? 1 : samples;
  for (std::size_t c = 0; c < samples; c += together) {
    for (std::size_t y = 0; y < raster.height; ++y)
      tiff.require(TIFFWriteScanline(tiff.get(), line_of<T>(raster, y, c, together).data(), y, c) == 1);
  }
  tiff.require(TIFFWriteDirectory(tiff.get()) == 1);
}

}  // namespace

std::vector<TiffPage> list_tiff(const std::filesystem::path& path) {
  const Tiff tiff(path);
  std::vector<TiffPage> pages;
  while (true) {
    if ((tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      pages.push_back({header_of_page(tiff), TIFFCurrentDirOffset(tiff.get())});
    if (TIFFLastDirectory(tiff.get()) != 0) break;
    tiff.require(TIFFReadDirectory(tiff.get()) != 0);
    Interruptible::poll();
  }
  if (pages.empty())
    throw PictureFault("shows only a thumbnail, as a camera's raw file does. Export it as a 16-bit TIFF");
  require_all_pages(tiff, pages);
  return pages;
}

Raster decode_tiff(const std::filesystem::path& path, std::uint64_t offset) {
  const Tiff tiff(path);
  tiff.require(TIFFSetSubDirectory(tiff.get(), offset) != 0);
  Raster raster = header_of_page(tiff);
  plain_depth(tiff) ? read_plain_samples(tiff, raster) : read_as_rgb(tiff, raster);
  return raster;
}

void encode_tiff(const Pictures& pictures, std::size_t first, std::size_t end, AtomicFile& file) {
  std::size_t bytes = 0;
  for (std::size_t i = first; i < end; ++i) {
    const Raster& header = pictures.headers[i];
    bytes += header.pixels() * (header.channels + 1) *
             with_type_of(header.depth, [](auto x) { return sizeof(x); });
  }
  const Tiff tiff(file, bytes > 4'000'000'000);
  for (std::size_t i = first; i < end; ++i) {
    Raster raster = pictures.read(i);
    if (!pictures.is_folder) raster.tags.description = without_file_names(raster.tags.description);
    // Uncompressed, ImageJ would take the pages to follow each other without directories between them.
    if (is_from_imagej(pictures.headers[first].tags.description) && end > first + 1) {
      tiff.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
      tiff.set(TIFFTAG_ZIPQUALITY, 1);
    }
    with_type_of(raster.depth, [&](auto sample) { write_page<decltype(sample)>(tiff, raster); });
  }
}

}  // namespace cda
