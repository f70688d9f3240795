#include "data/table/tally.h"

#include <algorithm>
#include <map>

namespace cda {
namespace {

using Entry = Tally::Entry;

constexpr std::size_t max_tallied = 50'000;

void sort_by_count(std::vector<Entry>& entries) {
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return a.count != b.count ? a.count > b.count : a.text < b.text;
  });
}

/// The entries of each key, most frequent first.
std::map<std::string, std::vector<Entry>> grouped(std::vector<Entry> entries,
                                                  std::string (*key_of)(std::string_view)) {
  sort_by_count(entries);
  std::map<std::string, std::vector<Entry>> groups;
  for (Entry& entry : entries) groups[key_of(entry.text)].push_back(std::move(entry));
  return groups;
}

Entry as_one(const std::vector<Entry>& group) {
  Entry sum{group[0].text};
  for (const Entry& entry : group) sum.count += entry.count;
  return sum;
}

/// Letter case carries meaning more often in a short code, such as "mW" or "Aa", than in a word.
bool are_two_common(const std::vector<Entry>& group) {
  const std::size_t one_in = group[0].text.size() <= 3 ? 8 : 5;
  return group.size() > 1 && group[1].count >= 3 && one_in * group[1].count >= as_one(group).count;
}

/// Programs drop the zeros from a code such as "007" when they take it for a number.
std::string unpadded_key(std::string_view text) {
  std::string key = matching_key(text);
  return std::ranges::all_of(key, is_digit) ? key.erase(0, key.find_first_not_of('0')) : key;
}

constexpr std::array<std::string (*)(std::string_view), 4> category_keys{
    [](std::string_view text) { return std::string(text); }, spelling_key, matching_key, unpadded_key};

}  // namespace

void Tally::add(std::string_view text, std::size_t count) {
  const bool has_room = counts_.size() < max_tallied;
  if (has_room) seen_ += count;
  if (const auto found = counts_.find(text); found != counts_.end()) {
    found->second += count;
  } else if (has_room) {
    counts_.emplace(text, count);
  }
}

std::vector<Entry> Tally::merged() const {
  std::vector<Entry> written;
  for (const auto& [text, count] : counts_) written.push_back({text, count});
  std::vector<Entry> spellings;
  for (const auto& [key, group] : grouped(std::move(written), spelling_key))
    spellings.push_back(as_one(group));
  std::vector<Entry> entries;
  for (const auto& [key, group] : grouped(std::move(spellings), matching_key)) {
    if (are_two_common(group)) {
      entries.insert(entries.end(), group.begin(), group.end());
    } else {
      entries.push_back(as_one(group));
    }
  }
  sort_by_count(entries);
  return entries;
}

std::vector<std::string> Tally::texts() const {
  std::vector<std::string> result;
  for (Entry& entry : merged()) result.push_back(std::move(entry.text));
  return result;
}

double Tally::novelty() const {
  return static_cast<double>(counts_.size()) / static_cast<double>(std::max<std::size_t>(seen_, 1));
}

double Tally::mean_words() const {
  double words = 0;
  for (const auto& [text, count] : counts_) words += static_cast<double>(1 + std::ranges::count(text, ' '));
  return words / static_cast<double>(std::max<std::size_t>(counts_.size(), 1));
}

CategoryIndex::CategoryIndex(std::span<const std::string> categories) {
  for (std::size_t way = 0; way < by_key_.size(); ++way) {
    for (std::size_t i = 0; i < categories.size(); ++i) {
      const auto [entry, is_new] = by_key_[way].emplace(category_keys[way](categories[i]), i);
      if (!is_new) entry->second.reset();
    }
  }
}

std::optional<std::size_t> CategoryIndex::find(std::string_view cell) const {
  for (std::size_t way = 0; way < by_key_.size(); ++way) {
    if (const auto found = by_key_[way].find(category_keys[way](cell)); found != by_key_[way].end())
      return found->second;
  }
  return std::nullopt;
}

std::vector<std::string> boolean_spellings(const Tally& tally, std::vector<std::string> otherwise) {
  for (const auto& [text, count] : tally.merged()) {
    const auto value = read_boolean(text);
    if (value)
      return *value ? std::vector{opposite_boolean(text), text} : std::vector{text, opposite_boolean(text)};
  }
  return otherwise;
}

}  // namespace cda
