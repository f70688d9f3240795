#include "tasks/table/forest.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/random.h"
#include "core/threads.h"

namespace cda {
namespace {

constexpr std::size_t tree_count = 100;
constexpr std::size_t cuts_tried = 24;
constexpr std::size_t least_node = 10;

/// One tree, which is never kept: the rows that are out of its bag go down it as it grows.
struct Tree {
  const Matrix& rows;
  const std::vector<bool>& is_marked;
  std::span<float> shares;

  struct Cut {
    std::size_t column = 0;
    float least = 0;
    double purity = 0;
  };

  bool is_above(std::size_t i, const Cut& cut) const { return rows(i, cut.column) >= cut.least; }

  // Gini's impurity falls as Σ marked² / rows over both sides rises.
  Cut best_cut(std::span<const std::size_t> bag, double marked, Key key) const {
    Cut best;
    for (std::size_t n = 0; n < cuts_tried; ++n) {
      Cut cut{key.bits(2 * n) % rows.cols()};
      cut.least = rows(bag[key.bits(2 * n + 1) % bag.size()], cut.column);
      double above = 0;
      double marked_above = 0;
      for (const std::size_t i : bag) {
        above += is_above(i, cut);
        marked_above += is_above(i, cut) && is_marked[i];
      }
      const double below = static_cast<double>(bag.size()) - above;
      if (above == 0 || below == 0) continue;
      cut.purity = marked_above * marked_above / above + std::pow(marked - marked_above, 2) / below;
      if (cut.purity > best.purity) best = cut;
    }
    return best;
  }

  void grow(std::span<std::size_t> bag, std::span<std::size_t> others, Key key, int depth_left) {
    const auto marked =
        static_cast<double>(std::ranges::count_if(bag, [&](std::size_t i) { return is_marked[i]; }));
    const Cut cut = bag.size() < least_node || depth_left == 0 ? Cut() : best_cut(bag, marked, key);
    if (cut.purity == 0) {
      for (const std::size_t i : others)
        shares[i] = static_cast<float>(marked / static_cast<double>(bag.size()));
      return;
    }
    const auto part = [&](std::span<std::size_t> some) {
      return std::partition(some.begin(), some.end(), [&](std::size_t i) { return is_above(i, cut); }) -
             some.begin();
    };
    const std::size_t in_bag = part(bag);
    const std::size_t in_others = part(others);
    grow(bag.first(in_bag), others.first(in_others), key.at(0), depth_left - 1);
    grow(bag.subspan(in_bag), others.subspan(in_others), key.at(1), depth_left - 1);
  }
};

}  // namespace

// Trees come in pairs, each with the other's half as its bag.
std::vector<double> out_of_bag_shares(const Matrix& rows, const std::vector<bool>& is_marked) {
  Matrix shares(tree_count / 2, rows.rows());
  in_parallel(shares.rows(), [&](std::size_t t) {
    const Key key = Key(0, Purpose::split).at(t);
    std::vector<std::size_t> order = key.permutation(rows.rows());
    const std::array halves{std::span(order).first(order.size() / 2),
                            std::span(order).subspan(order.size() / 2)};
    for (const std::size_t own : {0, 1})
      Tree{rows, is_marked, shares.row(t)}.grow(halves[own], halves[1 - own], key.at(own), 30);
  });
  std::vector<double> means(rows.rows());
  for (std::size_t t = 0; t < shares.rows(); ++t) {
    for (std::size_t i = 0; i < means.size(); ++i)
      means[i] += shares(t, i) / static_cast<double>(shares.rows());
  }
  return means;
}

}  // namespace cda
