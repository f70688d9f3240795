#include "cda/features.h"
#include "cda/files.h"
#include "cda/train.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;

const Rows tiny_images(test::uniform_matrix(20, 4), "the data", ImageShape{2, 2});

Model small_model(Preset preset = Preset::fast) {
  return train(tiny_images, {.preset = preset, .units = {{2, 3}}, .epochs = {{1}}, .examples = 2}).model;
}

TEST(ModelFile, GivesBackTheWholeModel) {
  const test::Folder folder;
  for (const Preset preset : {Preset::paper, Preset::fast, Preset::table}) {
    Model model = small_model(preset);
    model.schema.names.names = {"a", "\"b\"", "ü", ""};
    save(model, folder / "m");
    const Model loaded = load_model(folder / "m");
    EXPECT_EQ(serialize(loaded), read_file(folder / "m"));
    EXPECT_EQ(loaded.layers[0].config, model.layers[0].config);
    EXPECT_EQ(loaded.layers[0].history.epochs[1].loss, model.layers[0].history.epochs[1].loss);
    EXPECT_EQ(loaded.schema.names.names, model.schema.names.names);
    EXPECT_EQ(loaded.schema.image, tiny_images.image());
    EXPECT_EQ(loaded.examples, model.examples);
    EXPECT_EQ(reconstruct(loaded, tiny_images), reconstruct(model, tiny_images));
  }
}

TEST(ModelFile, RefusesEveryCutAndFlippedByte) {
  const std::string bytes = serialize(small_model());
  for (std::size_t i = 0; i < bytes.size(); i += 5) {
    EXPECT_THROW(deserialize_model(bytes.substr(0, i)), InputError) << i;
    std::string flipped = bytes;
    flipped[i] ^= 1;
    EXPECT_THROW(deserialize_model(flipped), InputError) << i;
  }
  EXPECT_THAT([&] { deserialize_model(bytes.substr(0, bytes.size() - 1), "m"); },
              ThrowsWith("m is damaged", "cut off"));
}

TEST(ModelFile, RefusesPartsThatDisagreeUnderARightChecksum) {
  const Model sound =
      train({.data = {tiny_images}, .layers = {2, {.preset = Preset::fast, .epochs = {{1}}}}}).model;
  const std::vector<std::function<void(Autoencoder&)>> faults{
      [](Autoencoder& layer) { ++layer.width; },
      [](Autoencoder& layer) { layer.config.loss = Loss::by_column; },
      [](Autoencoder& layer) { layer.response_spread = {}; },
      [](Autoencoder& layer) { layer.members[0][0] = NAN; }};
  for (const auto& spoil : faults) {
    Model model = sound;
    spoil(model.layers[0]);
    EXPECT_THAT([&] { deserialize_model(serialize(model)); }, ThrowsWith("is damaged"));
  }
}

TEST(ModelFile, NamesANewerVersionAndOtherKindsOfFile) {
  std::string bytes = serialize(small_model());
  const std::string version = R"("format_version":")";
  bytes[bytes.find(version) + version.size()] = '7';
  EXPECT_THAT([&] { deserialize_model(bytes); }, ThrowsWith("version 7", "Upgrade"));
  EXPECT_THAT([] { deserialize_model("some,other,file\n"); }, ThrowsWith("not a cda model"));
  EXPECT_THAT([] { deserialize_model(OnlineTrainer(small_model()).serialize()); },
              ThrowsWith("is a checkpoint"));
}

}  // namespace
}  // namespace cda
