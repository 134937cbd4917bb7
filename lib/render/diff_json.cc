#include "lib/render/diff_json.h"

#include <array>

#include "lib/coverage/merge_gate.h"
#include "lib/diff/edits.h"
#include "lib/diff/omissions.h"
#include "lib/diff/pairing.h"
#include "lib/diff/report.h"
#include "lib/diff/required.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/render/coverage_items.h"
#include "lib/render/job_json.h"
#include "lib/render/json.h"

namespace muster::render {
namespace {

Json JobsJson(const diff::Jobs& jobs) {
  return JsonArray(jobs, [](const plan::Job* job) { return JobJson(*job); });
}

Json EditJson(const diff::Edit& edit) {
  Json json = {{"what", edit.subject}};
  SetIfKnown(json, "before", edit.before);
  SetIfKnown(json, "after", edit.after);
  if (edit.aspect == diff::Edit::Aspect::kCondition)
    json.update({{"terms_added", edit.came}, {"terms_removed", edit.went}});
  return json;
}

Json ScenarioDiffJson(const diff::ScenarioDiff& diff) {
  Json json = ScenarioJson(diff.scenario);
  json.update({{"before", diff.before.jobs()},
               {"after", diff.after.jobs()},
               {"unexpanded_before", diff.before.unexpanded},
               {"unexpanded_after", diff.after.unexpanded},
               {"identical", diff.identical()},
               {"added", JobsJson(diff.added)},
               {"removed", JobsJson(diff.removed)}});
  json["changed"] = JsonArray(diff.changed, [](const diff::Change& change) {
    return Json{{"before", JobJson(*change.before)},
                {"after", JobJson(*change.after)},
                {"edits", JsonArray(change.edits, EditJson)}};
  });
  if (!diff.recomputed.empty())
    json["recomputed"] = JsonArray(diff.recomputed, [](const auto& it) { return SourceJson(*it); });
  if (!diff.not_compared.empty()) json["not_compared"] = diff.not_compared;
  return json;
}

Json EndangeredJson(const diff::Endangered& found) {
  constexpr std::array kLevels = {"NEVER", "UNKNOWN", "SOMETIMES"};
  return {{"name", found.check},
          {"event",
           found.gate == coverage::Gate::kPullRequest ? plan::kPullRequest : plan::kMergeGroup},
          {"reports", kLevels.at(static_cast<int>(found.now))},
          {"new_names", found.new_names}};
}

Json OmissionJson(const diff::Omission& omission) {
  Json json = {{"workflow", omission.workflow},
               {"side", omission.at_head ? "HEAD" : "BASE"},
               {"message", omission.cause.message}};
  SetIfKnown(json, "source", omission.cause.location.FileAndLine());
  if (!omission.scenarios.empty()) json["scenarios"] = omission.scenarios;
  return json;
}

}  // namespace

Json DiffJson(const diff::Report& report) {
  return {{"scenarios", JsonArray(report.scenarios, ScenarioDiffJson)},
          {"required_checks", JsonArray(report.endangered, EndangeredJson)},
          {"not_compared", JsonArray(report.omissions, OmissionJson)},
          {"coverage", JsonArray(report.remainders, RemainderJson)},
          {"ceiling",
           {{"before", CeilingJson(report.ceiling_before)},
            {"after", CeilingJson(report.ceiling_after)}}},
          {"unknowns", JsonArray(report.unknowns, [](const auto& it) { return SourceJson(*it); })}};
}

}  // namespace muster::render
