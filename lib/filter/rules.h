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

// Any value, as it is written.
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
    kSample,    // Thins out the rows of `where`, but for those that `subject` picks if it `keeps`.
  };

  // "filter", "exclude", "override" or "sample".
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

// What the rules made of one row. Each list is in the order of the rules.
struct Decision {
  bool removed() const { return !removed_by.empty(); }

  // The last override that has this setting, or null.
  const Rule* Winner(std::string_view setting) const;

  std::vector<const Rule*> removed_by;
  std::vector<const Rule*> kept_by;  // The keep filters that judged the row and let it stay.
  std::vector<const Rule*> overrides;
  const Rule* sample = nullptr;  // The last one that judges the row.
  bool is_pinned = false;        // By that one's `keep`.
  std::vector<int> picks;        // The positions of them all.
};

// Applies rules to rows.
class RuleSet {
 public:
  // `rules` must outlive this.
  RuleSet(std::span<const Rule> rules, KeyTable& table);

  // Overwrites `decision`, whose memory can so serve many rows.
  void Decide(RowKeys& row, Decision& decision) const;

 private:
  std::span<const Rule> rules_;
  SelectorIndex index_;  // The rows that each rule has a say on.
  absl::flat_hash_map<int, Matcher>
      kept_;  // The subjects of keep filters and samples, by position.
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_RULES_H_
