#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "base/phrases.h"
#include "cda/features.h"
#include "report/exhibit.h"
#include "report/page.h"
#include "report/summary.h"

namespace cda {
namespace {

/// √(mean (a − b)²)
double root_mean_square_error(const Matrix& a, const Matrix& b) {
  const auto square = [](double x, double y) { return (x - y) * (x - y); };
  const double sum =
      std::transform_reduce(a.values().begin(), a.values().end(), b.data(), 0.0, std::plus{}, square);
  return std::sqrt(sum / static_cast<double>(a.values().size()));
}

}  // namespace

Html samples_section(const Exhibit& exhibit, const std::optional<Rows>& source, const Context& context) {
  if (!source) {
    return section("Samples", "This model keeps no example rows. Give the report some, with --data.", {});
  }
  const Model& model = exhibit.model;
  const auto view = exhibit.view();
  std::vector<std::size_t> first_rows(std::min(source->count(), view->max_samples()));
  std::iota(first_rows.begin(), first_rows.end(), std::size_t{0});
  const Rows rows = source->select(first_rows);
  const Matrix clean = rows.to_matrix();
  const auto version = [&](std::string_view name, const Matrix& values) {
    const std::string error = fmt::format("error {:.3g}", root_mean_square_error(values, clean));
    return strip(name, &values == &clean ? "" : error, view->draw_samples(values, clean, name));
  };

  Html strips = version("Reconstructed", reconstruct(model, rows, context));
  Html figures = figure("No noise", "", html("{}{}", version("Clean", clean), strips));
  const std::vector<double>& noise = model.layers.front().config.noise;
  for (const double level : std::set(noise.begin(), noise.end())) {
    if (level == 0) continue;
    const Matrix corrupted = corrupt(model, rows, level, 0, context);
    strips = version("Corrupted", corrupted);
    strips += version("Reconstructed", reconstruct(model, Rows(corrupted), context));
    figures += figure(fmt::format("Noise {:g}", level), "", strips);
  }
  const bool is_projected = !model.layers.front().preparation.basis.empty();
  return section(
      "Samples",
      fmt::format(
          "{} of {}, at each of the model's noise levels. {}The error is the root mean square difference "
          "from the clean rows, in the data's units. {}",
          counted(rows.count(), "row"), rows.name(),
          is_projected ? "Noise falls on the principal components, which leave out the finest detail. " : "",
          view->sample_key()),
      figures);
}

}  // namespace cda
