#include "modality/counts/genes.h"

#include <cmath>
#include <numeric>

#include "cda/error.h"
#include "modality/counts/batches.h"

namespace cda {
namespace {

/// Adds Σ (x − μ)² / (μ + μ² / θ) over the cells to each gene's score: the squared Pearson residuals of
/// Lause, Berens and Kobak (2021), where μ is the cell's total times the gene's share. No one cell may count
/// for much.
void add_residuals(const Rows& cells, std::vector<double>& scores, std::vector<double>& molecules) {
  constexpr float theta = 10;
  std::vector<float> row(cells.width());
  std::vector<float> sums(cells.width());
  for (std::size_t i = 0; i < cells.count(); ++i) {
    cells.read(i, row);
    std::ranges::transform(sums, row, sums.begin(), std::plus());
  }
  std::ranges::transform(molecules, sums, molecules.begin(), std::plus());
  const double all = std::reduce(sums.begin(), sums.end(), 1e-30);
  const auto most = static_cast<float>(cells.count()) * 0.1F;
  for (std::size_t i = 0; i < cells.count(); ++i) {
    cells.read(i, row);
    const auto size = static_cast<float>(std::reduce(row.begin(), row.end()) / all);
    for (std::size_t j = 0; j < row.size(); ++j) {
      const float mean = size * sums[j] + 1e-9F;
      scores[j] += std::min((row[j] - mean) * (row[j] - mean) / (mean + mean * mean / theta), most);
    }
  }
}

}  // namespace

VariableGenes variable_genes(const Rows& cells, std::size_t count, const Context& context) {
  std::vector<double> scores(cells.width());
  std::vector<double> molecules(cells.width());
  for (const CellBatch& batch : batches_of(cells)) {
    add_residuals(cells.select(batch.rows), scores, molecules);
    context.poll();
  }
  const double all = std::reduce(molecules.begin(), molecules.end());
  if (all == 0) throw InputError(cells.name() + " has no molecule in any cell. Give raw counts.");
  VariableGenes chosen{.shares = Matrix(1, cells.width())};
  for (std::size_t j = 0; j < cells.width(); ++j) {
    chosen.shares(0, j) = static_cast<float>(molecules[j] / all);
    if (molecules[j] > 0) chosen.genes.push_back(j);
  }
  std::ranges::stable_sort(chosen.genes, std::greater(), [&](std::size_t j) { return scores[j]; });
  if (count > 0 && count < chosen.genes.size()) chosen.genes.resize(count);
  std::ranges::sort(chosen.genes);
  return chosen;
}

}  // namespace cda
