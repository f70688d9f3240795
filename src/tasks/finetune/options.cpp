#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cda/classifier.h"
#include "cda/error.h"

namespace cda {
namespace {

constexpr std::array<std::string_view, 5> method_names{"auto", "modern", "paper", "probe", "spread"};
constexpr std::size_t most_finetuning_epochs = 1'000'000;

template <class T>
void require_option(std::string_view name, const std::optional<T>& value, bool is_valid,
                    std::string_view advice) {
  if (value && !is_valid)
    throw InputError(fmt::format("fine-tuning's {} is {}. Give {}.", name, *value, advice));
}

}  // namespace

std::string_view to_string(FinetuneMethod method) {
  return method_names.at(static_cast<std::size_t>(method));
}

FinetuneMethod finetune_method(std::string_view name) {
  const auto found = std::ranges::find(method_names, name);
  if (found == method_names.end()) {
    throw InputError(fmt::format("fine-tuning has no method '{}'. Choose one of: {}.", name,
                                 fmt::join(method_names.begin(), method_names.end() - 1, ", ")));
  }
  return static_cast<FinetuneMethod>(found - method_names.begin());
}

void validate(const FinetuneOptions& options) {
  const auto& [method, epochs, batch_size, rate, encoder_rate, dropout, noise, validation, retrain, seed,
               are_classes] = options;
  require_option("number of epochs", epochs, epochs >= 1U && epochs <= most_finetuning_epochs,
                 "1 to 1,000,000");
  require_option("batch size", batch_size, batch_size >= 1U, "1 or more");
  require_option("learning rate", rate, rate > 0 && rate < HUGE_VAL, "a finite number above 0");
  require_option("encoder rate", encoder_rate, encoder_rate >= 0 && encoder_rate < HUGE_VAL,
                 "a finite number, 0 or more");
  require_option("dropout", dropout, dropout >= 0 && dropout < 1, "a share from 0 to below 1");
  require_option("noise", noise, noise >= 0 && noise < HUGE_VAL, "a finite number, 0 or more");
  require_option("validation", validation, validation >= 0 && validation < 1, "a share from 0 to below 1");
  if (method == FinetuneMethod::spread)
    throw InputError("labels are spread only where held-out ones show that it helps. Use the method auto.");
  if (method == FinetuneMethod::probe &&
      (epochs || batch_size || rate || encoder_rate || dropout || noise || validation)) {
    throw InputError(
        "the probe has no epochs, batch size, rates, dropout, noise or validation share. Leave them out, or "
        "fine-tune.");
  }
}

}  // namespace cda
