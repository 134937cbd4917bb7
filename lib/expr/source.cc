#include "lib/expr/source.h"

#include <cstddef>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"

namespace muster::expr {

void MergeSources(Sources& sources, const Sources& more) {
  if (more.empty()) return;
  absl::flat_hash_set<std::string_view> names(sources.size() + more.size());
  for (const auto& source : sources) names.insert(source->name);
  for (const auto& source : more) {
    if (names.insert(source->name).second) sources.push_back(source);
  }
}

size_t Fingerprint(const Sources& sources) {
  size_t all = 0;
  for (const auto& source : sources) {
    all = absl::HashOf(all, source->name, source->hint, source->location.line);
    if (source->ingredients != nullptr) all = absl::HashOf(all, *source->ingredients);
    if (source->step != nullptr && source->step->doubt)
      all = absl::HashOf(all, source->step->doubt->why);
  }
  return all;
}

}  // namespace muster::expr
