#include <fmt/format.h>

#include <set>

#include "cda/error.h"
#include "cda/tasks.h"
#include "core/product.h"
#include "data/sampling.h"
#include "model/folds.h"
#include "tasks/predictor.h"
#include "tasks/table/forest.h"

namespace cda {
namespace {

constexpr std::size_t least_checked_rows = 20;
constexpr std::size_t most_checked_rows = 4000;
constexpr std::size_t most_checked_cells = 400'000;

/// How often one of `high` is above one of `low`, with ties counting half.
double share_above(std::span<const double> high, std::vector<double> low) {
  std::ranges::sort(low);
  double sum = 0;
  for (const double x : high) {
    const auto [first, end] = std::equal_range(low.begin(), low.end(), x);
    sum += static_cast<double>(first - low.begin()) + static_cast<double>(end - first) / 2;
  }
  return sum / static_cast<double>(high.size() * low.size());
}

/// Each number becomes its rank, from 0 to 1. Categories then lie 1 or more apart.
Matrix ranked(Matrix rows, const std::vector<Column>& columns) {
  for (std::size_t j = 0; j < rows.cols(); ++j) {
    if (!columns.empty() && columns[j].is_categorical()) continue;
    std::vector<float> sorted;
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      if (!std::isnan(rows(i, j))) sorted.push_back(rows(i, j));
    }
    std::ranges::sort(sorted);
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      if (!std::isnan(rows(i, j)))
        rows(i, j) = static_cast<float>(std::ranges::lower_bound(sorted, rows(i, j)) - sorted.begin()) /
                     static_cast<float>(sorted.size());
    }
  }
  return rows;
}

/// From each row to the nearest other one among the first `real`. A gap counts as a third, as two ranks do.
std::vector<double> nearest_real(const Matrix& points, std::size_t real) {
  std::vector<double> distances(points.rows(), HUGE_VAL);
  in_parallel(points.rows(), [&](std::size_t i) {
    for (std::size_t other = 0; other < real; ++other) {
      float sum = 0;
      for (std::size_t j = 0; j < points.cols(); ++j) {
        const float apart = std::abs(points(i, j) - points(other, j));
        sum += std::isnan(apart) ? 1.0F / 3 : std::min(apart, 1.0F);
      }
      if (other != i) distances[i] = std::min<double>(distances[i], sum);
    }
  });
  return distances;
}

std::size_t copies_among(const Matrix& samples, const Rows& real) {
  std::set<std::uint64_t> hashes;
  std::vector<float> row(real.width());
  for (std::size_t i = 0; i < real.count(); ++i) {
    real.read(i, row);
    hashes.insert(hash_of(row));
  }
  std::size_t copies = 0;
  for (std::size_t i = 0; i < samples.rows(); ++i) copies += hashes.count(hash_of(samples.row(i)));
  return copies;
}

}  // namespace

SampleCheck check_samples(const Model& model, const Matrix& samples, const Rows& real,
                          const Context& context) {
  const ThreadLimit limit(context.threads);
  const Rows truth = without_twins(input_of(model, real, context).rows);
  const Matrix drawn = Rows(samples.values(), samples.cols()).divided_by(model.schema.divisor()).to_matrix();
  if (std::min(drawn.rows(), truth.count()) < least_checked_rows)
    throw InputError(fmt::format("a check needs at least {} samples, and as many distinct real rows.",
                                 least_checked_rows));
  const std::size_t most =
      std::clamp(most_checked_cells / truth.width(), 10 * least_checked_rows, most_checked_rows);
  const Matrix some = sample_of(truth, most, 0).to_matrix();
  Matrix both(some.rows() + std::min(drawn.rows(), most), some.cols());
  place(some, both, 0, 0);
  // Samples take the gaps of real rows, which would else tell them apart.
  for (std::size_t i = some.rows(); i < both.rows(); ++i) {
    for (std::size_t j = 0; j < both.cols(); ++j) {
      const bool is_structural = !model.column_fits.empty() && model.column_fits[j].structural;
      both(i, j) = std::isnan(some(i % some.rows(), j)) && !is_structural ? NAN : drawn(i - some.rows(), j);
    }
  }
  std::vector<bool> is_sample(some.rows(), false);
  is_sample.resize(both.rows(), true);
  const auto samples_above_real = [&](const std::vector<double>& values) {
    return share_above(std::span(values).subspan(some.rows()), {values.data(), &values[some.rows()]});
  };
  return {samples_above_real(out_of_bag_shares(both, is_sample)),
          1 - samples_above_real(nearest_real(ranked(both, model.schema.columns), some.rows())),
          copies_among(drawn, truth)};
}

}  // namespace cda
