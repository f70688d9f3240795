#include <cmath>

#include "cda/files.h"
#include "core/text.h"
#include "modality/patches/texture.h"
#include "model/config.h"
#include "model/model_file.h"
#include "tasks/patches/network.h"

namespace cda {
namespace {

constexpr auto patch_kind = "patch model";

Texture take_texture(TensorFile& file, std::size_t channels) {
  const nlohmann::json& json = file.description.at("texture");
  const std::size_t width = texture_statistics(channels);
  Texture texture{json.at("centre"),
                  json.at("spread"),
                  file.take("texture.whitening", width, width),
                  file.take("texture.centres", json.at("clusters"), width),
                  json.at("location"),
                  json.at("scale")};
  if (texture.centres.empty() || !(texture.spread > 0 && texture.scale > 0))
    throw Damage("its texture is wrong");
  return texture;
}

}  // namespace

std::string serialize(const PatchModel& model) {
  TensorFile file{patch_kind,
                  {{"side", model.side},
                   {"channels", model.channels},
                   {"depth", to_string(model.depth)},
                   {"options", nlohmann::json::parse(to_json(model.config))},
                   {"paired_sigma", model.paired_sigma}}};
  if (!model.denoiser.empty())
    put_parameters(file, "denoiser.", network_of(model, PatchTask::denoise), model.denoiser);
  if (!model.inpainter.empty())
    put_parameters(file, "inpainter.", network_of(model, PatchTask::inpaint), model.inpainter);
  if (const auto& texture = model.texture) {
    file.description["texture"] = {{"centre", texture->centre},
                                   {"spread", texture->spread},
                                   {"clusters", texture->centres.rows()},
                                   {"location", texture->location},
                                   {"scale", texture->scale}};
    file.put("texture.whitening", texture->whitening);
    file.put("texture.centres", texture->centres);
  }
  return to_bytes(file);
}

PatchModel deserialize_patch_model(std::string_view bytes, std::string_view name) {
  PatchModel model;
  read_tensor_file(bytes, name, patch_kind, [&](TensorFile& file) {
    const nlohmann::json& json = file.description;
    model = {json.at("side"), json.at("channels"), depth_named(json.at("depth").get<std::string>()),
             config_from_json(json.at("options").dump())};
    model.paired_sigma = json.at("paired_sigma");
    validate(model);
    if (file.tensors.contains("denoiser.encoder"))
      model.denoiser = take_parameters(file, "denoiser.", network_of(model, PatchTask::denoise));
    if (file.tensors.contains("inpainter.encoder"))
      model.inpainter = take_parameters(file, "inpainter.", network_of(model, PatchTask::inpaint));
    if (json.contains("texture")) model.texture = take_texture(file, model.channels);
  });
  return model;
}

void save(const PatchModel& model, const std::filesystem::path& path) {
  write_file(path, serialize(model));
}

PatchModel load_patch_model(const std::filesystem::path& path) {
  return deserialize_patch_model(read_file(path), in_quotes(path.string()));
}

bool holds_patch_model(const std::filesystem::path& path) {
  return has_kind(read_file(path), patch_kind);
}

}  // namespace cda
