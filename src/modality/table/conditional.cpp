// Tables under the conditional loss: one network predicts each cell from any set of the others.

#include "core/factorisations.h"
#include "core/product.h"
#include "core/threads.h"
#include "modality/table/conditionals.h"
#include "modality/table/fit.h"
#include "modality/table/measurement.h"
#include "modality/table/suspects.h"
#include "modality/table/table.h"

namespace cda {
namespace {

class ConditionalModality final : public TableModality {
 public:
  void add_defaults(const Options& /*options*/, const DataSummary& data, Config& config) const override {
    config.bins = std::clamp<std::size_t>(std::min(data.rows / 15, 4000 / data.width), 4, 32);
  }

  void fit(Autoencoder& autoencoder, const Rows& rows, const Context& /*context*/) const override {
    autoencoder.transforms = {std::make_shared<CellCoding>(
        fit_marginals(fitted_rows(rows, autoencoder.config), autoencoder.config.bins))};
  }

  Rows targets(const Autoencoder& autoencoder, const Rows& clean, const Rows& /*noisy*/,
               const Rows& /*inputs*/, const Context& /*context*/) const override {
    return class_targets(find_transform<CellCoding>(autoencoder.transforms)->marginals, clean);
  }

  // The decoder speaks only of hidden cells. But the features keep a linear path from the inputs, which a
  // ridge regression undoes:  W = (YᵀY + λ I)⁻¹ YᵀX,  over rows whose cells are drawn apart from each other.
  Matrix decode(const Chunk& chunk, const Matrix& features) const override {
    const Conditionals conditionals(chunk);
    Matrix rows(std::max<std::size_t>(8 * features.cols(), 1000), chunk.network.autoencoder.width);
    for (std::size_t j = 0; j < rows.cols(); ++j) {
      const Distribution marginal(conditionals.marginal(j));
      for (std::size_t i = 0; i < rows.rows(); ++i)
        rows(i, j) = marginal.draw(Key(0, Purpose::sampling).at(i).at(j));
    }
    const auto with_constant = [](const Matrix& values) {
      return beside(values, Matrix(values.rows(), 1, 1));
    };
    const Matrix x = chunk.network.inputs_of(rows).values;
    const Matrix y = with_constant(chunk.network.encode(x));
    const auto size = static_cast<Eigen::Index>(y.cols());
    Eigen::MatrixXd gram = Eigen::MatrixXf::Map(multiply(transposed(y), y).data(), size, size).cast<double>();
    gram.diagonal().array() += 1e-4 * gram.diagonal().mean();
    Matrix weights = multiply(transposed(x), y);
    auto by_unit = Eigen::MatrixXf::Map(weights.data(), size,
                                        static_cast<Eigen::Index>(x.cols()));  // Eigen goes by column.
    by_unit = solve_positive(gram, by_unit.cast<double>()).cast<float>();
    return restored(chunk.network.autoencoder.transforms,
                    {multiply(with_constant(features), transposed(weights))});
  }

  Matrix reconstruct(const Chunk& chunk, Matrix rows) const override {
    const Conditionals conditionals(chunk);
    const auto predictions = conditionals.of_all(rows, conditionals.blind_members(rows));
    in_parallel(rows.rows(), [&](std::size_t i) {
      for (std::size_t j = 0; j < rows.cols(); ++j)
        rows(i, j) = conditionals.distribution(predictions, i, j).estimate();
    });
    return rows;
  }

  // A cell that nothing speaks against stays as it is.
  Matrix denoise(const Chunk& chunk, Matrix rows, std::optional<float> /*sigma*/) const override {
    const Conditionals conditionals(chunk);
    const std::vector<std::size_t> members = conditionals.blind_members(rows);
    const auto predictions = conditionals.of_all(rows, members);
    in_parallel(rows.rows(),
                [&](std::size_t i) { remove_measurement_noise(conditionals, predictions, i, rows.row(i)); });
    hide_suspects(conditionals, rows, members);
    fill(chunk, rows, {});
    return rows;
  }

 private:
  float redrawn_share(const Config& /*config*/) const override { return 0.2F; }

  // An estimate takes the mean of the members, and a draw takes one. With doubt, a column's trust and its
  // shares are drawn too:  log share_k has a variance of about 1 / (the rows in class k).
  Filler filler(const Chunk& chunk, const Matrix& rows, std::span<const Key> guesses,
                bool has_doubt) const override {
    const Conditionals conditionals(chunk);
    std::vector<Conditionals::Predictions> outputs;
    std::vector<std::size_t> members;

    for (const Key guess : guesses) members.push_back(guess.high() % conditionals.members());
    for (std::size_t k = 0; k < (guesses.empty() ? conditionals.members() : 1); ++k)
      outputs.push_back(conditionals.of_gaps(rows, guesses.empty() ? std::vector(rows.rows(), k) : members));
    const bool doubts = has_doubt && !guesses.empty() && !chunk.model.column_fits.empty();
    return [=, &chunk, all = std::move(outputs)](std::size_t i, std::size_t j, std::optional<Key> key) {
      const std::optional<Key> doubt = doubts ? std::optional(guesses[i].at(0).at(j)) : std::nullopt;
      Distribution p = conditionals.distribution(all[0], i, j, doubt ? doubt->at(1).normal<float>(0) : 0);
      for (std::size_t k = 1; k < all.size(); ++k)
        p.blend(conditionals.distribution(all[k], i, j), 1 / static_cast<float>(k + 1));
      if (doubt) {
        const auto known = static_cast<float>(chunk.model.column_fits[j].known);
        p.reweigh([&](std::size_t k) {
          return std::exp(doubt->normal<float>(k) /
                          std::sqrt(1 + known * conditionals.marginal(j).shares[k]));
        });
      }
      p = conditionals.nameable(std::move(p), j);
      return key ? p.draw(*key) : p.estimate();
    };
  }
};

}  // namespace

const Modality& table_modality() {
  static const ConditionalModality modality;
  return modality;
}

}  // namespace cda
