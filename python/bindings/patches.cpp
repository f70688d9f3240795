#include "cda/patches.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "cda/files.h"
#include "cda/report.h"

namespace cda::python {
namespace {

/// Height × width × channels, and the name of the type that the caller has them in.
using PictureArray = std::tuple<InputArray<float>, std::string>;

Raster raster_header(const PictureArray& picture, std::size_t index) {
  const auto& [values, type] = picture;
  return {.height = values.shape(0),
          .width = values.shape(1),
          .channels = values.shape(2),
          .depth = depth_named(type),
          .file = "picture " + std::to_string(index + 1)};
}

Raster raster_of(const PictureArray& picture, std::size_t index) {
  Raster raster = raster_header(picture, index);
  const InputArray<float>& values = std::get<0>(picture);
  raster.values.assign(values.data(), values.data() + values.size());
  return raster;
}

/// The arrays must outlive them.
Pictures pictures_of(const std::vector<PictureArray>& arrays, const std::string& name) {
  Pictures pictures{.name = name, .read = [&arrays](std::size_t i) { return raster_of(arrays[i], i); }};
  for (const PictureArray& array : arrays) pictures.headers.push_back(raster_header(array, pictures.count()));
  return pictures;
}

auto denoised(const PatchModel& model, const PictureArray& array, std::size_t index,
              std::optional<double> sigma, const Context& context) {
  return to_vector(without_gil([&] {
    Raster picture = raster_of(array, index);
    if (model.paired_sigma > 0) sigma = model.paired_sigma;
    const PictureNoise noise = noise_of(picture, sigma);
    context.note(picture.file + " has " + describe(noise));
    if (noise.is_correlated) context.warn(correlated_noise_warning);
    return denoise(model, std::move(picture), noise, context).values;
  }));
}

}  // namespace

void bind_patches(nb::module_& m) {
  using namespace nb::literals;
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<PatchModel>(m, "PatchModel")
      .def_ro("side", &PatchModel::side)
      .def("config_json", [](const PatchModel& self) { return to_json(self.config); })
      .def("denoise", &denoised, "picture"_a, "index"_a, "sigma"_a, "context"_a)
      .def(
          "inpaint",
          [](const PatchModel& self, const PictureArray& picture, std::size_t index, const Context& context) {
            return to_vector(
                without_gil([&] { return inpaint(self, raster_of(picture, index), context).values; }));
          },
          "picture"_a, "index"_a, "context"_a)
      .def(
          "inspect",
          [](const PatchModel& self, const PictureArray& picture, std::size_t index, const Context& context) {
            Inspection found = without_gil([&] { return inspect(self, raster_of(picture, index), context); });
            return std::tuple(to_vector(std::move(found.map.values)), found.score, found.p_value);
          },
          "picture"_a, "index"_a, "context"_a)
      .def(
          "write_report",
          [](const PatchModel& self, const std::vector<PictureArray>& pictures,
             const std::filesystem::path& path, const Context& context) {
            write_file(path, without_gil([&] {
                         return report_html(self, pictures_of(pictures, "X"), "Pictures", context);
                       }));
          },
          "pictures"_a, "path"_a, "context"_a)
      .def(
          "save", [](const PatchModel& self, const std::filesystem::path& path) { save(self, path); },
          "path"_a, unlocked)
      .def("__getstate__", [](const PatchModel& self) { return to_bytes(serialize(self)); })
      .def("__setstate__", [](PatchModel* self, const nb::bytes& bytes) {
        new (self) PatchModel(deserialize_patch_model(view(bytes)));
      });
  m.def("load_patch_model", &load_patch_model, "path"_a, unlocked);
  m.def("holds_patch_model", &holds_patch_model, "path"_a, unlocked);
  m.def(
      "train_patches",
      [](const std::vector<PictureArray>& pictures, const std::optional<std::vector<PictureArray>>& targets,
         std::optional<std::size_t> side, const Options& options, std::optional<double> sigma, bool denoises,
         bool inpaints, bool inspects, const Context& context) {
        const PatchJob job{pictures_of(pictures, "X"),
                           targets ? std::optional(pictures_of(*targets, "target")) : std::nullopt,
                           side,
                           options,
                           sigma,
                           denoises,
                           inpaints,
                           inspects};
        return without_gil([&] { return train(job, context); });
      },
      "pictures"_a, "targets"_a, "side"_a, "options"_a, "sigma"_a, "denoises"_a, "inpaints"_a, "inspects"_a,
      "context"_a);
}

}  // namespace cda::python
