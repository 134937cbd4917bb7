#include "lib/diff/edits.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/settings.h"

namespace muster::diff {
namespace {

using plan::Job;
using plan::Setting;

using Aspect = Edit::Aspect;

std::optional<std::string> UnlessEmpty(std::string text) {
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

std::set<std::string> RunnerKey(const Job& job) {
  if (!job.runner) return {job.RunnerText()};
  std::set<std::string> labels = {"group " + job.runner_group};
  for (const std::string& label : *job.runner) labels.insert(FoldCase(label));
  return labels;
}

// Variable names are case-insensitive, so two values can be equal though they print differently.
bool IsLeftAlike(const Job& before, const Job& after, std::string_view part) {
  const auto was = before.unevaluated.find(std::string(part));
  const auto is = after.unevaluated.find(std::string(part));
  return was != before.unevaluated.end() && is != after.unevaluated.end() &&
         expr::Same(was->second, is->second);
}

expr::Condition Replaced(const expr::Condition& condition, const expr::Condition& atom,
                         bool value) {
  if (condition == atom || condition == !atom) return (condition == atom) == value;
  if (condition.known() || condition.atom() != nullptr) return condition;
  const expr::Condition all = expr::Condition::All(Mapped(
      condition.parts(), [&](const expr::Condition& it) { return Replaced(it, atom, value); }));
  return condition.positive() ? all : !all;
}

// Returns the text of each atom that `condition` depends on, and that is not in `other`.
std::vector<std::string> MissingAtoms(const expr::Condition& condition,
                                      const expr::Condition& other) {
  const auto hash = [](const expr::Condition& it) { return it.hash(); };
  const std::vector<expr::Condition> others = other.Atoms();
  const absl::flat_hash_set<expr::Condition, decltype(hash)> present(others.begin(), others.end());
  std::vector<expr::Condition> missing = condition.Atoms();
  constexpr size_t kMostAtomsToTry = 100;
  std::erase_if(missing, [&](const expr::Condition& atom) {
    return present.contains(atom) ||
           (condition.size() <= kMostAtomsToTry &&
            Replaced(condition, atom, true).IsEquivalentTo(Replaced(condition, atom, false)));
  });
  return Mapped(missing, &expr::Condition::ToString);
}

bool IsNamedAlike(const Job& before, const Job& after) {
  return before.name == after.name ||
         (!after.name_is_known && absl::EqualsIgnoreCase(before.name, after.name) &&
          std::ranges::equal(before.levels, after.levels, expr::Same, &plan::Level::given_name,
                             &plan::Level::given_name));
}

void AddUnevaluatedEdits(const Job& before, const Job& after, std::vector<Edit>& edits) {
  std::map<std::string, expr::Value> all = before.unevaluated;
  all.insert(after.unevaluated.begin(), after.unevaluated.end());
  for (const std::string& part : std::views::keys(all)) {
    const auto text = [&](const Job& job) {
      return job.unevaluated.contains(part) ? std::optional(job.UnevaluatedText(part))
                                            : std::nullopt;
    };
    if (part != plan::kRunnerPart && part != plan::kTimeoutPart &&
        !IsLeftAlike(before, after, part) && text(before) != text(after))
      edits.push_back({Aspect::kUnevaluated, part, text(before), text(after)});
  }
}

void AddCellEdits(const std::string& path, const expr::Value* before, const expr::Value* after,
                  std::vector<Edit>& edits) {
  if (before != nullptr && after != nullptr && before->is_object() && after->is_object()) {
    for (const auto& [key, value] : after->object().members)
      AddCellEdits(absl::StrCat(path, ".", absl::AsciiStrToLower(key)), before->Find(key), &value,
                   edits);
    for (const auto& [key, value] : before->object().members) {
      if (after->Find(key) == nullptr)
        AddCellEdits(absl::StrCat(path, ".", absl::AsciiStrToLower(key)), &value, nullptr, edits);
    }
    return;
  }
  if (before != nullptr && after != nullptr &&
      (expr::Same(*before, *after) || expr::Describe(*before) == expr::Describe(*after)))
    return;
  // A matrix value that sets the new runner, timeout or shard is not reported a second time.
  for (const Edit& edit : edits) {
    if (edit.aspect == Aspect::kShards && (path == "matrix.shard" || path == "matrix.shards"))
      return;
    if ((edit.aspect == Aspect::kRunner || edit.aspect == Aspect::kTimeout) && after != nullptr &&
        edit.after == expr::Display(*after) &&
        (before == nullptr || edit.before == expr::Display(*before)))
      return;
  }
  Edit& edit = edits.emplace_back(Edit{Aspect::kMatrix, path});
  if (before != nullptr)
    std::tie(edit.before, edit.was_at) = std::pair{expr::Describe(*before), before->origin()};
  if (after != nullptr)
    std::tie(edit.after, edit.location) = std::pair{expr::Describe(*after), after->origin()};
}

void AddMatrixEdits(const Job& before, const Job& after, std::vector<Edit>& edits) {
  if (std::ranges::equal(before.levels, after.levels, expr::Alike, &plan::Level::row,
                         &plan::Level::row))
    return;
  const auto row_of = [](const Job& job) {
    return job.Matrix().is_null() ? expr::Value::Of(expr::Object()) : job.Matrix();
  };
  const expr::Value old_row = row_of(before);
  const expr::Value new_row = row_of(after);
  AddCellEdits("matrix", &old_row, &new_row, edits);
}

}  // namespace

std::vector<std::string> Missing(std::span<const std::string> items,
                                 std::span<const std::string> others) {
  const absl::flat_hash_set<std::string_view> present(others.begin(), others.end());
  std::vector<std::string> missing(items.begin(), items.end());
  std::erase_if(missing, [&](const std::string& item) { return present.contains(item); });
  return missing;
}

std::string Edit::Signature() const {
  if (!added_items.empty() || !removed_items.empty())
    return absl::StrCat(subject, "\n+", absl::StrJoin(added_items, "\n"), "\n-",
                        absl::StrJoin(removed_items, "\n"));
  return absl::StrCat(subject, "\n", before.value_or(""), "\n", after.value_or(""));
}

std::vector<Edit> EditsBetween(const Job& before, const Job& after) {
  std::vector<Edit> edits;
  if (before.workflow != after.workflow)
    edits.push_back({Aspect::kPlace, "workflow", before.workflow, after.workflow});
  if (!std::ranges::equal(before.levels, after.levels, {}, &plan::Level::job_id,
                          &plan::Level::job_id))
    edits.push_back({Aspect::kPlace, "id", before.JobIds(), after.JobIds()});
  if (!IsNamedAlike(before, after))
    edits.push_back({Aspect::kName, "name", before.name, after.name});
  if (before.shards() != after.shards()) {
    edits.push_back(
        {Aspect::kShards, "shards", absl::StrCat(before.shards()), absl::StrCat(after.shards())});
  }
  if (before.runner != after.runner || before.runner_group != after.runner_group ||
      !before.runner) {
    if (!IsLeftAlike(before, after, plan::kRunnerPart) && RunnerKey(before) != RunnerKey(after))
      edits.push_back({Aspect::kRunner,
                       "runner",
                       UnlessEmpty(before.RunnerText()),
                       UnlessEmpty(after.RunnerText()),
                       {},
                       {},
                       after.runner_location,
                       before.runner_location});
  }
  if (before.timeout_minutes != after.timeout_minutes ||
      (!before.timeout_minutes && !IsLeftAlike(before, after, plan::kTimeoutPart) &&
       before.TimeoutText() != after.TimeoutText())) {
    edits.push_back({Aspect::kTimeout,
                     "timeout",
                     UnlessEmpty(before.TimeoutText()),
                     UnlessEmpty(after.TimeoutText()),
                     {},
                     {},
                     after.timeout_location,
                     before.timeout_location});
  }
  AddMatrixEdits(before, after, edits);
  if (before.status != after.status) {
    edits.push_back({Aspect::kStatus, "status", std::string(plan::NameOf(before.status)),
                     std::string(plan::NameOf(after.status))});
  }
  if (!before.condition.IsEquivalentTo(after.condition)) {
    edits.push_back({Aspect::kCondition, "condition", before.condition.ToString(),
                     after.condition.ToString(), MissingAtoms(after.condition, before.condition),
                     MissingAtoms(before.condition, after.condition)});
  }
  AddGraphEdits(before, after, edits);
  AddUnevaluatedEdits(before, after, edits);
  return edits;
}

namespace {

void AddListEdit(std::string subject, std::span<const std::string> before,
                 std::span<const std::string> after, const Location& at, std::vector<Edit>& edits) {
  if (std::ranges::equal(before, after)) return;
  Edit edit{Aspect::kList,
            std::move(subject),
            absl::StrJoin(before, ", "),
            absl::StrJoin(after, ", "),
            Missing(after, before),
            Missing(before, after),
            at};
  if (!edit.added_items.empty() || !edit.removed_items.empty()) edits.push_back(std::move(edit));
}

// Prefers the source text, which is the same in every scenario and row, and so is reported once.
void AddSettingEdit(const Setting* before, const Setting* after, std::vector<Edit>& edits) {
  const bool both = before != nullptr && after != nullptr;
  if (both && (before->value == after->value ||
               (after->unknown.is_unknown() && expr::Same(before->unknown, after->unknown))))
    return;
  const auto text = [&](const Setting* setting,
                        const Setting* other) -> std::optional<std::string> {
    if (setting == nullptr)
      return other->usual.empty() ? std::nullopt : std::optional(std::string(other->usual));
    return setting->written.empty() || (both && before->written == after->written)
               ? setting->value
               : setting->written;
  };
  edits.push_back({.aspect = Aspect::kSetting,
                   .subject = (after != nullptr ? after : before)->name,
                   .before = text(before, after),
                   .after = text(after, before),
                   .location = after != nullptr ? after->location : Location(),
                   .was_at = before != nullptr ? before->location : Location()});
}

void AddSettingEdits(std::span<const Setting> before, std::span<const Setting> after,
                     std::vector<Edit>& edits) {
  for (const Setting& setting : after)
    AddSettingEdit(FindByName(before, setting.name), &setting, edits);
  for (const Setting& setting : before) {
    if (FindByName(after, setting.name) == nullptr) AddSettingEdit(&setting, nullptr, edits);
  }
}

}  // namespace

void AddGraphEdits(const plan::Job& before, const plan::Job& after, std::vector<Edit>& edits) {
  for (size_t i = 0; i < std::min(before.levels.size(), after.levels.size()); ++i) {
    const plan::Level& level = after.levels[i];
    if (level.visit == nullptr || std::ranges::equal(before.levels[i].needs(), level.needs()))
      continue;
    AddListEdit(&level == &after.levels.back() ? "needs" : "needs of " + level.job_id,
                before.levels[i].needs(), level.needs(), level.visit->definition->needs_location,
                edits);
  }
  AddSettingEdits(plan::SettingsOf(before), plan::SettingsOf(after), edits);
}

std::vector<plan::UpstreamWorkflow> UpstreamsOnlyOf(const plan::Run& run, const plan::Run& other) {
  std::vector<plan::UpstreamWorkflow> upstreams = run.upstreams;
  std::erase_if(upstreams, [&](const plan::UpstreamWorkflow& upstream) {
    return std::ranges::any_of(other.upstreams, [&](const plan::UpstreamWorkflow& it) {
      if (it.workflow.empty() != upstream.workflow.empty()) return false;
      return it.name == upstream.name || (!it.workflow.empty() && it.workflow == upstream.workflow);
    });
  });
  return upstreams;
}

std::vector<Edit> EditsBetween(const plan::Run& before, const plan::Run& after) {
  std::vector<Edit> edits;
  AddSettingEdits(plan::SettingsOf(before), plan::SettingsOf(after), edits);
  // If the expression is unchanged, only the workflow's name changed the group, which has no
  // effect.
  if (before.concurrency != nullptr && after.concurrency != nullptr &&
      before.concurrency->written == after.concurrency->written)
    std::erase_if(edits,
                  [](const Edit& edit) { return edit.subject.starts_with("concurrency group"); });
  for (const plan::Choice& choice : after.choices) {
    const plan::Choice* old = FindFolded(before.choices, choice.name);
    AddListEdit("choice " + choice.name, old != nullptr ? old->options : std::vector<std::string>(),
                choice.options, choice.location, edits);
  }
  for (const plan::Choice& old : before.choices) {
    if (FindFolded(after.choices, old.name) == nullptr)
      AddListEdit("choice " + old.name, old.options, {}, after.trigger_location, edits);
  }
  AddListEdit("required input", before.required_inputs, after.required_inputs,
              after.trigger_location, edits);
  const std::vector<std::string> removed_items = NamesOf(UpstreamsOnlyOf(before, after));
  const std::vector<std::string> added_items = NamesOf(UpstreamsOnlyOf(after, before));
  // A name that no longer matches a workflow counts only as removed, and the reverse only as added.
  std::vector<plan::UpstreamWorkflow> in_force = UpstreamsOnlyOf(after, before);
  std::erase_if(in_force, [&](const plan::UpstreamWorkflow& it) {
    return it.workflow.empty() && Contains(removed_items, it.name);
  });
  std::vector<plan::UpstreamWorkflow> was_in_force = UpstreamsOnlyOf(before, after);
  std::erase_if(was_in_force, [&](const plan::UpstreamWorkflow& it) {
    return it.workflow.empty() && Contains(added_items, it.name);
  });
  AddListEdit("workflow_run", NamesOf(was_in_force), NamesOf(in_force), after.trigger_location,
              edits);
  for (Edit& edit : edits) edit.of_run = true;
  return edits;
}

}  // namespace muster::diff
