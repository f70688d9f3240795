#include "data/table/extremes.h"

#include <algorithm>
#include <cmath>

namespace cda {
namespace {

constexpr std::size_t tail_size = 12;

template <class Iterator>
double value_at_rank(Iterator first, Iterator last, std::size_t rank) {
  double value = 0;
  for (std::size_t seen = 0; first != last && seen < rank; seen += first++->count) value = first->value;
  return value;
}

}  // namespace

void Extremes::add(double value) {
  const bool is_full = entries_.size() == 2 * tail_size;
  if (is_full && value > entries_[tail_size - 1].value && value < entries_[tail_size].value) return;
  const auto place = std::ranges::lower_bound(entries_, value, {}, &Entry::value);
  if (place != entries_.end() && place->value == value) {
    ++place->count;
    return;
  }
  entries_.insert(place, {value, 1});
  if (is_full) entries_.erase(entries_.begin() + tail_size);
}

void Extremes::remove_if(const std::function<bool(double)>& is_gap) {
  std::erase_if(entries_, [&](const Entry& entry) { return is_gap(entry.value); });
}

double Extremes::lowest(std::size_t rank) const {
  return value_at_rank(entries_.begin(), entries_.end(), rank);
}

double Extremes::highest(std::size_t rank) const {
  return value_at_rank(entries_.rbegin(), entries_.rend(), rank);
}

bool loses_digits(double low, double spread) {
  const double size = std::abs(low);
  return (spread > 0 && size > std::max(1.0, 1e4 * spread)) || size > std::max(0x1p24, 100 * spread);
}

}  // namespace cda
