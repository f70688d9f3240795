#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"
#include "io/onnx.h"

namespace cda {

struct TensorFile;

/// Some rows on their way through the transforms.
struct Batch {
  Matrix values;
  /// What each row was divided by: its contrast, or its total count. Empty stands for the typical one.
  std::vector<float> scales;
  /// The variance of each row's own white noise, if known. Whitening then damps each component to its clean
  /// one.
  std::span<const float> noise_variances;
};

/// Where an autoencoder's transforms lie in a file.
struct TransformStore {
  TensorFile& file;
  std::string prefix;      ///< Of their tensors.
  nlohmann::json& fields;  ///< All that is no tensor.
};

/// One fitted step from the user's values towards the network's.
class Transform {
 public:
  virtual ~Transform() = default;

  virtual std::size_t output_width() const = 0;
  virtual void forward(Batch& batch) const = 0;
  /// From the likelihoods' means, towards rows.
  virtual void inverse(Batch& batch) const = 0;
  /// The same as `forward` whenever a row is read, if the step can do that.
  virtual std::optional<Rows> view(const Rows& /*rows*/) const { return {}; }
  /// Turns weights on its outputs into the directions that they respond to among its inputs.
  virtual void pull_back(Matrix& /*weights*/) const {}
  /// What each column is divided by: 1 × width, or empty.
  virtual Matrix spreads() const { return {}; }
  /// Sets the fields and likelihoods of a network that takes its outputs, if they are not the plain ones.
  virtual void describe(const Config& /*config*/, Network& /*network*/) const {}
  /// Sets the biases that the last layer of that network starts from, if they are not 0.
  virtual void set_initial_outputs(std::span<float> /*biases*/) const {}

  virtual onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& x) const = 0;
  /// Returns the name that `load_transform` knows it by.
  virtual std::string_view save(const TransformStore& store) const = 0;
};

/// Returns their names, in order.
std::vector<std::string> save_transforms(const Transforms& transforms, const TransformStore& store);
/// For inputs of `width` columns. Throws Damage if the store doesn't fit them.
Transforms load_transforms(const std::vector<std::string>& names, const TransformStore& store,
                           std::size_t width);

/// Null if there is none of that class.
template <class T>
const T* find_transform(const Transforms& transforms) {
  for (const auto& transform : transforms) {
    if (const auto* found = dynamic_cast<const T*>(transform.get())) return found;
  }
  return nullptr;
}

/// `count` rows from `first` on as the network sees them. `batch` may bring scales or variances.
Batch transformed(const Transforms& transforms, const Rows& rows, std::size_t first, std::size_t count,
                  Batch batch = {});

/// All rows as the network sees them. Sparse rows stay sparse.
Rows transformed(const Transforms& transforms, const Rows& rows, const Context& context);

/// The way back. Only what the components leave out is lost.
Matrix restored(const Transforms& transforms, Batch batch);

/// The directions in the space of rows that the rows of `weights` respond to.
Matrix in_input_space(const Transforms& transforms, Matrix weights);

inline Matrix column_spreads(const Transforms& transforms) {
  return transforms.empty() ? Matrix() : transforms[0]->spreads();
}

}  // namespace cda
