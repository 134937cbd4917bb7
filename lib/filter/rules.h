#ifndef MUSTER_LIB_FILTER_RULES_H_
#define MUSTER_LIB_FILTER_RULES_H_

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/base/source.h"
#include "lib/filter/selector.h"
#include "lib/filter/selector_index.h"

namespace muster::filter {

using Scalar = std::variant<std::string, double, bool>;

// A value for the runner, the timeout or another column.
struct Setting {
  std::string name;
  Scalar value;
  Location location;
};

// A filter, an exclude or an override.
struct Rule {
  enum class Kind {
    kKeep,      // Removes the rows of `where` that `subject` does not pick.
    kDrop,      // Removes the rows of `where` that `subject` picks.
    kExclude,   // Removes the rows of `where`.
    kOverride,  // Gives `settings` to the rows of `where`.
  };

  // "filter", "exclude" or "override".
  std::string_view noun() const;

  Kind kind = Kind::kExclude;
  Selector where;
  Selector subject;
  std::vector<Setting> settings;
  std::string reason;
  std::string issue;
  std::string expires;
  Location location;
};

// What the rules made of one row. Each list is in the order of the rules.
struct Decision {
  bool removed() const { return !removed_by.empty(); }

  // The last override that has this setting, or null.
  const Rule* Winner(std::string_view setting) const;

  std::vector<const Rule*> removed_by;
  std::vector<const Rule*> kept_by;  // The keep filters that judged the row and let it stay.
  std::vector<const Rule*> overrides;
};

// Applies rules to the rows of one space.
class RuleSet {
 public:
  // `rules` must outlive this.
  RuleSet(const Space& space, std::span<const Rule> rules);

  // The result holds until the next call.
  const Decision& Decide(Point point);

 private:
  std::vector<const Rule*> rules_;  // Those that apply to the space.
  SelectorIndex index_;             // Every rule's `where`, then every rule's `subject`.
  Decision decision_;
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_RULES_H_
