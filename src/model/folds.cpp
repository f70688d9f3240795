#include "model/folds.h"

#include <unordered_map>

namespace cda {
namespace {

/// So many equal rows are no person entered twice, but a fact about the table, which every member must learn.
constexpr std::size_t least_common = 10;

struct Twins {
  std::size_t count = 0;
  std::size_t visited = 0;
};

/// Calls visit(row, its hash, how many equal rows came before, whether it is common).
template <class Visit>
void for_each_hash(const Rows& rows, const Visit& visit) {
  std::vector<std::uint64_t> hashes(rows.count());
  std::unordered_map<std::uint64_t, Twins> twins;
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    rows.read(i, row);
    ++twins[hashes[i] = hash_of(row)].count;
  }
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    Twins& own = twins[hashes[i]];
    visit(i, hashes[i], own.visited++, own.count >= least_common);
  }
}

}  // namespace

std::vector<std::uint8_t> folds_of(const Rows& rows, std::size_t folds) {
  std::vector<std::uint8_t> all(rows.count());
  for_each_hash(rows, [&](std::size_t i, std::uint64_t hash, std::size_t earlier, bool is_common) {
    all[i] = static_cast<std::uint8_t>((fold_of(hash, folds) + (is_common ? earlier : 0)) % folds);
  });
  return all;
}

Rows without_twins(const Rows& rows) {
  std::vector<std::size_t> firsts;
  bool are_alike_by_chance = false;
  for_each_hash(rows, [&](std::size_t i, std::uint64_t /*hash*/, std::size_t earlier, bool is_common) {
    if (earlier == 0) firsts.push_back(i);
    are_alike_by_chance = are_alike_by_chance || is_common;
  });
  return are_alike_by_chance ? rows : rows.select(firsts);
}

}  // namespace cda
