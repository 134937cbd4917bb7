#include "lib/render/diff_json.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/keys.h"
#include "lib/diff/omissions.h"
#include "lib/diff/pairing.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/render/coverage_items.h"
#include "lib/render/job_json.h"
#include "lib/render/json.h"
#include "lib/required/reported_checks.h"

namespace muster::render {
namespace {

Json JobsJson(const diff::Jobs& jobs, const plan::Graph& graph) {
  return JsonArray(jobs, [&](const plan::Job* job) { return JobJson(*job, graph); });
}

Json EditJson(const diff::Edit& edit) {
  Json json = {{"what", edit.subject}};
  SetIfKnown(json, "before", edit.before);
  SetIfKnown(json, "after", edit.after);
  if (edit.aspect == diff::Edit::Aspect::kCondition)
    json.update({{"terms_added", edit.added_items}, {"terms_removed", edit.removed_items}});
  if (edit.aspect == diff::Edit::Aspect::kList)
    json.update({{"added", edit.added_items}, {"removed", edit.removed_items}});
  return json;
}

Json ScenarioDiffJson(const diff::ScenarioDiff& diff) {
  const plan::Plan none;
  const plan::Graph before(diff.lists_changes() ? *diff.base : none);
  const plan::Graph after(diff.lists_changes() ? *diff.head : none);
  Json json = ScenarioJson(diff.scenario);
  json.update({{"before", diff.before.jobs()},
               {"after", diff.after.jobs()},
               {"unexpanded_before", diff.before.unexpanded},
               {"unexpanded_after", diff.after.unexpanded},
               {"identical", diff.identical()},
               {"added", JobsJson(diff.added, after)},
               {"removed", JobsJson(diff.removed, before)}});
  json["changed"] = JsonArray(diff.changed, [&](const diff::Change& change) {
    return Json{{"before", JobJson(*change.before, before)},
                {"after", JobJson(*change.after, after)},
                {"edits", JsonArray(change.edits, EditJson)}};
  });
  if (!diff.recomputed.empty())
    json["recomputed"] = JsonArray(diff.recomputed, [](const diff::Recomputed& it) {
      Json source = SourceJson(*it.source);
      source.update({{"edited", it.edited}, {"jobs", Mapped(it.jobs, &plan::Job::Id)}});
      return source;
    });
  if (!diff.not_compared.empty()) json["not_compared"] = diff.not_compared;
  return json;
}

std::string_view JsonWord(required::Reporting::Level level) {
  using enum required::Reporting::Level;
  switch (level) {
    case kNever:
      return "NEVER";
    case kUnknown:
      return "UNKNOWN";
    case kSometimes:
      return "SOMETIMES";
    case kAlways:
      return "ALWAYS";
  }
  return "";
}

Json AtRiskJson(const diff::CheckAtRisk& found) {
  return {{"name", found.check},
          {"event", found.stage == required::MergeStage::kPullRequest ? plan::kPullRequest
                                                                      : plan::kMergeGroup},
          {"reports", JsonWord(found.now)},
          {"new_names", found.new_names}};
}

Json OmissionJson(const diff::Omission& omission) {
  Json json = {{"workflow", omission.workflow},
               {"side", omission.kind == diff::Omission::Kind::kDidNotLoad ? "BASE" : "HEAD"},
               {"message", omission.cause.message}};
  SetIfKnown(json, "source", omission.cause.location.FileAndLine());
  if (omission.kind == diff::Omission::Kind::kBrokenAsBefore) json["broken_before"] = true;
  if (!omission.scenarios.empty()) json["scenarios"] = omission.scenarios;
  return json;
}

// Returns the word that `edited` has for a key.
std::string PartOf(const diff::KeyEdit& edit) {
  const std::string& key = edit.path[0];
  if (HasWord("secrets uses with", key)) return "inputs";
  if (HasWord("if needs", key)) return "gate";
  return key == "defaults" ? "steps" : key;
}

Json EditedJson(const diff::Report& report) {
  Groups<diff::Owner, std::string> parts;
  for (const diff::KeyEdit& edit : report.definitions.keys) {
    if (edit.IsUnder({"steps", "name"}) || (edit.is_told && edit.path[0] != "permissions"))
      continue;
    for (const diff::Owner& job : edit.owner.job.empty() ? edit.heirs : std::vector{edit.owner})
      AppendUnique(parts[job], PartOf(edit));
  }
  for (const diff::ActionEdit& action : report.definitions.actions) {
    for (const diff::Owner& job : action.users) AppendUnique(parts[job], "actions");
  }
  for (const diff::Move* move : report.never_running) {
    if (move->after) parts[*move->after] = {"all"};
  }
  return JsonArray(parts, [](const auto& it) {
    return Json{
        {"job", it.first.job}, {"source", it.first.location.FileAndLine()}, {"parts", it.second}};
  });
}

Json OwnerJson(const diff::Owner& owner) {
  Json json = {{"workflow", owner.file}};
  SetIfKnown(json, "job", std::string_view(owner.job));
  return json;
}

Json KeyJson(const diff::KeyEdit& edit) {
  Json json = OwnerJson(edit.owner);
  SetIfKnown(json, "step", std::string_view(edit.step));
  json["key"] = edit.path;
  SetIfKnown(json, "before", edit.before);
  SetIfKnown(json, "after", edit.after);
  return json;
}

Json WiderPermissionsJson(const diff::WiderPermissions& wider) {
  Json json = OwnerJson(wider.owner);
  if (!wider.gained.empty()) json["gained"] = wider.gained;
  return json;
}

}  // namespace

Json DiffJson(const diff::Report& report, std::span<const diff::Caller> callers) {
  Json json = {
      {"scenarios", JsonArray(report.scenarios, ScenarioDiffJson)},
      {"required_checks", JsonArray(report.at_risk, AtRiskJson)},
      {"loosened_gates", JsonArray(report.weakened_checks,
                                   [](const diff::WeakenedCheck& it) {
                                     return Json{{"name", it.check}, {"jobs", it.jobs}};
                                   })},
      {"cut_off", JsonArray(report.cut_off,
                            [](const diff::CutOff& it) {
                              return Json{{"workflow", it.workflow}, {"follows", it.upstream}};
                            })},
      {"edited", EditedJson(report)},
      {"keys", JsonArray(report.definitions.keys, KeyJson)},
      {"wider_permissions", JsonArray(report.definitions.wider_permissions, WiderPermissionsJson)},
      {"not_compared", JsonArray(report.omissions, OmissionJson)},
      {"caveats", JsonArray(report.caveats.all(), CaveatJson)},
      {"coverage", JsonArray(report.remainders, RemainderJson)},
      {"ceiling",
       {{"before", CeilingJson(report.ceiling_before)},
        {"after", CeilingJson(report.ceiling_after)}}},
      {"observed", ObservedJson(report.after)},
      {"unknowns", JsonArray(report.unknowns, [](const auto& it) { return SourceJson(*it); })}};
  for (const auto& [repository, of_caller] : callers) {
    Json& entry = json["callers"].emplace_back(Json{{"repository", repository}});
    entry.update(DiffJson(*of_caller));
  }
  return json;
}

}  // namespace muster::render
