#include "tasks/table/column_fits.h"

#include "modality/table/conditionals.h"
#include "modality/table/trust.h"
#include "model/folds.h"
#include "tasks/predictor.h"
#include "tasks/table/structural_gaps.h"

namespace cda {
namespace {

void fit_column(const Conditionals& conditionals, const Matrix& rows,
                const Conditionals::Predictions& predictions, std::size_t j, ColumnFit& fit) {
  const Marginal& marginal = conditionals.marginal(j);
  std::vector<std::size_t> known;
  std::vector<Evidence> evidence;
  std::vector<std::size_t> classes;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    if (!marginal.knows(rows(i, j))) continue;
    known.push_back(i);
    evidence.push_back(conditionals.evidence(predictions, i, j));
    classes.push_back(marginal.class_of(rows(i, j)));
  }
  fit.trust = fit_trust(marginal, evidence, classes);
  fit.cells = known.size();
  if (known.empty()) return;

  const auto error_of = [&](const auto& guess) {
    double sum = 0;
    for (const std::size_t i : known) {
      const double miss = static_cast<double>(guess(i)) -
                          (marginal.varies() ? marginal.range().fence().clip(rows(i, j)) : rows(i, j));
      sum += marginal.is_number() ? miss * miss : miss != 0;
    }
    sum /= static_cast<double>(known.size());
    return static_cast<float>(marginal.is_number() ? std::sqrt(sum) : sum);
  };
  const float usual =
      marginal.is_number() ? marginal.mean : conditionals.nameable(Distribution(marginal), j).estimate();
  fit.error = error_of([&](std::size_t i) {
    return conditionals.nameable(conditionals.distribution(predictions, i, j), j).estimate();
  });
  fit.baseline = error_of([&](std::size_t /*i*/) { return usual; });
}

}  // namespace

void fit_columns(Model& model, const Rows& training, const Rows& unseen, std::size_t all,
                 const Context& context) {
  const Autoencoder& autoencoder = model.layers.front();
  const std::vector<Marginal>& marginals = find_transform<CellCoding>(autoencoder.transforms)->marginals;
  const Matrix sample = training.to_matrix();
  const Matrix held_out = without_twins(unseen).to_matrix();
  model.column_fits.assign(autoencoder.width, {});
  for (std::size_t j = 0; const std::size_t width : GaussianModel::widths_for(marginals, sample.rows()))
    model.column_fits[j++].gaussian_width = width;
  model.gaussians = GaussianModel(marginals, model.column_fits).fit(sample, autoencoder.members.size());
  context.poll();

  const Predictor predictor(autoencoder, context);
  const Chunk chunk{model, predictor, 0};
  const Conditionals conditionals(chunk);
  const Conditionals::Predictions predictions =
      conditionals.of_all(held_out, conditionals.blind_members(held_out));
  context.poll();
  const std::vector<std::optional<StructuralGap>> structural = structural_gaps(sample);
  in_parallel(autoencoder.width, [&](std::size_t j) {
    ColumnFit& fit = model.column_fits[j];
    fit_column(conditionals, held_out, predictions, j, fit);
    fit.known = fit.cells * all / held_out.rows();
    const std::vector<Column>& columns = model.schema.columns;
    const auto is_rare = [&](const StructuralGap& rule) {
      return !columns.empty() && columns[rule.column].folded &&
             rule.value >= static_cast<float>(columns[rule.column].named_categories().size());
    };
    if (structural[j] && !is_rare(*structural[j])) fit.structural = structural[j];
  });
}

}  // namespace cda
