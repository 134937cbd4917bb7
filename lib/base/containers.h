// Small helpers for ranges, and a map that keeps the order of insertion.

#ifndef MUSTER_LIB_BASE_CONTAINERS_H_
#define MUSTER_LIB_BASE_CONTAINERS_H_

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace muster {

template <typename Range, typename Item, typename Part = std::identity>
bool Contains(const Range& range, const Item& item, Part part = {}) {
  return std::any_of(std::begin(range), std::end(range),
                     [&](const auto& it) { return std::invoke(part, it) == item; });
}

template <typename Item, typename Range>
void Append(std::vector<Item>& items, const Range& more) {
  items.insert(items.end(), std::begin(more), std::end(more));
}

// Appends `item` unless it is there already. This is linear, so it suits short lists.
template <typename Item, typename New>
void AppendUnique(std::vector<Item>& items, New&& item) {
  if (!Contains(items, item)) items.emplace_back(std::forward<New>(item));
}

// Returns the first item whose `name` member is `name`, or null.
template <typename Range>
auto* FindByName(Range& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const auto& it) { return it.name == name; });
  return found == std::ranges::end(items) ? nullptr : &*found;
}

// Returns the last item that `fits`, or null.
template <typename Range, typename Predicate>
auto* FindLast(Range& items, Predicate fits) {
  const auto found = std::ranges::find_if(items.rbegin(), items.rend(), fits);
  return found == items.rend() ? nullptr : &*found;
}

template <typename Range>
std::vector<std::string> NamesOf(const Range& items) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

// Returns the result of `convert` for each item.
template <typename Range, typename Convert>
auto Mapped(const Range& items, Convert convert) {
  std::vector<std::decay_t<std::invoke_result_t<Convert, decltype(*std::begin(items))>>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(convert, item));
  return results;
}

template <typename Range, typename Convert>
std::string JoinMapped(const Range& items, std::string_view separator, Convert convert) {
  std::string joined;
  std::string_view before;
  for (const auto& item : items) {
    joined += std::exchange(before, separator);
    joined += std::invoke(convert, item);
  }
  return joined;
}

// A map that keeps its keys in order of first use, so that reports follow their input.
template <typename Key, typename Value>
class OrderedMap {
 public:
  Value& operator[](const Key& key) {
    const auto [position, is_new] = positions_.try_emplace(key, entries_.size());
    if (is_new) entries_.emplace_back(key, Value());
    return entries_[position->second].second;
  }

  const Value* Find(const Key& key) const {
    const auto position = positions_.find(key);
    return position == positions_.end() ? nullptr : &entries_[position->second].second;
  }

  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

 private:
  std::map<Key, size_t> positions_;
  std::vector<std::pair<Key, Value>> entries_;
};

template <typename Key, typename Item>
using Groups = OrderedMap<Key, std::vector<Item>>;

}  // namespace muster

#endif  // MUSTER_LIB_BASE_CONTAINERS_H_
