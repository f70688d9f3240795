#include <fmt/format.h>

#include <set>

#include "cda/error.h"
#include "cda/text.h"
#include "core/threads.h"
#include "modality/patches/texture.h"
#include "model/config.h"
#include "model/network.h"
#include "tasks/patches/lessons.h"
#include "tasks/patches/network.h"
#include "train/trainer.h"

namespace cda {
namespace {

constexpr std::size_t patches_in_an_epoch = 25'600;

Config patch_config(const Options& options) {
  if (!suit_patches(options))
    throw InputError(
        "patches take only the options seed, epochs, units, depth, batch_size and learning_rate.");
  return overridden({.preset = Preset::fast,
                     .noise = {0},
                     .units = {256},
                     .epochs = {0},
                     .corruption = Corruption::mask,
                     .batch_size = 128,
                     .learning_rate = 3e-3,
                     .precision = Precision::float32,
                     .activation = Activation::silu,
                     .loss = Loss::squared,
                     .biases = true,
                     .optimizer = Optimizer::adam,
                     .momentum = 0.9,
                     .rate_schedule = RateSchedule::ramp,
                     .init = Init::fan_in,
                     .init_scale = 1,
                     .validate_every = 1,
                     .bins = 1,
                     .depth = 3,
                     .members = 1,
                     .weight_decay = 0.05},
                    options);
}

void require_pairs(const Pictures& pictures, const Pictures& targets) {
  if (targets.count() != pictures.count()) {
    throw InputError(fmt::format("{} has {}, but {} has {}. Give one target for each.", pictures.name,
                                 counted(pictures.count(), "picture"), targets.name, targets.count()));
  }
  const auto form = [](const Raster& of) {
    return fmt::format("{}x{}x{} of {}", of.height, of.width, of.channels,
                       to_string(std::min(of.depth, Depth::float32)));
  };
  for (std::size_t i = 0; i < pictures.count(); ++i) {
    if (form(pictures.headers[i]) == form(targets.headers[i])) continue;
    throw InputError(fmt::format("'{}' is {}, but its target '{}' is {}. Give pairs of one size and depth.",
                                 pictures.name_of(i), form(pictures.headers[i]), targets.name_of(i),
                                 form(targets.headers[i])));
  }
}

Parameters trained_network(const PatchModel& model, PatchTask task, std::vector<Lesson> lessons,
                           const Context& context) {
  const Config& config = model.config;
  const Network network = network_of(model, task);
  std::vector<Parameters> members{initial_parameters(network, config, config.seed)};
  if (lessons.empty() || config.epochs[0] == 0) return members[0];
  const auto make = lessons[0].changes.empty() ? recorrupted_examples : examples_with_targets;
  const Examples examples =
      make(std::move(lessons), patching_of(model, task), config.epochs[0] * patches_in_an_epoch, config.seed);
  // No patch comes twice, so the trainer makes a single pass.
  const TrainerOptions options{
      .engine = {.noise = {.seed = config.seed},
                 .optimizer = config.optimizer,
                 .weight_decay = config.weight_decay,
                 .batch_size = config.batch_size},
      .stages = {{task == PatchTask::denoise ? "learning to denoise" : "learning to inpaint",
                  network,
                  {{{0, network.units()}}},
                  1}},
      .learning_rate = config.learning_rate,
      .rate_schedule = config.rate_schedule,
      .shuffles = false};
  History history;
  TrainerState state;
  Trainer(options, examples, members, history, state, context).run();
  return members[0];
}

}  // namespace

bool suit_patches(const Pictures& pictures, bool is_to_restore) {
  std::set<std::pair<std::size_t, std::size_t>> sizes;
  std::set<std::filesystem::path> classes;
  std::size_t most = 0;
  bool is_stack = false;
  for (const Raster& header : pictures.headers) {
    sizes.emplace(header.height, header.width);
    if (const auto folder = std::filesystem::path(header.file).parent_path(); !folder.empty())
      classes.insert(*folder.begin());
    most = std::max(most, header.pixels());
    is_stack |= header.page > 0;
  }
  if (pictures.count() == 1 || ((is_to_restore || is_stack) && most > std::size_t{32} * 32)) return true;
  return most >= std::size_t{64} * 64 &&
         (sizes.size() > 1 || (classes.size() < 2 && most > 100 * pictures.count()));
}

bool suit_patches(Options options) {
  options.seed = options.depth = options.batch_size = std::nullopt;
  options.epochs = options.units = std::nullopt;
  options.learning_rate.reset();
  return options == Options();
}

PatchModel train(const PatchJob& given, const Context& caller) {
  const ThreadLimit limit(caller.threads);
  Context context = caller;
  context.team = nullptr;  // The steps are too small to share.
  PatchJob job = given;
  const std::vector<Raster>& headers = job.pictures.headers;
  if (headers.empty()) throw InputError("there is no picture to learn from.");
  if (job.targets) require_pairs(job.pictures, *job.targets);
  const std::size_t channels = std::ranges::min(headers, {}, &Raster::channels).channels;
  PatchModel model{job.side.value_or(channels == 1 ? 9 : 7), channels, headers[0].depth,
                   patch_config(job.options)};
  validate(model);
  job.inspects = job.inspects && std::ranges::all_of(headers, [&](const Raster& header) {
                   return header.channels == channels && header.depth == model.depth;
                 });

  Lessons lessons = lessons_for(job, model, context);
  // Longer training on a small picture would learn its very noise.
  if (!job.options.epochs) model.config.epochs = {std::clamp<std::size_t>(lessons.pixels / 3000, 3, 25)};
  context.note(fmt::format("learning from patches of {0}x{0} pixels in {1}", model.side,
                           counted(headers.size(), "picture")));
  model.paired_sigma = lessons.paired_sigma;
  if (job.denoises)
    model.denoiser = trained_network(model, PatchTask::denoise, std::move(lessons.denoising), context);
  if (job.inpaints)
    model.inpainter = trained_network(model, PatchTask::inpaint, std::move(lessons.inpainting), context);
  if (job.inspects) model.texture = fit_texture(lessons.textures, model.config.seed);
  return model;
}

}  // namespace cda
