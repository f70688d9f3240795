#pragma once

#include "cda/model.h"
#include "data_flags.h"
#include "pictures.h"

namespace cda::cli {

/// `[MODEL] DATA`, for a command that trains on DATA itself where it is given no model.
class ModelAndData {
 public:
  /// The help is the start of a sentence, such as "The rows with gaps".
  ModelAndData(Arguments& arguments, const std::string& data_help);

  /// Nothing unless the model is of patches, or the one to be trained should be. Call it before `load`.
  std::optional<PictureWork> pictures(bool is_to_restore, const Context& context);

  /// Reads the data, and loads or trains the model, which then is saved if that was asked for.
  /// If `gives_back`, pictures must not change their size unasked.
  void load(bool gives_back, const Context& context);

  bool trains() const { return first_.empty() || !source_.given(); }
  const Model& model() const { return model_; }
  const std::string& source() const { return source_.source(); }
  const Dataset& data() const { return data_.value(); }

 private:
  const Arguments& arguments_;
  std::string first_;
  DataArgument source_;
  std::string saved_model_;
  std::optional<std::size_t> patch_;
  Model model_;
  std::optional<Dataset> data_;
};

}  // namespace cda::cli
