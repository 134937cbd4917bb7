#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/hints.h"
#include "lib/catalog/upkeep.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/filter/keys.h"
#include "lib/filter/selector.h"
#include "lib/filter/selector_index.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

Subject SubjectOfRegistry(const catalog::Registry& registry) {
  return {{"axis", registry.axis}, {"registry", registry.file}};
}

// The distinct names that a registry lists, as parts of its text.
std::vector<std::string_view> NamesIn(std::string_view text, const RE2& pattern) {
  std::vector<std::string_view> names;
  absl::flat_hash_set<std::string_view> seen;
  std::array<std::string_view, 2> groups;
  for (size_t from = 0;
       from < text.size() &&
       pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), groups.size());) {
    from = std::max<size_t>(from + 1, groups[0].data() + groups[0].size() - text.data());
    if (!groups[1].empty() && seen.insert(groups[1]).second) names.push_back(groups[1]);
  }
  return names;
}

// Removes the names that a registry ignores. False if its patterns are too many to tell.
bool RemoveIgnored(const catalog::Registry& registry, std::vector<std::string_view>& names,
                   Sink& found) {
  if (registry.ignore.empty()) return true;
  const auto as_value = [](std::string_view name) {
    return filter::Dimension::Value{std::string(name)};
  };
  filter::KeyTable table({{registry.axis, Mapped(names, as_value)}});
  const filter::Matcher ignored({.terms = {{registry.axis, registry.ignore}}}, table);
  if (table.refusal()) {
    found.Warning(registry.location, SubjectOfRegistry(registry), table.refusal()->message);
    return false;
  }
  filter::RowKeys row(table, {0});
  std::vector<std::string_view> left;
  for (int position = 0; position < std::ssize(names); ++position) {
    row.Set(0, position);
    if (!ignored.Picks(row)) left.push_back(names[position]);
  }
  names = std::move(left);
  return true;
}

void Compare(const catalog::Axis& axis, const catalog::Registry& registry, const RE2& pattern,
             const SourceFile& file, catalog::HintBudget& budget, Sink& found) {
  std::vector<std::string_view> drifted = NamesIn(file.text(), pattern);
  if (drifted.empty()) {
    found.Warning(registry.location, SubjectOfRegistry(registry),
                  absl::StrCat("this registry's `pattern` matches nothing in ", registry.file));
    return;
  }
  const absl::flat_hash_set<std::string_view> listed(drifted.begin(), drifted.end());
  std::erase_if(drifted, [&](std::string_view name) { return axis.IndexOf(name).has_value(); });
  const std::vector<std::string> defined = NamesOf(axis.values);
  for (const std::string& name : defined) {
    if (!listed.contains(name)) drifted.push_back(name);
  }
  if (!RemoveIgnored(registry, drifted, found)) return;
  for (const std::string_view name : drifted) {
    const Subject subject = {
        {"axis", axis.name}, {"value", std::string(name)}, {"registry", registry.file}};
    if (const std::optional<int> position = axis.IndexOf(name)) {
      found.Warning(axis.values[*position].location, subject,
                    absl::StrCat(axis.name, " ", Quote(name), " is not in ", registry.file));
    } else {
      found.Warning(Location::Of(file, name), subject,
                    absl::StrCat(axis.name, " ", Quote(name), " is missing from the catalog",
                                 DidYouMean(name, budget.Afford(name, defined))));
    }
  }
}

void Run(const Inspection& inspection, Sink& found) {
  catalog::HintBudget budget;
  for (const catalog::Registry& registry : inspection.catalog().upkeep.registries) {
    const RE2 pattern("(?m)" + registry.pattern, RE2::Quiet);
    const absl::StatusOr<std::string> bytes = inspection.project.files->Read(registry.file);
    if (!pattern.ok() || pattern.NumberOfCapturingGroups() != 1) {
      found.Warning(registry.location, SubjectOfRegistry(registry),
                    absl::StrCat("this registry's `pattern` ",
                                 pattern.ok() ? "needs exactly one group"
                                              : "is not valid: " + pattern.error()));
    } else if (!bytes.ok()) {
      found.Warning(
          registry.location, SubjectOfRegistry(registry),
          absl::StrCat("cannot read ", Quote(registry.file), ": ", bytes.status().message()));
    } else if (Diagnostics undecodable;
               const auto file = DecodeSource(registry.file, *bytes, undecodable)) {
      Compare(inspection.catalog().axis(registry.axis), registry, pattern, *file, budget, found);
    } else {
      found.Warning(undecodable.all()[0].location, SubjectOfRegistry(registry),
                    undecodable.all()[0].message);
    }
  }
}

}  // namespace

const Check kRegistryDrift = {"registry-drift",
                              "The catalog and a file that it points to list different values.",
                              "Add the value where it is missing, remove it where it is left over, "
                              "or list it in the registry's `ignore`.",
                              Run};

}  // namespace muster::checks
