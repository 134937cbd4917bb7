#include "lib/diff/edits.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/unicode.h"
#include "lib/diff/graph_edits.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::diff {
namespace {

using Aspect = Edit::Aspect;
using plan::Job;
using Texts = std::map<std::string, std::string>;

std::optional<std::string> UnlessEmpty(std::string text) {
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

std::set<std::string> RunnerKey(const Job& job) {
  if (!job.runner) return {job.RunnerText()};
  std::set<std::string> labels = {"group " + job.runner_group};
  for (const std::string& label : *job.runner) labels.insert(FoldCase(label));
  return labels;
}

// Calls `visit(key, before, after)` for each key whose texts differ.
template <typename Visit>
void ForEachDifference(const Texts& before, const Texts& after, Visit visit) {
  Texts all = before;
  all.insert(after.begin(), after.end());
  for (const auto& entry : all) {
    const std::string& key = entry.first;
    const auto find = [&](const Texts& texts) {
      return texts.contains(key) ? std::optional(texts.at(key)) : std::nullopt;
    };
    if (find(before) != find(after)) visit(key, find(before), find(after));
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
  if (before != nullptr && after != nullptr && expr::Canonical(*before) == expr::Canonical(*after))
    return;
  // The cell that gives the new runner, timeout or shard is no second change.
  for (const Edit& edit : edits) {
    if (edit.aspect == Aspect::kShards && (path == "matrix.shard" || path == "matrix.shards"))
      return;
    if ((edit.aspect == Aspect::kRunner || edit.aspect == Aspect::kTimeout) && after != nullptr &&
        edit.after == expr::Display(*after) &&
        (before == nullptr || edit.before == expr::Display(*before)))
      return;
  }
  Edit& edit = edits.emplace_back(Edit{Aspect::kMatrix, path});
  if (before != nullptr) edit.before = expr::Describe(*before);
  if (after != nullptr) edit.after = expr::Describe(*after);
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
  if (!came.empty() || !went.empty())
    return absl::StrCat(subject, "\n+", absl::StrJoin(came, "\n"), "\n-",
                        absl::StrJoin(went, "\n"));
  return absl::StrCat(subject, "\n", before.value_or(""), "\n", after.value_or(""));
}

std::vector<Edit> EditsBetween(const Job& before, const Job& after) {
  std::vector<Edit> edits;
  if (before.workflow != after.workflow)
    edits.push_back({Aspect::kPlace, "workflow", before.workflow, after.workflow});
  if (!std::ranges::equal(before.levels, after.levels, {}, &plan::Level::job_id,
                          &plan::Level::job_id))
    edits.push_back({Aspect::kPlace, "id", before.JobIds(), after.JobIds()});
  if (before.name != after.name) edits.push_back({Aspect::kName, "name", before.name, after.name});
  if (before.shards() != after.shards()) {
    edits.push_back(
        {Aspect::kShards, "shards", absl::StrCat(before.shards()), absl::StrCat(after.shards())});
  }
  if (before.runner != after.runner || before.runner_group != after.runner_group ||
      !before.runner) {
    if (RunnerKey(before) != RunnerKey(after))
      edits.push_back({Aspect::kRunner,
                       "runner",
                       UnlessEmpty(before.RunnerText()),
                       UnlessEmpty(after.RunnerText()),
                       {},
                       {},
                       after.runner_location});
  }
  if (before.timeout_minutes != after.timeout_minutes ||
      (!before.timeout_minutes && before.TimeoutText() != after.TimeoutText())) {
    edits.push_back({Aspect::kTimeout,
                     "timeout",
                     UnlessEmpty(before.TimeoutText()),
                     UnlessEmpty(after.TimeoutText()),
                     {},
                     {},
                     after.timeout_location});
  }
  AddMatrixEdits(before, after, edits);
  if (before.status != after.status) {
    edits.push_back({Aspect::kStatus, "status", std::string(plan::NameOf(before.status)),
                     std::string(plan::NameOf(after.status))});
  }
  if (before.condition != after.condition) {
    const std::vector<std::string> old_terms = before.condition.Terms();
    const std::vector<std::string> new_terms = after.condition.Terms();
    edits.push_back({Aspect::kCondition, "condition", before.condition.ToString(),
                     after.condition.ToString(), Missing(new_terms, old_terms),
                     Missing(old_terms, new_terms)});
  }
  AddGraphEdits(before, after, edits);
  if (before.unevaluated == after.unevaluated) return edits;
  ForEachDifference(before.unevaluated, after.unevaluated,
                    [&](const std::string& part, const auto& was, const auto& is) {
                      if (part != plan::kRunnerPart && part != plan::kTimeoutPart)
                        edits.push_back({Aspect::kUnevaluated, part, was, is});
                    });
  return edits;
}  // namespace

}  // namespace muster::diff
