#include "lib/filter/keys.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"

namespace muster::filter {

Pattern Pattern::Parse(std::string_view text, Location location) {
  const bool negated = absl::ConsumePrefix(&text, "!");
  return {std::string(text), negated, location};
}

bool Pattern::has_wildcard() const { return glob.find_first_of("*?") != std::string::npos; }

bool Pattern::Fits(std::string_view name) const {
  // Only the latest `*` ever needs to match more text, so there is no deep backtracking.
  std::optional<std::string_view> after_star;
  std::string_view name_at_star;
  std::string_view rest = glob;
  while (!name.empty()) {
    if (absl::ConsumePrefix(&rest, "*")) {
      after_star = rest;
      name_at_star = name;
    } else if (absl::ConsumePrefix(&rest, "?")) {
      ConsumeCodePoint(name);
    } else if (rest.starts_with(name.front())) {
      rest.remove_prefix(1);
      name.remove_prefix(1);
    } else if (after_star) {
      ConsumeCodePoint(name_at_star);
      name = name_at_star;
      rest = *after_star;
    } else {
      return false;
    }
  }
  return rest.find_first_not_of('*') == std::string_view::npos;
}

bool HasPlainPattern(const Patterns& patterns) {
  return !std::ranges::all_of(patterns, &Pattern::negated);
}

bool Matches(const Patterns& patterns, const std::string& name) {
  const auto any_fits = [&](bool negated) {
    return std::ranges::any_of(
        patterns, [&](const Pattern& it) { return it.negated == negated && it.Fits(name); });
  };
  return (!HasPlainPattern(patterns) || any_fits(false)) && !any_fits(true);
}

KeyTable::KeyTable(const Space& space) : names_(NamesOf(space)) {
  for (int d = 0; d < std::ssize(space); ++d) {
    const std::vector<Dimension::Value>& values = space[d].values;
    keys_.emplace_back(values.size());
    Words& names = values_[space[d].name];
    for (int v = 0; v < std::ssize(values); ++v) {
      names.places[values[v].name].push_back({d, v});
      for (const std::string& tag : values[v].tags) tags_.places[tag].push_back({d, v});
    }
  }
}

void KeyTable::AddForName(std::string_view dimension, const Pattern& pattern, Keys& keys) {
  const auto names = values_.find(dimension);
  if (names != values_.end()) Add(names->second, pattern, keys);
}

void KeyTable::AddForTag(const Pattern& pattern, Keys& keys) { Add(tags_, pattern, keys); }

void KeyTable::AddForAny(std::string_view dimension, Keys& keys) {
  AddForName(dimension, {"*"}, keys);
}

void KeyTable::Add(Words& words, const Pattern& pattern, Keys& keys) {
  const auto [entry, is_new] = words.keys_of_glob.try_emplace(pattern.glob);
  Keys& own = entry->second;
  if (is_new) {
    for (const auto [dimension, value] : Fitting(words, pattern)) {
      if (own.empty() || meanings_.back().dimension != dimension) {
        own.push_back(static_cast<Key>(meanings_.size()));
        meanings_.push_back({dimension});
      }
      meanings_.back().values.push_back(value);
      keys_[dimension][value].push_back(own.back());
    }
  }
  if (own.size() == 1 || Afford(own.size(), pattern)) Append(keys, own);
}

std::vector<KeyTable::Place> KeyTable::Fitting(const Words& words, const Pattern& pattern) {
  // A comparison takes up to the product of the two lengths, so long ones count as several.
  constexpr size_t kUsualProduct = 256;
  std::vector<Place> places;
  const std::string prefix = pattern.glob.substr(0, pattern.glob.find_first_of("*?"));
  if (prefix == pattern.glob) {
    if (const auto word = words.places.find(prefix); word != words.places.end())
      places = word->second;
  } else {
    for (auto word = words.places.lower_bound(prefix);
         word != words.places.end() && word->first.starts_with(prefix); ++word) {
      if (!Afford(1 + word->first.size() * pattern.glob.size() / kUsualProduct, pattern)) break;
      if (pattern.Fits(word->first) && Afford(word->second.size() - 1, pattern))
        Append(places, word->second);
    }
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

bool KeyTable::Afford(size_t comparisons, const Pattern& pattern) {
  comparisons_ += static_cast<int64_t>(comparisons);
  if (comparisons_ > kMaxComparisons && !refusal_) {
    refusal_ = {.location = pattern.location,
                .message = absl::StrCat("the patterns take more than ", kMaxComparisons,
                                        " comparisons with names and tags, which is the limit; "
                                        "name the values, or use fewer wildcards")};
  }
  return !refusal_;
}

double KeyTable::ShareOf(Key key) const {
  const auto& [dimension, values] = meanings_[key];
  return static_cast<double>(values.size()) / static_cast<double>(keys_[dimension].size());
}

RowKeys::RowKeys(const KeyTable& table, std::vector<int> dimensions)
    : table_(table),
      dimensions_(std::move(dimensions)),
      of_dimension_(dimensions_.size()),
      bits_(table.size() / kWordBits + 1) {}

void RowKeys::Set(size_t position, std::optional<int> value) {
  std::span<const Key>& keys = of_dimension_[position];
  Flip(keys);
  count_ -= keys.size();
  keys = value ? table_.KeysOf(dimensions_[position], *value) : std::span<const Key>();
  Flip(keys);
  count_ += keys.size();
  AddSteps(keys.size());
}

void RowKeys::Flip(std::span<const Key> keys) {
  for (const size_t key : keys) bits_[key / kWordBits] ^= uint64_t{1} << key % kWordBits;
}

bool RowKeys::HasAnyOfSeveral(const Keys& keys) {
  if (keys.size() <= count_) {
    AddSteps(keys.size());
    return std::ranges::any_of(keys, [&](Key key) { return Has(key); });
  }
  bool found = false;
  ForEach([&](Key key) { found = found || std::ranges::binary_search(keys, key); });
  return found;
}

}  // namespace muster::filter
