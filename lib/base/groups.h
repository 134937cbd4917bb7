#ifndef MUSTER_LIB_BASE_GROUPS_H_
#define MUSTER_LIB_BASE_GROUPS_H_

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

namespace muster {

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

#endif  // MUSTER_LIB_BASE_GROUPS_H_
