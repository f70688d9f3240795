#include "data/sampling.h"

#include <algorithm>
#include <numeric>

namespace cda {

std::vector<std::size_t> random_indices(Key key, std::size_t total, std::size_t count, std::size_t first) {
  const std::vector<std::size_t> order = key.permutation(total);
  std::vector<std::size_t> chosen(order.data() + first, order.data() + std::min(first + count, total));
  std::ranges::sort(chosen);
  return chosen;
}

Rows sample_of(const Rows& rows, std::size_t count, std::uint64_t seed) {
  if (rows.count() <= count) return rows;
  return rows.select(random_indices(Key(seed, Purpose::whitening).at(0), rows.count(), count));
}

Rows evenly_spaced(const Rows& rows, std::size_t count) {
  std::vector<std::size_t> chosen(std::min(count, rows.count()));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = i * rows.count() / chosen.size();
  return rows.select(std::move(chosen));
}

Rows slice_of(const Rows& rows, std::size_t first, std::size_t count) {
  std::vector<std::size_t> chosen(std::min(count, rows.count() - first));
  std::iota(chosen.begin(), chosen.end(), first);
  return rows.select(std::move(chosen));
}

Dataset labelled(const Dataset& data) {
  std::vector<std::size_t> chosen;
  for (std::size_t row = 0; data.labels && row < data.labels->codes.size(); ++row) {
    if (data.labels->codes[row] != Labels::missing) chosen.push_back(row);
  }
  return data.select(chosen);
}

}  // namespace cda
