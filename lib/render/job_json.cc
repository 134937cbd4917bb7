#include "lib/render/job_json.h"

#include <cmath>
#include <span>

#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

// Unknown members are left out. An unknown item of a list is its expression, to keep its place.
Json ValueJson(const expr::Value& value) {
  if (value.is_null()) return nullptr;
  if (value.is_boolean()) return value.boolean();
  if (value.is_number() && std::isfinite(value.number())) return Number(value.number());
  if (value.is_array()) return JsonArray(value.array().items, ValueJson);
  if (!value.is_object()) return expr::Display(value);
  Json object = Json::object();
  for (const auto& [name, member] : value.object().members) {
    if (!member.is_unknown()) object[name] = ValueJson(member);
  }
  return object;
}

}  // namespace

Json JobJson(const plan::Job& job, const plan::Graph& graph) {
  Json json = {{"id", job.Id()}};
  SetIfKnown(json, "workflow", job.workflow);
  json["name"] = job.name;
  json["status"] = plan::NameOf(job.status);
  json["source"] = job.source().FileAndLine();
  if (job.levels.size() > 1) {
    json["calls"] = Mapped(std::span(job.levels).subspan(1),
                           [](const plan::Level& level) { return level.location.FileAndLine(); });
  }
  if (job.runner && !job.runner->empty()) json["runner"] = *job.runner;
  SetIfKnown(json, "runner_group", job.runner_group);
  SetIfKnown(json, "timeout_minutes", job.timeout_minutes);
  if (const expr::Value matrix = job.Matrix(); !matrix.is_null())
    json["matrix"] = ValueJson(matrix);
  if (!job.condition.known()) json["condition"] = job.condition.ToString();
  json["needs"] = Mapped(graph.NeedsOf(job), &plan::Job::Id);
  if (const expr::Sources sources = job.DependsOn(); !sources.empty()) {
    json["depends_on"] = Mapped(sources, &expr::Source::name);
    json["hints"] = Mapped(sources, [](const auto& source) { return HintOf(*source); });
  }
  if (job.unexpanded) json["unexpanded"] = true;
  for (const auto& entry : job.unevaluated)
    json["unevaluated"][entry.first] = job.UnevaluatedText(entry.first);
  return json;
}

Json ScenarioJson(const plan::Scenario& scenario) {
  Json json = {{"name", scenario.name}, {"event", scenario.event}};
  SetIfKnown(json, "matrix", scenario.matrix);
  SetIfKnown(json, "target_os", scenario.target_os);
  SetIfKnown(json, "type", scenario.activity_type);
  if (!scenario.open) SetIfKnown(json, "ref", scenario.ref);
  SetIfKnown(json, "base", scenario.base);
  SetIfKnown(json, "cron", scenario.cron);
  if (scenario.open) json["open"] = true;
  return json;
}

Json CeilingJson(const plan::Ceiling& ceiling) {
  const auto share_json = [](const auto& entry) {
    Json json = {{"hours_per_day", Number(entry.second.minutes_per_day / 60)}};
    SetIfKnown(json, "runner", entry.first);
    return json;
  };
  return {{"hours_per_day", Number(ceiling.hours_per_day())},
          {"by_runner", JsonArray(ceiling.by_runner, share_json)},
          {"unknown_jobs", ceiling.unknown}};
}

Json CaveatJson(const Diagnostic& caveat) {
  Json json = {{"message", caveat.message}};
  SetIfKnown(json, "source", caveat.location.FileAndLine());
  return json;
}

Json SourceJson(const expr::Source& source) {
  Json json = {{"name", source.name}};
  SetIfKnown(json, "hint", HintOf(source));
  SetIfKnown(json, "source", source.location.FileAndLine());
  if (source.step == nullptr) return json;
  json["step"] = source.step->location.FileAndLine();
  if (source.step->unreliable_run)
    json.update(
        {{"doubt", source.step->unreliable_run->why}, {"log", source.step->unreliable_run->log}});
  return json;
}

Json ObservedJson(std::span<const plan::Plan> plans) {
  Json json = Json::array();
  for (const plan::Plan& plan : plans) {
    for (const plan::Run& run : plan.runs) {
      for (const auto& output : run.observed)
        json.push_back({{"name", output->name},
                        {"workflow", run.workflow},
                        {"step", output->location.FileAndLine()},
                        {"scenario", plan.scenario.name}});
    }
  }
  return json;
}

}  // namespace muster::render
