#include "model/noise.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "model/option_table.h"

namespace cda {
namespace {

void corrupt_cells(const RowNoise& noise, std::span<float> row) {
  for (std::size_t j = 0; j < row.size(); ++j)
    row[j] = static_cast<float>(noise.noise.corrupt(row[j], noise.level, noise.key, j));
}

/// Calls hit(j, field) for each field, or else each cell, where u_j < level.
template <class Hit>
void for_each_hit(const RowNoise& noise, std::size_t width, const Hit& hit) {
  for (std::size_t j = 0; j < (noise.fields.empty() ? width : noise.fields.size()); ++j) {
    if (noise.key.uniform(j) < static_cast<float>(noise.level))
      hit(j, noise.fields.empty() ? Field{j} : noise.fields[j]);
  }
}

void mask_fields(const RowNoise& noise, std::span<float> row) {
  for_each_hit(noise, row.size(),
               [&](std::size_t /*j*/, Field field) { std::fill_n(&row[field.first], field.size, 0.0F); });
}

// A field takes the value of one of four random rows, unless that is a gap.
void swap_fields(const RowNoise& noise, std::span<float> row) {
  thread_local std::vector<float> donor;  // It allocates only for the widest row so far.
  donor.resize(row.size());
  for (std::uint32_t turn = 0; noise.donors != nullptr && turn < donor_count; ++turn) {
    noise.donors->read(row_of_donor(noise.key, turn, noise.donors->count()), donor);
    for_each_hit(noise, row.size(), [&](std::size_t j, Field field) {
      const auto values = std::span(donor).subspan(field.first, field.size);
      if (donor_of(noise.key, j) == turn &&
          (noise.fields.empty() || std::ranges::any_of(values, std::identity())))
        std::ranges::copy(values, &row[field.first]);
    });
  }
}

constexpr NoiseKind masking{"mask", true, mask_fields,
                            [](const Noise& /*noise*/, double level, double x) { return (1 - level) * x; }};
constexpr NoiseKind gaussian_noise{"gaussian", false, corrupt_cells};
constexpr NoiseKind salt_and_pepper{"salt-pepper", true, corrupt_cells,
                                    [](const Noise& noise, double level, double x) {
                                      return (1 - level) * x + level * (noise.pepper + noise.salt) / 2;
                                    }};
constexpr NoiseKind swapping{"swap", true, swap_fields};

}  // namespace

// In the order of Corruption. One from a file of its own is declared here, as `extern const NoiseKind name;`.
extern const NoiseKind thinning;
constexpr std::array noise_kinds{&masking, &gaussian_noise, &salt_and_pepper, &swapping, &thinning};

const NoiseKind& noise_kind(Corruption kind) {
  return *noise_kinds.at(static_cast<std::size_t>(kind));
}

Choices choices(Corruption /*tag*/) {
  Choices names;
  for (const NoiseKind* kind : noise_kinds) names.push_back(kind->name);
  return names;
}

}  // namespace cda
