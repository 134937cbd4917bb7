// Relates the jobs of plans to the edited keys of their definitions, and marks the keys whose
// effect is told. A report names the other keys, so that none is missed and none is told twice.

#ifndef MUSTER_LIB_DIFF_TOLD_KEYS_H_
#define MUSTER_LIB_DIFF_TOLD_KEYS_H_

#include <map>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/source.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/values.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::diff {

Owner OwnerOf(const plan::Level& level);

class ToldKeys {
 public:
  explicit ToldKeys(Definitions& definitions);

  // Whether any job has an edit under this key.
  bool Has(std::string_view key) const { return edited_.contains(key); }

  // Returns an edit under this key of the job or of a call above it, or null. `after` tells which
  // side the job is from.
  const KeyEdit* Find(const plan::Job& job, bool after, std::string_view key) const;

  // Whether the job's `needs` differ only because those jobs were renamed.
  bool FollowsRenames(const plan::Job& job) const;

  // Whether an edited key feeds what could not be evaluated of the job.
  bool ShapesUnknownPart(const plan::Job& job) const;

  void Tell(const KeyEdit& key) {
    definitions_.keys[&key - definitions_.keys.data()].is_told = true;
  }

  // Marks the keys that set this part of a job, or that its values come from.
  void Tell(const Edit& edit, const Change& change);

  // Marks and returns the edits to the matrix of the job, or of a call above it.
  std::vector<const KeyEdit*> TellMatrixKeys(const plan::Job& job);

  // Also marks the keys that the matrix's values come from. Returns where the edit is.
  Location TellMatrix(const Rows& all);

  // Takes the mark off an `include` or `exclude` that changes in length, since a swap of values
  // does not tell that.
  void UntellEntries(const Effect& added);

 private:
  std::vector<KeyEdit*> KeysOf(const plan::Job& job, bool after) const;
  void TellOrigin(const Location& origin);
  void TellOrigins(const expr::Value& value);

  Definitions& definitions_;
  std::map<Owner, std::vector<KeyEdit*>> by_owner_;
  absl::flat_hash_set<std::string_view> edited_;
  absl::flat_hash_set<Location> origins_;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_TOLD_KEYS_H_
