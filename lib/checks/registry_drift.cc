#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/upkeep.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"
#include "lib/filter/pattern.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

void Compare(const catalog::Axis& axis, const catalog::Registry& registry, const RE2& pattern,
             const SourceFile& file, Diagnostics& found) {
  const auto ignored = [&](const std::string& name) {
    return !registry.ignore.empty() && filter::Matches(registry.ignore, name);
  };
  const std::string_view text = file.text();
  absl::flat_hash_set<std::string> listed;
  std::array<std::string_view, 2> groups;
  for (size_t from = 0;
       from < text.size() &&
       pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), groups.size());) {
    from = std::max<size_t>(from + 1, groups[0].data() + groups[0].size() - text.data());
    const std::string name(groups[1]);
    if (name.empty() || !listed.insert(name).second || axis.IndexOf(name) || ignored(name))
      continue;
    found.Warning(Location::AtOffset(file, groups[1].data() - text.data()),
                  absl::StrCat(axis.name, " ", Quote(name), " is missing from the catalog",
                               DidYouMean(name, NamesOf(axis.values))));
  }
  if (listed.empty()) {
    found.Warning(registry.location,
                  absl::StrCat("this registry's `pattern` matches nothing in ", registry.file));
    return;
  }
  for (const catalog::AxisValue& value : axis.values) {
    if (listed.contains(value.name) || ignored(value.name)) continue;
    found.Warning(value.location,
                  absl::StrCat(axis.name, " ", Quote(value.name), " is not in ", registry.file));
  }
}

void Run(const Subject& subject, Diagnostics& found) {
  for (const catalog::Registry& registry : subject.catalog().upkeep.registries) {
    const RE2 pattern("(?m)" + registry.pattern, RE2::Quiet);
    const absl::StatusOr<std::string> bytes = subject.project.files->Read(registry.file);
    if (!pattern.ok() || pattern.NumberOfCapturingGroups() != 1) {
      found.Warning(registry.location,
                    absl::StrCat("this registry's `pattern` ",
                                 pattern.ok() ? "needs exactly one group"
                                              : "is not valid: " + pattern.error()));
    } else if (!bytes.ok()) {
      found.Warning(registry.location, absl::StrCat("cannot read ", Quote(registry.file), ": ",
                                                    bytes.status().message()));
    } else if (Diagnostics undecodable;
               const SourceFile* file = DecodeSource(registry.file, *bytes, undecodable)) {
      Compare(subject.catalog().axis(registry.axis), registry, pattern, *file, found);
    } else {
      found.Warning(undecodable.all()[0].location, undecodable.all()[0].message);
    }
  }
}

}  // namespace

const Check kRegistryDrift = {
    "registry-drift", "The catalog and a file that it points to list different values.", Run};

}  // namespace muster::checks
