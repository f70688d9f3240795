#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cda {

enum class Preset { automatic, paper, fast, table, counts, best, cells };
enum class Schedule { cascade, joint, alternating, scheduled, independent };
enum class Corruption { mask, gaussian, salt_pepper, swap, thin };
enum class Activation { sigmoid, rectifier, thresholded, silu };
enum class Loss { cross_entropy, squared, by_column, multinomial, conditional, negative_binomial };
enum class Optimizer { sgd, momentum, adam };
enum class RateSchedule { constant, ramp };
enum class ValidateBy { error, loss };
enum class Init { glorot, fan_in };
enum class Precision { automatic, float32, bf16, tf32 };

/// All that decides a trained layer. docs/options.md says what each field means.
template <template <class> class Field>
struct Settings {
  Field<Preset> preset{};
  Field<std::vector<double>> noise{};
  Field<std::vector<std::size_t>> units{};
  Field<std::vector<std::size_t>> epochs{};
  Field<Schedule> schedule{};
  Field<Corruption> corruption{};
  Field<std::size_t> batch_size{};
  Field<double> learning_rate{};
  Field<Precision> precision{};
  Field<std::uint64_t> seed{};
  Field<Activation> activation{};
  Field<Loss> loss{};
  Field<bool> tied{};
  Field<bool> biases{};
  Field<Optimizer> optimizer{};
  Field<double> momentum{};
  Field<RateSchedule> rate_schedule{};
  Field<Init> init{};
  Field<double> init_scale{};
  Field<bool> standardize{};
  Field<std::size_t> components{};
  Field<bool> even_contrast{};
  Field<std::size_t> examples{};
  Field<std::size_t> switch_every{};
  Field<bool> independent_noise{};
  Field<double> validation{};
  Field<std::size_t> validate_every{};
  Field<bool> early_stopping{};
  Field<std::size_t> patience{};
  Field<bool> retrain{};
  Field<ValidateBy> validate_by{};
  Field<std::size_t> bins{};
  Field<bool> size_factors{};
  Field<bool> detector{};
  Field<std::size_t> held_out{};
  Field<double> relay{};
  Field<std::size_t> depth{};
  Field<std::size_t> members{};
  Field<double> dropout{};
  Field<double> weight_decay{};
  Field<std::size_t> average{};
  Field<double> max_noise{};
  Field<bool> cross_validate{};
  Field<std::size_t> genes{};

  bool operator==(const Settings&) const = default;
};

/// What the caller asks for. The preset fills in the rest.
using Options = Settings<std::optional>;
/// What a layer was trained with: every field has its value.
using Config = Settings<std::type_identity_t>;

/// An option as flags, Python parameters and the docs present it.
struct OptionInfo {
  enum class Kind { boolean, integer, number, choice };

  std::string name;  ///< As in Settings. The flag has hyphens for underscores.
  std::string help;
  Kind kind = Kind::boolean;
  bool is_list = false;
  std::vector<std::string> choices;
};

std::vector<OptionInfo> describe_options();

/// Sets one option from text such as "0.3,0.1". Throws InputError on an unknown name or a bad value.
void set_option(Options& options, std::string_view name, std::string_view text);
/// Reads a JSON object of options, in which null leaves an option to the preset.
Options options_from_json(std::string_view json);
/// The options of each layer of a stack, from a JSON object of options for all layers, in which "layers" may
/// be their number or a list of each one's own options. `common` overrides all but those.
std::vector<Options> layers_from_json(std::string_view json, const Options& common = {});
std::string to_json(const Config& config);

}  // namespace cda
