// libFuzzer's target. CDA_FUZZ_FILE names the file that each input is saved as, and so chooses the parser.
// An input may be refused with a cda::Error, or else must stand being used.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

#include "cda/classifier.h"
#include "cda/data.h"
#include "cda/error.h"
#include "cda/features.h"
#include "cda/report.h"
#include "cda/tasks.h"
#include "cda/train.h"
#include "io/text_labels.h"
#include "model/tensor_file.h"
#include "train/checkpoint.h"

namespace {

using namespace cda;

constexpr std::size_t most_rows = 20;

/// One refusal should not hide what a later use would find.
template <class... Uses>
void try_each(const Uses&... uses) {
  const auto attempt = [](const auto& use) {
    try {
      use();
    } catch (const Error&) {
      // This is how bad input should end.
    }
  };
  (attempt(uses), ...);
}

Rows some_rows(std::size_t width) {
  return Rows(Matrix(3, width, 0.5F));
}

void use_model(const Model& model) {
  const Rows rows = some_rows(model.input_width());
  try_each([&] { decode(model, Rows(encode(model, rows))); }, [&] { denoise(model, rows); },
           [&] { impute(model, Rows(Matrix(1, model.input_width(), NAN))); }, [&] { score(model, rows); },
           [&] { sample(model, 2); }, [&] { to_onnx(model); }, [&] { report_html(model); },
           [&] { OnlineTrainer(model).pass(rows, {}, {}); });
}

void use_patch_model(const PatchModel& model) {
  Raster picture{16, 16, model.channels, model.depth, std::vector<float>(256 * model.channels, 1)};
  picture.values[0] = NAN;
  try_each([&] { denoise(model, picture, gaussian_noise(1, model.channels)); },
           [&] { inpaint(model, picture); }, [&] { inspect(model, picture); });
}

void read_stored(std::string_view bytes) {
  if (has_kind(bytes, "patch model")) return use_patch_model(deserialize_patch_model(bytes));
  if (has_kind(bytes, "checkpoint")) return use_model(deserialize_checkpoint(bytes, "it").model);
  if (!has_kind(bytes, "classifier")) return use_model(deserialize_model(bytes));
  const Classifier classifier = deserialize_classifier(bytes);
  to_onnx(classifier);
  predict(classifier, some_rows(classifier.model.input_width()));
}

void use_table(const Table& table) {
  table.description();
  for (std::size_t row = 0; row < std::min(table.row_count(), most_rows); ++row) table.cells(row);
  const auto last_cell = [&](std::size_t) {
    return std::vector<CellChange>{{table.layout().names.size() - 1, "x"}};
  };
  std::ostringstream output;
  table.write("-", last_cell, output);
}

void read_rows(const std::filesystem::path& path, const ReadOptions& options) {
  const Dataset data = read_dataset(path, options);
  std::vector<float> row(data.rows.width());
  for (std::size_t i = 0; i < std::min(data.rows.count(), most_rows); ++i) data.rows.read(i, row);
  if (data.labels) data.labels->validate();
  if (data.table) use_table(*data.table);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::filesystem::path path = std::getenv("CDA_FUZZ_FILE");
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (path.extension() == ".safetensors") {
    try_each([&] { read_stored(bytes); });
    return 0;
  }
  std::ofstream(path, std::ios::binary) << bytes;
  if (path.stem() == "labels") {
    try_each([&] {
      InputStream stream(path);
      read_text_labels(stream, some_rows(1));
    });
  } else if (path.stem() == "features") {
    const std::filesystem::path matrix = path.parent_path() / "matrix.mtx";
    std::ofstream(matrix) << "%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n2 3\n";
    try_each([&] { read_rows(matrix, {}); });
  } else {
    try_each([&] { read_rows(path, {.label_column = size % 2 == 0 ? "" : "last"}); });
  }
  return 0;
}
