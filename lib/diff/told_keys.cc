#include "lib/diff/told_keys.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/values.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::diff {

Owner OwnerOf(const plan::Level& level) {
  return {std::string(level.location.path()), level.job_id};
}

ToldKeys::ToldKeys(Definitions& definitions) : definitions_(definitions) {
  for (KeyEdit& key : definitions.keys) {
    by_owner_[key.owner].push_back(&key);
    edited_.insert(key.path[0]);
  }
}

std::vector<KeyEdit*> ToldKeys::KeysOf(const plan::Job& job, bool after) const {
  std::vector<KeyEdit*> keys;
  for (const plan::Level& level : job.levels) {
    const auto found =
        by_owner_.find(after ? OwnerOf(level) : definitions_.Counterpart(OwnerOf(level), after));
    if (found != by_owner_.end()) Append(keys, found->second);
  }
  return keys;
}

const KeyEdit* ToldKeys::Find(const plan::Job& job, bool after, std::string_view key) const {
  if (!Has(key)) return nullptr;
  const std::vector<KeyEdit*> keys = KeysOf(job, after);
  const auto found =
      std::ranges::find_if(keys, [&](const KeyEdit* it) { return it->path[0] == key; });
  return found == keys.end() ? nullptr : *found;
}

bool ToldKeys::FollowsRenames(const plan::Job& job) const {
  const KeyEdit* needs = Find(job, /*after=*/true, "needs");
  return needs != nullptr && needs->only_follows_renames;
}

bool ToldKeys::ShapesUnknownPart(const plan::Job& job) const {
  return std::ranges::any_of(KeysOf(job, /*after=*/true), [](const KeyEdit* it) {
    return HasWord("strategy uses with", it->path[0]);
  });
}

void ToldKeys::Tell(const Edit& edit, const Change& change) {
  using enum Edit::Aspect;
  for (KeyEdit* key : KeysOf(*change.after, /*after=*/true)) {
    key->is_told |= (edit.aspect == kName && key->IsUnder({"name"})) ||
                    (edit.aspect == kRunner && key->IsUnder({"runs-on"})) ||
                    (edit.aspect == kTimeout && key->IsUnder({"timeout-minutes"})) ||
                    (edit.aspect == kList && key->IsUnder({"needs"})) ||
                    (edit.aspect == kMatrix && key->IsUnder({"strategy", "matrix"}));
  }
  TellOrigin(edit.location);
  TellOrigin(edit.was_at);
}

std::vector<const KeyEdit*> ToldKeys::TellMatrixKeys(const plan::Job& job) {
  std::vector<const KeyEdit*> keys;
  for (KeyEdit* key : KeysOf(job, /*after=*/true)) {
    if (!key->IsUnder({"strategy", "matrix"})) continue;
    key->is_told = true;
    keys.push_back(key);
  }
  return keys;
}

Location ToldKeys::TellMatrix(const Rows& all) {
  Location at = all.after[0]->source();
  for (const KeyEdit* key : TellMatrixKeys(*all.after[0]))
    at = key->location.known() ? key->location : key->owner.location;
  for (const plan::Job* job : {all.before[0], all.after[0]}) {
    for (const plan::Level& level : job->levels) {
      if (level.visit != nullptr && level.visit->matrix != nullptr)
        TellOrigins(level.visit->matrix->source);
    }
  }
  return at;
}

void ToldKeys::UntellEntries(const Effect& added) {
  for (const Change& change : added.jobs()) {
    for (KeyEdit* key : KeysOf(*change.after, /*after=*/true)) {
      if (key->IsUnder({"strategy", "matrix"}) && HasWord("include exclude", key->path.back()) &&
          key->added.size() != key->removed.size())
        key->is_told = false;
    }
  }
}

void ToldKeys::TellOrigins(const expr::Value& value) {
  TellOrigin(value.origin());
  if (value.is_array()) {
    for (const expr::Value& item : value.array().items) TellOrigins(item);
  } else if (value.is_object()) {
    for (const auto& [key, member] : value.object().members) TellOrigins(member);
  }
}

void ToldKeys::TellOrigin(const Location& origin) {
  if (!origin.is_span() || !origins_.insert(origin).second) return;
  for (KeyEdit& key : definitions_.keys) {
    // An input that is added or removed is more than its default.
    if (key.path[0] == "steps" || (key.path[0] == "on" && key.path.back() != "default")) continue;
    key.is_told |= key.location.Contains(origin) || key.was_at.Contains(origin);
  }
}

}  // namespace muster::diff
