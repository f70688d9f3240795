// A row's class has the logit  ln π + a · (the probe's logit − ln of the class's share) + b · u / ‖u‖,  where
// u is from Poisson learning. Held-out labels choose a and b, and a linear head then learns the result.

#include "tasks/finetune/spreading.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "cda/error.h"
#include "cda/features.h"
#include "core/chunks.h"
#include "core/product.h"
#include "data/sampling.h"
#include "tasks/finetune/graph.h"
#include "tasks/probe/link.h"
#include "tasks/probe/path.h"

namespace cda::finetuning {
namespace {

constexpr std::size_t few_labels = 5000;  // With more, fine-tuning has all that it needs.
constexpr std::size_t most_unlabelled = 20'000;
constexpr std::size_t unlabelled_in_a_fold = 4000;
constexpr double least_gain = 1;  // In nats over all held-out labels: the price of fitting b.

std::vector<float> class_shares(const std::vector<int>& codes, std::size_t classes) {
  std::vector<float> shares(classes);
  for (const int code : codes) shares[code] += 1 / static_cast<float>(codes.size());
  return shares;
}

/// ln π. The shares of a few labels are mostly chance, so they shrink towards equal ones by (classes − 1) /
/// χ².
std::vector<float> log_prior(const std::vector<int>& codes, std::size_t classes) {
  std::vector<float> prior = class_shares(codes, classes);
  const auto present = static_cast<float>(classes - std::ranges::count(prior, 0.0F));
  const auto chi_square =
      static_cast<float>(static_cast<double>(codes.size()) * (present * inner_product(prior, prior) - 1));
  const float shrinkage = chi_square > present - 1 ? (present - 1) / chi_square : 1;
  for (float& share : prior) share = share > 0 ? std::log(std::lerp(share, 1 / present, shrinkage)) : -1e4F;
  return prior;
}

Matrix logits_of(const LinearClassifier& head, const Matrix& features) {
  Matrix logits = multiply(features, transposed(head.weights));
  for (std::size_t i = 0; i < logits.rows(); ++i)
    std::ranges::transform(logits.row(i), head.bias, logits.row(i).begin(), std::plus());
  return logits;
}

/// What the probe and the graph say of each row's class.
struct Opinions {
  Matrix probe;
  Matrix graph;

  Matrix probabilities(const std::vector<float>& prior, float a, float b) const {
    Matrix result = probe;
    for (std::size_t i = 0; i < result.rows(); ++i) {
      for (std::size_t k = 0; k < result.cols(); ++k)
        result(i, k) = prior[k] + a * probe(i, k) + b * graph(i, k);
      softmax(result.row(i), 0);
    }
    return result;
  }
};

/// From the labels of the `known` rows alone.
Opinions opinions_from(const probe::Examples& known, const Graph& graph, const Labels& labels, double l2,
                       const Context& context) {
  const Matrix& features = *known.features;
  const std::vector<float> shares = class_shares(known.codes, labels.classes.size());
  Labels shown{std::vector(features.rows(), Labels::missing), labels.classes};
  Matrix sources(features.rows(), shares.size());
  for (std::size_t n = 0; n < known.size(); ++n) {
    const auto source = sources.row(known.rows[n]);
    std::ranges::transform(shares, source.begin(), std::negate());
    source[shown.codes[known.rows[n]] = known.codes[n]] += 1;
  }
  Opinions opinions{logits_of(fit_probe(features, shown, {.l2 = l2}, context).classifier, features),
                    solve_poisson(graph, sources, context)};
  for (std::size_t i = 0; i < features.rows(); ++i) {
    const auto length = static_cast<float>(length_of(opinions.graph.row(i)) + 1e-30);
    for (std::size_t k = 0; k < shares.size(); ++k) {
      opinions.graph(i, k) /= length;
      opinions.probe(i, k) = shares[k] > 0 ? opinions.probe(i, k) - std::log(shares[k]) : 0;
    }
  }
  return opinions;
}

struct Blend {
  float a = 0;
  float b = 0;
  double loss = HUGE_VAL;
};

Blend best_blend(const Opinions& held_out, const std::vector<float>& prior, const std::vector<int>& codes,
                 const std::vector<float>& choices_of_b) {
  Blend best;
  for (const float a : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F, 1.5F, 2.0F}) {
    for (const float b : choices_of_b) {
      const Matrix probabilities = held_out.probabilities(prior, a, b);
      double loss = 0;
      for (std::size_t i = 0; i < codes.size(); ++i) loss -= std::log(probabilities(i, codes[i]) + 1e-6);
      if (loss < best.loss) best = {a, b, loss};
    }
  }
  return best;
}

/// The head learnt the likeliest classes, which makes it too sure. This factor on its logits has the least
/// cross-entropy with the `wanted` probabilities.
float temper(const Matrix& logits, const Matrix& wanted) {
  const auto is_too_sure = [&](float factor) {
    double slope = 0;
    std::vector<float> p(logits.cols());
    for (std::size_t i = 0; i < logits.rows(); ++i) {
      std::ranges::transform(logits.row(i), p.begin(), [=](float logit) { return factor * logit; });
      softmax(p, 0);
      slope += inner_product(p, logits.row(i)) - inner_product(wanted.row(i), logits.row(i));
    }
    return slope > 0;
  };
  float factor = 2;
  while (factor > 0.05F && is_too_sure(factor)) factor *= 0.9F;
  return factor;
}

/// A linear head for the likeliest classes of about so many unlabelled rows, which follow all `labelled`
/// ones, and for the labels that are `known`.
LinearClassifier head_for(const Matrix& wanted, const probe::Examples& known, const Labels& labelled,
                          std::size_t unlabelled, const Context& context) {
  const Matrix& features = *known.features;
  Labels labels{std::vector(features.rows(), Labels::missing), labelled.classes};
  const std::size_t first = labelled.codes.size();
  for (std::size_t i = first; i < features.rows(); i += divide_up(features.rows() - first, unlabelled))
    labels.codes[i] = best_class(wanted.row(i));
  for (std::size_t n = 0; n < known.size(); ++n) labels.codes[known.rows[n]] = known.codes[n];
  LinearClassifier head =
      fit_probe(features, labels, {.l2 = static_cast<double>(features.cols()) / 20'000}, context).classifier;
  const float factor = temper(logits_of(head, features), wanted);
  for (float& weight : head.weights.values()) weight *= factor;
  for (float& bias : head.bias) bias *= factor;
  return head;
}

/// The labelled rows, and then some of the others.
std::vector<std::size_t> nodes_of(const std::vector<int>& codes, std::uint64_t seed) {
  std::vector<std::size_t> nodes;
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < codes.size(); ++i) (codes[i] == Labels::missing ? others : nodes).push_back(i);
  if (nodes.size() > std::min(few_labels, others.size())) return {};
  for (const std::size_t i : random_indices(Key(seed, Purpose::split).at(1), others.size(), most_unlabelled))
    nodes.push_back(others[i]);
  return nodes;
}

/// Copies the rows that the fold holds out.
void take_held_out(const probe::Fold& fold, const Matrix& from, Matrix& to) {
  for (const std::size_t row : fold.held_out.rows) std::ranges::copy(from.row(row), to.row(row).begin());
}

/// Among the rows that the folds hold out, which a class's only row is not.
struct Mistakes {
  double rows = 0;
  double ours = 0;
  double probes = 0;
  double disagreements = 0;  ///< Where just one of the two is right.
};

Mistakes mistakes_of(const Matrix& ours, const Matrix& probes, const std::vector<probe::Fold>& folds) {
  Mistakes mistakes;
  for (const probe::Fold& fold : folds) {
    for (std::size_t n = 0; n < fold.held_out.size(); ++n, ++mistakes.rows) {
      const auto is_wrong = [&](const Matrix& scores) {
        return best_class(scores.row(fold.held_out.rows[n])) != fold.held_out.codes[n];
      };
      mistakes.ours += is_wrong(ours);
      mistakes.probes += is_wrong(probes);
      mistakes.disagreements += is_wrong(ours) != is_wrong(probes);
    }
  }
  return mistakes;
}

std::optional<Spread> spread_over(const Model& model, const Matrix& features, const Labels& labels,
                                  std::uint64_t seed, const Context& context) {
  const auto refused = [&](std::string_view reason) {
    context.note(fmt::format("no labels are spread to the other rows: {}", reason));
    return std::nullopt;
  };
  const probe::Examples known = probe::labelled_examples(features, labels, "training");
  const std::vector<probe::Fold> folds = probe::stratified_folds(known, seed, few_labels);
  if (folds.empty()) return refused("each class has only one, so none can be held out as a check");
  const Context quiet = context.silent();
  const double l2 = fit_probe(features, labels, {.seed = seed}, quiet).l2;
  const Graph graph = neighbour_graph(features, seed, context);

  const Labels labelled{known.codes, labels.classes};
  const Matrix blank(known.size(), labels.classes.size());
  Opinions held_out{blank, blank};
  std::vector<Opinions> opinions;
  for (const probe::Fold& fold : folds) {
    opinions.push_back(opinions_from(fold.fitted, graph, labels, l2, quiet));
    take_held_out(fold, opinions.back().probe, held_out.probe);
    take_held_out(fold, opinions.back().graph, held_out.graph);
    context.report({"spreading labels", opinions.size(), folds.size(), "folds"});
  }
  const std::vector<float> prior = log_prior(known.codes, labels.classes.size());
  const Blend blend = best_blend(held_out, prior, known.codes, {0.5F, 1, 1.5F, 2, 3, 4, 5, 6, 8});
  if (blend.loss > best_blend(held_out, prior, known.codes, {0}).loss - least_gain)
    return refused("neighbours tell nothing more of them than the probe does");

  Spread spread{{.model = model}, blank};
  for (std::size_t k = 0; k < folds.size(); ++k) {
    const LinearClassifier head = head_for(opinions[k].probabilities(prior, blend.a, blend.b),
                                           folds[k].fitted, labelled, unlabelled_in_a_fold, quiet);
    take_held_out(folds[k], class_probabilities(head, features, quiet), spread.held_out);
  }
  const Mistakes mistakes = mistakes_of(spread.held_out, held_out.probabilities(prior, 1, 0), folds);
  if (mistakes.ours - mistakes.probes > 2 * std::sqrt(mistakes.disagreements))
    return refused("a head that learns from them does worse than the probe");

  const Matrix wanted = opinions_from(known, graph, labels, l2, quiet).probabilities(prior, blend.a, blend.b);
  spread.classifier.head = head_for(wanted, known, labelled, most_unlabelled, context);
  spread.classifier.run = {.method = FinetuneMethod::spread,
                           .validation_error = mistakes.ours / mistakes.rows};
  context.note(fmt::format("labels spread to {} more rows: validation error {:.2f}%",
                           features.rows() - known.size(), 100 * mistakes.ours / mistakes.rows));
  return spread;
}

}  // namespace

std::optional<Spread> spread_labels(const Model& model, const Dataset& data, std::uint64_t seed,
                                    const Context& context) {
  const std::vector<std::size_t> nodes = nodes_of(data.labels->codes, seed);
  // A held-out row would find its neighbours in its own group.
  if (nodes.empty() || !data.groups.empty()) return {};
  Matrix features;
  try {
    features = encode(model, data.rows.select(nodes), context);
  } catch (const InputError&) {  // If a labelled row is at fault, fine-tuning says so.
    context.note("the model cannot take all the rows without a label, so no labels are spread");
    return {};
  }
  return spread_over(model, features, data.labels->select(nodes), seed, context);
}

}  // namespace cda::finetuning
