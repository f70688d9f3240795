// Tables under the by-column loss, which rebuilds every cell of a row under any noise.

#include <algorithm>

#include "modality/table/bins.h"
#include "modality/table/table.h"
#include "model/likelihood.h"

namespace cda {
namespace {

constexpr float least_probability = 1e-12F;

const ColumnCoding& coding_of(const Autoencoder& autoencoder) {
  return dynamic_cast<const ColumnCoding&>(*autoencoder.transforms[0]);
}

class ByColumnModality final : public TableModality {
 public:
  void add_defaults(const Options& /*options*/, const DataSummary& data, Config& config) const override {
    config.bins = std::clamp<std::size_t>(std::min(data.rows / 50, 2000 / data.width), 1, 32);
  }

  void fit(Autoencoder& autoencoder, const Rows& rows, const Context& /*context*/) const override {
    autoencoder.transforms = {std::make_shared<ColumnCoding>(
        fit_codings(fitted_rows(rows, autoencoder.config), autoencoder.config.bins))};
  }

  Rows targets(const Autoencoder& autoencoder, const Rows& clean, const Rows& /*noisy*/,
               const Rows& /*inputs*/, const Context& /*context*/) const override {
    return coding_of(autoencoder).coded(clean, Clip::to_fence);
  }

  // A number: (z − x)², in standard deviations. A category: −log p / 4, as training weighs it. A gap: 0.
  Matrix errors(const Autoencoder& autoencoder, const Matrix& rows, Batch means,
                bool is_fenced) const override {
    Matrix errors(rows.rows(), rows.cols());
    for (std::size_t j = 0; const Coding& coding : coding_of(autoencoder).codings) {
      for (std::size_t i = 0; i < rows.rows(); ++i) {
        const float x = rows(i, j);
        const float* z = &means.values(i, autoencoder.network.outputs[j].first);
        if (coding.is_number() && !std::isnan(x)) {
          errors(i, j) =
              std::pow(*z - standard_score(coding, x, is_fenced ? Clip::to_fence : Clip::never), 2.0F);
        } else if (x >= 0 && x < static_cast<float>(coding.classes)) {
          errors(i, j) =
              -std::log(std::max(z[static_cast<std::size_t>(x)], least_probability)) / value_weight;
        }
      }
      ++j;
    }
    return errors;
  }

 private:
  float redrawn_share(const Config& config) const override {
    return static_cast<float>(std::min(config.noise.front(), 0.5));
  }

  Filler filler(const Chunk& chunk, const Matrix& rows, std::span<const Key> /*guesses*/,
                bool /*has_doubt*/) const override {
    return [&chunk, means = chunk.network.means(chunk.network.inputs_of(rows).values, {})](
               std::size_t i, std::size_t j, std::optional<Key> key) {
      const std::vector<Column>& columns = chunk.model.schema.columns;
      const Output& run = chunk.network.autoencoder.network.outputs[j];
      const bool skips_pool =
          !columns.empty() && columns[j].folded && run.size > 1;  // It has no name to give.
      return cell_from(coding_of(chunk.network.autoencoder).codings[j],
                       means.row(i).subspan(run.first, run.size - (skips_pool ? 1 : 0)), key);
    };
  }
};

}  // namespace

const Modality& by_column_modality() {
  static const ByColumnModality modality;
  return modality;
}

}  // namespace cda
