#include "model_and_data.h"

#include <fmt/format.h>

#include <utility>

#include "cda/error.h"
#include "cda/train.h"

namespace cda::cli {
namespace {

/// Positional arguments are filled in the order that they are declared in.
Arguments& with_model(Arguments& arguments, std::string& path) {
  arguments.input(
      {"MODEL", "", "A model from 'cda train'. Leave it out to train one on DATA, with default options."},
      path);
  return arguments;
}

}  // namespace

ModelAndData::ModelAndData(Arguments& arguments, const std::string& data_help)
    : arguments_(arguments), source_(with_model(arguments, first_), {"[DATA]", "", data_help}) {
  arguments.value({"--save-model", "FILE", "Without MODEL, keep the model that is trained."},
                  [this](const std::string& text) { saved_model_ = text; });
  add_patch_flag(arguments, patch_);
}

std::optional<PictureWork> ModelAndData::pictures(bool is_to_restore, const Context& context) {
  if (!trains()) {
    if (!saved_model_.empty() || patch_)
      throw InputError(
          "--save-model and --patch are for a model that is trained here. Leave them out, or leave MODEL "
          "out.");
    if (!holds_patch_model(first_)) return {};
    return PictureWork{source_.read_pictures(), [this](const PatchJob& job) {
                         PatchModel model = load_patch_model(first_);
                         require_suited(model, job.pictures);
                         return model;
                       }};
  }
  if (first_.ends_with(".safetensors"))
    throw InputError(fmt::format("DATA is required after the model '{}'.", first_));
  if (!saved_model_.empty()) arguments_.require_output(saved_model_);
  source_.set_source(std::exchange(first_, {}));
  std::optional<Pictures> pictures = source_.read_for_patches(patch_, is_to_restore);
  if (!pictures) return {};
  return PictureWork{std::move(*pictures), [this, &context](PatchJob job) {
                       job.side = patch_;
                       if (!saved_model_.empty()) job.denoises = job.inpaints = job.inspects = true;
                       PatchModel model = train(job, context);
                       if (!saved_model_.empty()) save(model, saved_model_);
                       return model;
                     }};
}

void ModelAndData::load(bool gives_back, const Context& context) {
  if (!trains()) {
    model_ = load_model(first_);
    data_ = gives_back ? source_.read_to_give_back(model_) : source_.read_for(model_);
    return;
  }
  data_ = source_.read();
  if (data_->table) context.note(data_->table->description());
  model_ = train({*data_}, context).model;
  if (!saved_model_.empty()) save(model_, saved_model_);
}

}  // namespace cda::cli
