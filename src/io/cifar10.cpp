#include "io/cifar10.h"

#include <fmt/format.h>

#include <algorithm>

#include "cda/error.h"
#include "core/text.h"
#include "io/array.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr ImageShape cifar_image{.height = 32, .width = 32, .channels = 3, .planar = true};
constexpr std::size_t image_size = cifar_image.height * cifar_image.width * cifar_image.channels;
constexpr std::size_t record_size = 1 + image_size;  // The label, then the pixels.
constexpr int class_count = 10;
constexpr int training_batch_count = 5;

std::vector<fs::path> training_batches(const fs::path& folder) {
  std::vector<fs::path> batches;
  for (int i = 1; i <= training_batch_count; ++i)
    batches.push_back(folder / fmt::format("data_batch_{}.bin", i));
  return batches;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::size_t count_records(const fs::path& batch) {
  if (!is_file(batch)) {
    throw InputError(
        fmt::format("'{}' is missing. Unpack all of cifar-10-binary.tar.gz, or name a single batch file.",
                    batch.string()));
  }
  const std::size_t size = fs::file_size(batch);
  if (size % record_size != 0) {
    throw InputError(
        fmt::format("'{}' is cut off, or is not a CIFAR-10 batch: its {} bytes are not whole records of {}. "
                    "Unpack cifar-10-binary.tar.gz again.",
                    batch.string(), size, record_size));
  }
  return size / record_size;
}

}  // namespace

bool is_cifar10(const fs::path& path) {
  if (!fs::is_directory(path)) return lower_case(path.extension().string()) == ".bin";
  const auto batches = training_batches(path);
  return std::any_of(batches.begin(), batches.end(), is_file);
}

Dataset read_cifar10(const Source& source) {
  source.refuse_label_column();
  const auto batches =
      fs::is_directory(source.path) ? training_batches(source.path) : std::vector{source.path};
  std::vector<std::size_t> counts;
  std::size_t rows = 0;
  for (const fs::path& batch : batches) rows += counts.emplace_back(count_records(batch));

  const auto pixels = allocate_values<std::uint8_t>(rows * image_size, source.name);
  std::vector<std::string> labels;
  for (std::size_t b = 0; b < batches.size(); ++b) {
    InputStream stream(batches[b]);
    for (std::size_t record = 0; record < counts[b]; ++record) {
      const int label = static_cast<unsigned char>(stream.read(1)[0]);
      if (label >= class_count) {
        throw InputError(fmt::format(
            "{} is not a CIFAR-10 batch: record {} has label {}, not 0 to 9. Save other data as .npy.",
            stream.name(), record + 1, label));
      }
      stream.read({reinterpret_cast<char*>(pixels.get() + labels.size() * image_size), image_size});
      labels.push_back(std::to_string(label));
    }
  }
  const std::span<const std::uint8_t> values(pixels.get(), rows * image_size);
  return {Rows(values, image_size, pixels, source.name, cifar_image), Labels::from_text(labels)};
}

}  // namespace cda
