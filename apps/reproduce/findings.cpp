#include "reproduce/findings.h"

#include <cmath>
#include <numeric>

namespace cda {
namespace {

constexpr double significance = 0.05;

}  // namespace

double Quantity::mean() const {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::optional<double> Quantity::deviation() const {
  if (values.size() < 2) return std::nullopt;
  const double centre = mean();
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

std::string_view to_string(Verdict verdict) {
  if (verdict == Verdict::held) return "held";
  if (verdict == Verdict::failed) return "failed";
  return verdict == Verdict::within_noise ? "within noise" : "untested at this scale";
}

std::vector<double> over_seeds(std::size_t seeds, const std::function<double(std::uint64_t)>& measure) {
  std::vector<double> values;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) values.push_back(measure(seed));
  return values;
}

// t = (ā − b̄) / √((s_a² + s_b²) / n) has ν = 2n − 2 degrees of freedom. For an even ν, with tan θ = |t| / √ν,
//   p = 1 − sin θ · Σ_{k < ν/2} cos²ᵏ θ · (2k − 1)!! / (2k)!!
std::optional<double> p_value(const Quantity& a, const Quantity& b) {
  const std::optional<double> spread_a = a.deviation();
  const std::optional<double> spread_b = b.deviation();
  if (!spread_a || !spread_b || !std::isfinite(*spread_a + *spread_b)) return std::nullopt;
  const auto n = static_cast<double>(a.values.size());
  const double standard_error = std::hypot(*spread_a, *spread_b) / std::sqrt(n);
  const double theta = std::atan2(std::abs(a.mean() - b.mean()), standard_error * std::sqrt(2 * n - 2));
  double sum = 0;
  double term = 1;
  for (std::size_t k = 1; k < a.values.size(); ++k) {
    sum += term;
    term *= std::pow(std::cos(theta), 2) * (1 - 0.5 / static_cast<double>(k));
  }
  return std::max(1 - std::sin(theta) * sum, 0.0);
}

Finding is_lower(std::string claim, const Quantity& lower, const Quantity& higher) {
  Finding finding{std::move(claim), higher.mean() - lower.mean(), lower.unit, p_value(lower, higher)};
  if (!finding.p_value) return finding;
  const Verdict if_clear = finding.margin > 0 ? Verdict::held : Verdict::failed;
  finding.verdict = *finding.p_value < significance ? if_clear : Verdict::within_noise;
  return finding;
}

Finding are_equal(std::string claim, const Quantity& a, const Quantity& b) {
  Finding finding = is_lower(std::move(claim), a, b);
  finding.margin = -std::abs(finding.margin);
  if (finding.verdict == Verdict::held) finding.verdict = Verdict::failed;
  return finding;
}

}  // namespace cda
