// A catalog's filters, excludes, overrides and samples, and what they decide about one row.

#ifndef MUSTER_LIB_FILTER_RULES_H_
#define MUSTER_LIB_FILTER_RULES_H_

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/base/source.h"
#include "lib/filter/keys.h"

namespace muster::filter {

class Matcher;

// Matches a row against many selectors at once.
//
// Each selector is indexed by the rarest keys that it requires, and a row tries only the selectors
// indexed by its own keys. So a rule for one model costs the other models nothing.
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

  // A row must have at least one key from each of these lists.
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

// Any JSON value, kept as text.
struct Json {
  bool operator==(const Json&) const = default;

  std::string text;
};

using Scalar = std::variant<std::string, double, bool, Json>;

// A value for the runner, the timeout or another column.
struct Setting {
  std::string name;
  Scalar value;
  Location location;
};

// A filter, an exclude, an override or a sample.
struct Rule {
  enum class Kind {
    kKeep,      // Removes the rows of `where` that `subject` does not pick.
    kDrop,      // Removes the rows of `where` that `subject` picks.
    kExclude,   // Removes the rows of `where`.
    kOverride,  // Gives `settings` to the rows of `where`.
    kSample,    // Samples the rows of `where`. If `keeps`, those that `subject` picks stay.
  };

  // Returns "filter", "exclude", "override" or "sample".
  std::string_view noun() const;

  Kind kind = Kind::kExclude;
  Selector where;
  Selector subject;
  std::vector<Setting> settings;
  std::string reason;
  std::string issue;
  std::string expires;
  Location location;
  int strength = 0;
  bool keeps = false;
};

// What the rules decided about one row. Each list is in the order of the rules.
struct Decision {
  bool removed() const { return !removed_by.empty(); }

  // Returns the last override that has this setting, or null.
  const Rule* Winner(std::string_view setting) const;

  std::vector<const Rule*> removed_by;
  std::vector<const Rule*> kept_by;  // The keep filters that judged the row and let it stay.
  std::vector<const Rule*> overrides;
  const Rule* sample = nullptr;  // The last sample that applies to the row.
  bool is_pinned = false;        // That sample's `keep` picks the row.
  std::vector<int> picks;        // The positions of all the rules that apply.
};

class RuleSet {
 public:
  // `rules` must outlive this.
  RuleSet(std::span<const Rule> rules, KeyTable& table);

  // Overwrites `decision`, so that its memory can be reused for many rows.
  void Decide(RowKeys& row, Decision& decision) const;

 private:
  std::span<const Rule> rules_;
  SelectorIndex index_;  // Picks the rows that each rule applies to.
  absl::flat_hash_map<int, Matcher>
      kept_;  // The subjects of keep filters and samples, by position.
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_RULES_H_
