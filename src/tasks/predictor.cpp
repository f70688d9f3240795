#include "tasks/predictor.h"

#include <cstdint>
#include <limits>
#include <numeric>

#include "core/product.h"
#include "engine/cpu/row_work.h"
#include "model/network.h"
#include "train/validation.h"

namespace cda {
namespace {

/// E x̃ + strength · (x̃ − E x̃)
Matrix jittered(Matrix inputs, const Autoencoder& autoencoder, std::size_t block, const Jitter& jitter) {
  Noise noise = noise_of(autoencoder);
  noise.seed = jitter.seed;
  const NoiseKind& kind = noise_kind(noise.kind);
  const double level = trained_levels(autoencoder)[block];
#pragma omp parallel for schedule(static) if (inputs.values().size() > 10'000)
  for (std::size_t i = 0; i < inputs.rows(); ++i) {
    const auto row = inputs.row(i);
    std::vector<float> noisy(row.begin(), row.end());
    const Key key =
        noise.key(jitter.step, autoencoder.config.independent_noise ? block : 0, jitter.first_row + i);
    if (jitter.strength > 0) kind.corrupt({noise, level, key, autoencoder.network.fields}, noisy);
    for (std::size_t j = 0; j < row.size(); ++j) {
      const double mean = kind.mean != nullptr ? kind.mean(noise, level, row[j]) : row[j];
      row[j] = static_cast<float>(mean + jitter.strength * (noisy[j] - mean));
    }
  }
  return inputs;
}

}  // namespace

Matrix Forward::operator()(const Matrix& inputs) const {
  Matrix outputs = Matrix::unset(inputs.rows(), width_);
  (*this)(inputs, outputs.values());
  return outputs;
}

Predictor::Predictor(const Autoencoder& trained, const Context& context, std::optional<std::size_t> block)
    : Reconstructor(trained),
      context_{.device = context.device},
      network_(block ? independent_block(trained, *block) : trained.network) {
  for (const Parameters& parameters : trained.members) members_.push_back({parameters});
  join_decoders(network_, members_[0].parameters);
}

Matrix Predictor::means(const Matrix& inputs, const std::optional<Jitter>& jitter) const {
  Matrix sum;
  for (std::size_t k = 0; k < members_.size(); ++k) {
    Matrix own = with_means(jitter ? outputs_by_block(members_[k], inputs, *jitter) : outputs(k, inputs));
    if (members_.size() == 1) return own;
    if (sum.empty()) sum = Matrix(own.rows(), own.cols());
    std::ranges::transform(
        sum.values(), own.values(), sum.data(),
        [share = 1 / static_cast<float>(members_.size())](float x, float y) { return x + share * y; });
  }
  return sum;
}

Matrix Predictor::outputs(std::size_t member, const Matrix& inputs) const {
  Member& own = members_[member];
  if (!own.whole) own.whole.emplace(network_, own.parameters, context_);
  return (*own.whole)(inputs);
}

Matrix Predictor::encode(const Matrix& inputs) const {
  return Forward(encoder_of(network_), members_[0].parameters, context_)(inputs);
}

Matrix Predictor::outputs_by_block(Member& member, const Matrix& inputs, const Jitter& jitter) const {
  const std::vector<std::size_t>& units = autoencoder.config.units;
  if (!member.rest)
    member.rest.emplace(layers_of(network_, 1, network_.layers.size()), member.parameters, context_);
  Matrix responses = Matrix::unset(inputs.rows(), network_.units());
  for (std::size_t s = 0, first = 0; s < units.size(); first += units[s++]) {
    if (member.blocks.size() == s)
      member.blocks.emplace_back(block_of(layers_of(network_, 0, 1), first, units[s]), member.parameters,
                                 context_);
    place(member.blocks[s](jittered(inputs, autoencoder, s, jitter)), responses, 0, first);
  }
  return (*member.rest)(responses);
}

// As a feature, a thresholded unit is a rectifier, so it goes through its threshold again.
Matrix Predictor::decode(const Matrix& features) const {
  const std::size_t from = hands_up_magnitudes(autoencoder.config) ? 1 : network_.code;
  if (!decoder_)
    decoder_.emplace(layers_of(network_, from, network_.layers.size()), members_[0].parameters, context_);
  return with_means((*decoder_)(features));
}

Matrix Predictor::with_means(Matrix outputs) const {
#pragma omp parallel if (outputs.values().size() > 30'000)
  {
    std::vector<float> scratch(outputs.cols());
#pragma omp for schedule(static)
    for (std::size_t i = 0; i < outputs.rows(); ++i)
      cpu::to_means(network_, outputs.row(i).data(), scratch.data());
  }
  return outputs;
}

double Predictor::loss(const Examples& examples, const Objective& objective) const {
  double sum = 0;
  for (const Member& member : members_)
    sum += held_out_loss(network_, {&member.parameters, 1}, noise_of(autoencoder), objective,
                         {examples.inputs, examples.targets}, context_);
  return sum / static_cast<double>(members_.size());
}

Conformed input_of(const Model& model, const Rows& rows, const Context& context) {
  Conformed input = conform(model.schema, rows, context);
  modality_of(model.layers.front().config.loss).require_suitable(input.given);
  return input;
}

}  // namespace cda
