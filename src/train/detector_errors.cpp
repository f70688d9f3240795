#include "train/detector_errors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/config.h"
#include "model/parameters.h"
#include "train/schedule.h"

namespace cda {
namespace {

constexpr double largest_part = 1e30;  // It keeps a row's sum finite.
constexpr float least_probability = 1e-12F;

double surprise(float probability) {
  return -std::log(std::max(probability, least_probability));
}

/// An error that overflowed counts as the largest.
void add(float& cell, double error) {
  cell = static_cast<float>(std::fmin(cell + error, largest_part));
}

/// A number: (z − x)², in standard deviations. A category: −log p / 4, as training weighs it. A gap: 0.
void add_field_errors(std::span<const Field> fields, std::span<const float> x, std::span<const float> z,
                      double weight, std::span<float> cells) {
  for (std::size_t j = 0; j < fields.size(); ++j) {
    const Field& field = fields[j];
    const auto classes = x.subspan(field.first_class(), field.classes);
    const auto held = static_cast<std::size_t>(std::ranges::find(classes, 1.0F) - classes.begin());
    if (held == field.classes) continue;
    const double difference = z[field.first] - x[field.first];
    add(cells[j], weight * (field.has_value ? difference * difference
                                            : surprise(z[field.first + held]) / value_weight));
  }
}

/// −x log p / Σ x, so that a row is not odd for its length alone.
void add_count_errors(std::span<const float> x, std::span<const float> p, double weight,
                      std::span<float> cells) {
  const double total = std::accumulate(x.begin(), x.end(), 0.0);
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (x[j] > 0) add(cells[j], weight * x[j] * surprise(p[j]) / total);
  }
}

/// ((z − x) / spread)², in the space of rows, so that what the components leave out counts too.
void add_squared_errors(const Matrix& spread, std::span<const float> x, std::span<const float> z,
                        double weight, std::span<float> cells) {
  for (std::size_t j = 0; j < x.size(); ++j) {
    const double difference = (z[j] - x[j]) / (spread.empty() ? 1 : spread(0, j));
    add(cells[j], weight * difference * difference);
  }
}

}  // namespace

LevelErrors::LevelErrors(const Layer& layer, const Context& context)
    : layer_(layer), context_(context), network_(network_of(layer, inference_batch_size(layer))) {
  const Config& config = layer.config;
  const bool has_own_decoders = decoder_count(config) > 1;
  // Swap noise needs other rows, and Gaussian noise only blurs what a level's own decoder tells.
  const bool takes_clean_rows = config.corruption == Corruption::swap ||
                                (config.corruption == Corruption::gaussian && has_own_decoders);
  const std::size_t pairs = std::clamp<std::size_t>(500'000 / layer.parameters.encoder.values().size(), 1, 4);
  for (std::size_t r = 0; r < config.noise.size(); ++r) {
    Level level{.units = has_own_decoders ? config.units[r] : total_units(config),
                .noise = takes_clean_rows ? 0 : config.noise[r]};
    if (level.noise > 0) level.draws = 2 * pairs;
    if (has_own_decoders) {
      const Layer part{config, layer.preparation, part_of(layer.parameters, stages_of(config)[r].part)};
      level.engine = make_inference_engine(part, context);
    } else {
      level.engine = r == 0 ? make_inference_engine(layer, context) : levels_[0].engine;
    }
    levels_.push_back(std::move(level));
  }
}

std::size_t LevelErrors::cost_of_a_row() const {
  const Preparation& preparation = layer_.preparation;
  std::size_t cost = 0;
  for (const Level& level : levels_) {
    cost += level.draws * (2 * level.units * preparation.output_width() + preparation.basis.values().size());
  }
  return cost;
}

// A short chunk is padded, since products of another shape may round differently.
template <class Work>
void LevelErrors::read_chunks(const Rows& scaled_rows, Clip clip, const Work& work) const {
  const std::vector<Coding>& codings = layer_.preparation.codings;
  const Rows targets = codings.empty() ? scaled_rows : coded_rows(codings, scaled_rows, clip);
  const std::size_t size = std::clamp<std::size_t>(2'000'000 / targets.width(), 8, 128);
  for (std::size_t first = 0; first < targets.count(); first += size) {
    const std::size_t count = std::min(size, targets.count() - first);
    Chunk chunk{prepare(layer_.preparation, scaled_rows, first, count), Matrix(count, targets.width())};
    targets.read(first, chunk.targets.values());
    if (count < size) {
      Matrix padded(size, chunk.prepared.inputs.cols());
      std::ranges::copy(chunk.prepared.inputs.values(), padded.data());
      chunk.prepared.inputs = std::move(padded);
      if (!chunk.prepared.contrasts.empty()) chunk.prepared.contrasts.resize(size, 1);
    }
    work(first, chunk);
    context_.report({"scoring", first + count, targets.count()});
  }
}

// Every row gets the same noise, so that its score doesn't depend on its place. Gaussian draws come in
// opposite pairs, which cancels most of their effect.
Prepared LevelErrors::outputs(const Level& level, std::size_t draw, const Prepared& clean) const {
  const Noise& noise = network_.noise;
  Prepared result = clean;
  Matrix& x = result.inputs;
  if (level.noise > 0 && noise.kind == Corruption::gaussian) {
    const Key key = noise.key(draw / 2, 0, 0);
    std::vector<float> shift(x.cols());
    for (std::size_t j = 0; j < x.cols(); ++j)
      shift[j] = static_cast<float>(noise.corrupt(0, draw % 2 == 0 ? level.noise : -level.noise, key, j));
    for (std::size_t i = 0; i < x.rows(); ++i)
      std::ranges::transform(x.row(i), shift, x.row(i).begin(), std::plus());
  } else if (level.noise > 0) {
    const Key key = noise.key(draw, 0, 0);
    const Rows no_donors(clean.inputs.row(0), x.cols());
    for (std::size_t i = 0; i < x.rows(); ++i) {
      if (network_.corrupts_fields()) {
        corrupt_fields(noise.kind, static_cast<float>(level.noise), key, network_.fields, no_donors, x.row(i),
                       nullptr);
        continue;
      }
      for (std::size_t j = 0; j < x.cols(); ++j)
        x(i, j) = static_cast<float>(noise.corrupt(x(i, j), level.noise, key, j));
    }
  }
  Matrix hidden(x.rows(), level.units);
  level.engine->encode(x.values(), Use::reconstruction, hidden.values());
  level.engine->decode(hidden.values(), x.values());
  return result;
}

void LevelErrors::add_errors(const Level& level, const Chunk& chunk, double weight, Matrix& cells) const {
  const Preparation& preparation = layer_.preparation;
  const double share = weight / static_cast<double>(level.draws);
  for (std::size_t draw = 0; draw < level.draws; ++draw) {
    Prepared output = outputs(level, draw, chunk.prepared);
    const Matrix z =
        network_.fields.empty() ? restore(preparation, std::move(output)) : std::move(output.inputs);
    for (std::size_t i = 0; i < cells.rows(); ++i) {
      if (network_.loss == Loss::by_column) {
        add_field_errors(network_.fields, chunk.targets.row(i), z.row(i), share, cells.row(i));
      } else if (network_.loss == Loss::multinomial) {
        add_count_errors(chunk.targets.row(i), z.row(i), share, cells.row(i));
      } else {
        add_squared_errors(preparation.spread, chunk.targets.row(i), z.row(i), share, cells.row(i));
      }
    }
  }
}

Matrix LevelErrors::usual(const Rows& scaled_rows) const {
  std::vector<double> sums(levels_.size());
  read_chunks(scaled_rows, Clip::to_fence, [&](std::size_t /*first*/, const Chunk& chunk) {
    for (std::size_t r = 0; r < levels_.size(); ++r) {
      Matrix cells(chunk.targets.rows(), layer_.preparation.width);
      add_errors(levels_[r], chunk, 1, cells);
      sums[r] = std::accumulate(cells.values().begin(), cells.values().end(), sums[r]);
    }
  });
  Matrix scales(1, levels_.size());
  std::ranges::transform(sums, scales.data(), [&](double sum) {
    const auto mean = static_cast<float>(sum / static_cast<double>(scaled_rows.count()));
    return std::isnormal(mean) ? mean : 1;
  });
  return scales;
}

void LevelErrors::for_each_chunk(const Rows& scaled_rows, std::span<const float> scales,
                                 const Visit& visit) const {
  read_chunks(scaled_rows, Clip::never, [&](std::size_t first, const Chunk& chunk) {
    Matrix cells(chunk.targets.rows(), layer_.preparation.width);
    for (std::size_t r = 0; r < levels_.size(); ++r)
      add_errors(levels_[r], chunk, 1 / (scales[r] * static_cast<double>(levels_.size())), cells);
    visit(first, cells);
  });
}

float score_of(std::span<const float> parts) {
  return static_cast<float>(std::accumulate(parts.begin(), parts.end(), 0.0));
}

}  // namespace cda
