#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/chunks.h"
#include "core/threads.h"
#include "engine/engine.h"
#include "modality/modality.h"

namespace cda {

/// A network with its parameters, ready to run in float32 whatever training used.
class Forward {
 public:
  Forward(const Network& network, const Parameters& parameters, const Context& context)
      : width_(network.output_width()), engine_(make_engine({network}, {parameters}, context)) {}

  void operator()(const Matrix& inputs, std::span<float> outputs) const {
    engine_->forward(inputs.values(), outputs);
  }
  Matrix operator()(const Matrix& inputs) const;

 private:
  std::size_t width_;
  std::unique_ptr<Engine> engine_;
};

/// A trained autoencoder, run forward. It averages the members. One thread uses it at a time.
class Predictor final : public Reconstructor {
 public:
  /// With a `block`, an independent one stands alone. Otherwise they decode by the mean of their outputs.
  Predictor(const Autoencoder& trained, const Context& context, std::optional<std::size_t> block = {});

  Matrix means(const Matrix& inputs, const std::optional<Jitter>& jitter) const override;

  Matrix outputs(std::size_t member, const Matrix& inputs) const override;
  Matrix encode(const Matrix& inputs) const override;
  Matrix decode(const Matrix& features) const override;

  /// The mean loss of the examples under `objective`, with a noise that no training step has.
  double loss(const Examples& examples, const Objective& objective) const;

 private:
  struct Member {
    Parameters parameters;
    std::optional<Forward> whole;  // Each is made at its first use.
    std::vector<Forward> blocks;   // The first layer's.
    std::optional<Forward> rest;
  };

  Matrix outputs_by_block(Member& member, const Matrix& inputs, const Jitter& jitter) const;
  Matrix with_means(Matrix outputs) const;

  Context context_;
  Network network_;
  mutable std::vector<Member> members_;
  mutable std::optional<Forward> decoder_;
};

/// Rows as the model's first layer takes them. Throws InputError if they don't suit it.
Conformed input_of(const Model& model, const Rows& rows, const Context& context);

/// Calls visit(chunk, count) for each run of `rows` rows through the model's first layer, with progress.
template <class Visit>
void for_each_chunk(const Model& model, std::size_t rows, std::string_view task, const Context& context,
                    const Visit& visit) {
  const ThreadLimit limit(context.threads);
  const Autoencoder& first_layer = model.layers.front();
  const Predictor predictor(first_layer, context);
  for_each_chunk(rows,
                 std::max({first_layer.width, first_layer.network.inputs, first_layer.network.units(),
                           first_layer.network.output_width()}),
                 task, context, [&](std::size_t first, std::size_t count) {
                   visit(Chunk{model, predictor, first}, count);
                 });
}

}  // namespace cda
