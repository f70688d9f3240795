#include "tasks/score/table_scores.h"

#include <array>

#include "data/sampling.h"
#include "modality/table/conditionals.h"
#include "model/folds.h"
#include "tasks/predictor.h"
#include "tasks/score/bulk.h"

namespace cda {
namespace {

constexpr float farthest_number = 1e6;  // In standard deviations. It keeps a distance finite.
constexpr double largest_term = 1e30;

/// Each cell's part of the two terms: (log p)² for its p-value, and the squared distance from the bulk.
using Terms = std::array<Matrix, 2>;

std::vector<std::size_t> varying_numbers(const Conditionals& conditionals, std::size_t width) {
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < width; ++j) {
    if (conditionals.marginal(j).varies()) columns.push_back(j);
  }
  return columns;
}

/// A gap counts as its expected value, so that it makes no row odd.
Matrix standard_numbers(const Conditionals& conditionals, const Conditionals::Predictions& predictions,
                        const Matrix& rows) {
  const std::vector<std::size_t> columns = varying_numbers(conditionals, rows.cols());
  Matrix numbers(rows.rows(), columns.size());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t n = 0; const std::size_t j : columns) {
      const double x =
          std::isnan(rows(i, j)) ? conditionals.distribution(predictions, i, j).mean() : rows(i, j);
      const Marginal& marginal = conditionals.marginal(j);
      numbers(i, n++) = static_cast<float>(
          std::clamp<double>((x - marginal.mean) / marginal.spread, -farthest_number, farthest_number));
    }
  }
  return numbers;
}

Terms terms_of(const Conditionals& conditionals, std::span<const Bulk> bulks, const Matrix& rows) {
  const std::vector<std::size_t> members = conditionals.blind_members(rows);
  const Conditionals::Predictions predictions = conditionals.of_all(rows, members);
  const std::vector<std::size_t> columns = varying_numbers(conditionals, rows.cols());
  const Matrix numbers = standard_numbers(conditionals, predictions, rows);
  Terms terms{Matrix(rows.rows(), rows.cols()), Matrix(rows.rows(), rows.cols())};
  in_parallel(rows.rows(), [&](std::size_t i) {
    for (std::size_t j = 0; j < rows.cols(); ++j)
      terms[0](i, j) =
          static_cast<float>(std::pow(std::log(conditionals.p_value(predictions, i, j, rows(i, j))), 2));
    if (bulks.empty()) return;
    const std::vector<float> parts = distance_parts(bulks[members[i]], numbers.row(i));
    for (std::size_t n = 0; n < columns.size(); ++n)
      terms[1](i, columns[n]) = std::isnan(rows(i, columns[n])) ? 0 : parts[n];
  });
  return terms;
}

// score = ½ Σ (term / median)^power. A cell has as much of each summand as it has of the term.
Matrix score_parts(const Terms& terms, const Matrix& scales) {
  Matrix parts(terms[0].rows(), terms[0].cols());
  for (std::size_t t = 0; t < terms.size(); ++t) {
    for (std::size_t i = 0; i < parts.rows(); ++i) {
      const double term = score_of(terms[t].row(i));
      const double summand =
          std::min(std::pow(term / scales(0, 2 * t), scales(0, 2 * t + 1)), largest_term) / 2;
      for (std::size_t j = 0; term > 0 && j < parts.cols(); ++j)
        parts(i, j) += static_cast<float>(summand * terms[t](i, j) / term);
    }
  }
  return parts;
}

/// The powers give both terms the same spread: a factor of e from the lower quartile to the upper.
Matrix scales_of(const Terms& terms) {
  Matrix scales(1, 2 * terms.size());
  for (std::size_t t = 0; t < terms.size(); ++t) {
    std::vector<float> sums;
    for (std::size_t i = 0; i < terms[t].rows(); ++i)
      sums.push_back(std::max(score_of(terms[t].row(i)), 0.1F));
    std::ranges::sort(sums);
    scales(0, 2 * t) = sums[sums.size() / 2];
    scales(0, 2 * t + 1) =
        1 / std::clamp(std::log(sums[sums.size() * 3 / 4] / sums[sums.size() / 4]), 0.25F, 4.0F);
  }
  return scales;
}

std::vector<Bulk> bulks_of(const Conditionals& conditionals, const Matrix& rows, const Config& config) {
  const std::vector<std::size_t> blind = conditionals.blind_members(rows);
  const Matrix numbers = standard_numbers(conditionals, conditionals.of_gaps(rows, blind), rows);
  if (numbers.empty() || rows.rows() < 20) return {};  // Their mean would give fewer away.
  const std::vector<std::uint8_t> folds =
      folds_of(Rows(rows.values(), rows.cols()), fold_count(config.members));
  std::vector<Bulk> bulks(config.members);
  in_parallel(bulks.size(), [&](std::size_t k) {
    const std::vector<std::size_t> own = rows_by_fold(folds, k, false);
    bulks[k] = fit_bulk(
        own.empty() ? numbers : Rows(numbers.values(), numbers.cols()).select(own).to_matrix(), config.seed);
  });
  return bulks;
}

}  // namespace

Detector table_detector(const Model& model, const Rows& training, const Rows& compared,
                        const Context& context) {
  const Autoencoder& first = model.layers.front();
  const Predictor predictor(first, context);
  const Chunk chunk{model, predictor, 0};
  const Conditionals conditionals(chunk);
  Detector detector{.scores = {1, compared.count()},
                    .bulks = bulks_of(conditionals, training.to_matrix(), first.config)};
  context.poll();
  const Terms terms = terms_of(conditionals, detector.bulks, compared.to_matrix());
  detector.scales = scales_of(terms);
  const Matrix parts = score_parts(terms, detector.scales);
  for (std::size_t i = 0; i < parts.rows(); ++i) detector.scores(0, i) = score_of(parts.row(i));
  std::ranges::sort(detector.scores.values());
  return detector;
}

void for_each_table_score(const Model& model, const Rows& rows, const Context& context,
                          const LevelErrors::Visit& visit) {
  const Detector detector = model.detector.value_or(Detector{.scales = {1, 4, 1}});
  for_each_chunk(model, rows.count(), "scoring", context, [&](const Chunk& chunk, std::size_t count) {
    visit(chunk.first, score_parts(terms_of(Conditionals(chunk), detector.bulks,
                                            slice_of(rows, chunk.first, count).to_matrix()),
                                   detector.scales));
  });
}

}  // namespace cda
