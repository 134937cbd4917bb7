#ifndef MUSTER_LIB_FILTER_SELECTOR_INDEX_H_
#define MUSTER_LIB_FILTER_SELECTOR_INDEX_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/filter/keys.h"
#include "lib/filter/selector.h"

namespace muster::filter {

class Matcher;

// Matches a row against many selectors at once.
//
// Each selector is filed under the rarest thing that it asks of a row, and a row tries only those
// that are filed under its own keys. So a rule for one model costs the other models nothing.
class SelectorIndex {
 public:
  SelectorIndex();
  SelectorIndex(std::vector<Matcher> matchers, const KeyTable& table);

  bool empty() const;

  // Sets `picks` to the positions of the selectors that pick the row, ascending.
  void FindPicks(RowKeys& row, std::vector<int>& picks) const;

  bool AnyPicks(RowKeys& row) const;

 private:
  template <typename Visit>
  void ForEachPick(RowKeys& row, Visit visit) const;

  std::vector<Matcher> matchers_;
  absl::flat_hash_map<Key, std::vector<int>> filed_;
  std::vector<int> unfiled_;  // Those that need no key.
};

// A selector in terms of keys.
class Matcher {
 public:
  // Picks the rows that both selectors pick.
  Matcher(const Selector& first, const Selector& second, KeyTable& table);
  Matcher(const Selector& selector, KeyTable& table) : Matcher(selector, {}, table) {}

  // From now on, picks rows only in the matrices that `selector` applies to.
  void RequireDimensionsOf(const Selector& selector, KeyTable& table);

  bool Picks(RowKeys& row) const;

  // A row must have a key of each of these.
  const std::vector<Keys>& needs() const { return needs_; }

 private:
  void AddTerm(const Selector::Term& term, KeyTable& table);
  void AddTags(const Patterns& tags, KeyTable& table);
  void RequireCarrierOf(const Patterns& tags, KeyTable& table);
  void Require(Keys keys);

  std::vector<Keys> needs_;
  Keys forbidden_;
  SelectorIndex exceptions_;
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_SELECTOR_INDEX_H_
