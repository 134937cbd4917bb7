// Checks that the catalog agrees with the files around it: registry-drift, undeclared-flow and
// missing-job.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/quoting.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/resolver.h"
#include "lib/catalog/rule_text.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/value.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/plan/definition.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

Subject SubjectOfRegistry(const catalog::Registry& registry) {
  return {{"axis", registry.axis}, {"registry", registry.file}};
}

// Returns the distinct names that a registry lists, as views into `text`.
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

// Removes the names that a registry ignores. Returns false if it has too many patterns to match.
bool RemoveIgnored(const catalog::Registry& registry, std::vector<std::string_view>& names,
                   FindingList& found) {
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

// A close name that the registry lacks was misspelt or renamed, and keeps its other fields.
void OfferValue(const catalog::Axis& axis, const std::string& name, const catalog::AxisValue* stale,
                const SourceFile& file, FindingList& found) {
  if (stale != nullptr) {
    found.OfferWord(stale->location, stale->name, name, Fix::kAnything);
  } else if (HasWord("model backend suite", axis.name)) {  // The others need more than a name.
    const std::string value = absl::StrCat(axis.name, "s { name: ", CString(name), " }");
    found.Offer(absl::StrCat("Add ", Quote(name), " to the catalog"),
                {catalog::AppendRule(file, value)}, Fix::kAnything);
  }
}

// A value's location is that of its name, so this looks for the braces around that.
void OfferRemoval(const catalog::Axis& axis, const catalog::AxisValue& value, FindingList& found) {
  static const LazyRE2 kMessage = {R"(^(\w+:?\s*\{(?:[^{}"#]|"[^"]*"|#.*\n)*\}))"};
  const SourceFile& file = *value.location.file;
  const std::string_view text = file.text();
  const size_t begin = text.rfind(axis.name + "s", value.location.begin);
  std::string_view message;
  if (begin != std::string_view::npos &&
      RE2::PartialMatch(text.substr(begin), *kMessage, &message) &&
      Location::Of(file, message).Contains(value.location))
    found.Offer("Remove " + Quote(value.name), {catalog::RemoveRule(Location::Of(file, message))},
                Fix::kAnything);
}

void Compare(const catalog::Axis& axis, const catalog::Registry& registry, const RE2& pattern,
             const SourceFile& file, catalog::HintBudget& budget, FindingList& found) {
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
                    absl::StrCat(axis.name, " ", Quote(name), " is not in ", registry.file,
                                 ". Add it there, or remove it from the catalog"));
      // The names that the catalog lacks come first, and one of them may be this value's new name.
      if (axis.IndexOf(drifted[0])) OfferRemoval(axis, axis.values[*position], found);
    } else {
      const std::string meant = ClosestSpelling(name, budget.Afford(name, defined));
      found.Warning(Location::Of(file, name), subject,
                    absl::StrCat(axis.name, " ", Quote(name), " is missing from the catalog",
                                 HintOr(DidYouMean(name, {&meant, 1}),
                                        "Add it there, or to the registry's `ignore`")));
      OfferValue(axis, std::string(name),
                 Contains(drifted, meant) ? FindByName(axis.values, meant) : nullptr,
                 *registry.location.file, found);
    }
  }
}

void CheckRegistryDrift(const CheckContext& context, FindingList& found) {
  catalog::HintBudget budget;
  for (const catalog::Registry& registry : context.catalog().tool_settings.registries) {
    const RE2 pattern("(?m)" + registry.pattern, RE2::Quiet);
    const absl::StatusOr<std::string> bytes = context.project.files->Read(registry.file);
    if (!pattern.ok() || pattern.NumberOfCapturingGroups() != 1) {
      found.Warning(
          registry.location, SubjectOfRegistry(registry),
          absl::StrCat("this registry's `pattern` ",
                       pattern.ok()
                           ? "needs exactly one group, in parentheses, that captures a value's name"
                           : "is not valid: " + pattern.error()));
    } else if (!bytes.ok()) {
      found.Warning(
          registry.location, SubjectOfRegistry(registry),
          absl::StrCat("cannot read ", Quote(registry.file), ": ", bytes.status().message()));
    } else if (Diagnostics undecodable;
               const auto file = DecodeSource(registry.file, *bytes, undecodable)) {
      Compare(context.catalog().axis(registry.axis), registry, pattern, *file, budget, found);
    } else {
      found.Warning(undecodable.all()[0].location, SubjectOfRegistry(registry),
                    undecodable.all()[0].message);
    }
  }
}

void CheckUndeclaredFlow(const CheckContext& context, FindingList& found) {
  std::vector<std::string> declared;
  if (const catalog::Axis* flows = FindByName(context.catalog().axes, catalog::kFlow)) {
    for (const catalog::AxisValue& flow : flows->values)
      Append(declared, std::array{flow.name, flow.printed()});
  }
  if (declared.empty()) return;
  const absl::flat_hash_set<std::string_view> known(declared.begin(), declared.end());
  absl::flat_hash_map<std::string, std::string> closest;  // Many rows have the same flow.
  catalog::HintBudget budget;
  for (const plan::Visit* visit : context.matrices.visits()) {
    for (const plan::MatrixRow& row : visit->matrix->rows) {
      const expr::Value* flow = row.values.Find(catalog::kFlow);
      if (flow == nullptr || !flow->is_string() || known.contains(flow->string())) continue;
      const std::string& name = flow->string();
      const auto [meant, is_new] = closest.try_emplace(name);
      if (is_new) meant->second = ClosestSpelling(name, budget.Afford(name, declared));
      found.Warning(flow->origin(), {{"flow", name}},
                    absl::StrCat("the catalog declares no flow ", Quote(name),
                                 HintOr(DidYouMean(name, {&meant->second, 1}),
                                        "Add it to the catalog's `flows`")));
      found.OfferWord(flow->origin(), name, meant->second, Fix::kRows);
    }
  }
}

// One catalog may serve branches with different workflows, so a workflow that is absent is fine.
template <typename Fact>
void Require(const CheckContext& context, const Fact& fact, FindingList& found) {
  if (fact.workflow.empty() || fact.job.empty()) return;
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    if (!plan::NamesWorkflow(fact.workflow, workflow->path) ||
        FindFolded(workflow->jobs, fact.job) != nullptr)
      continue;
    found.Warning(fact.location, {{"workflow", fact.workflow}, {"job", fact.job}},
                  absl::StrCat(fact.workflow, " has no job ", Quote(fact.job),
                               HintOr(DidYouMean(fact.job, NamesOf(workflow->jobs)),
                                      "Set `job` to the id of one of its jobs")));
    found.OfferWord(fact.location, fact.job, ClosestSpelling(fact.job, NamesOf(workflow->jobs)),
                    Fix::kAnything);
  }
}

void CheckMissingJob(const CheckContext& context, FindingList& found) {
  const catalog::WorkflowFacts& facts = context.catalog().facts;
  for (const catalog::Feed& feed : facts.feeds) Require(context, feed, found);
  for (const catalog::Assumption& assumption : facts.assumptions)
    Require(context, assumption, found);
}

}  // namespace

const Check kRegistryDrift = {"registry-drift",
                              "The catalog and one of its `registries` list different values.",
                              "Add the value where it is missing, remove it where it is left over, "
                              "or list it in the registry's `ignore`.",
                              CheckRegistryDrift};

const Check kUndeclaredFlow = {
    "undeclared-flow", "A matrix uses a flow that the catalog does not declare.",
    "Correct the flow's name, or add it to the catalog's `flows`.", CheckUndeclaredFlow};

const Check kMissingJob = {
    "missing-job", "A feed or an assumption names a job that is not in its workflow.",
    "Set `job` to the job's id in the workflow, or remove the entry.", CheckMissingJob};

}  // namespace muster::checks
