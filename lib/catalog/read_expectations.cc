// Reads a catalog's expectations, and the scenarios that they are made of.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "lib/base/changes.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/read_catalog.h"
#include "lib/catalog/resolver.h"
#include "lib/filter/keys.h"
#include "lib/glob/glob.h"
#include "lib/plan/scenario.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {
namespace {

std::optional<glob::Glob> ReadPattern(const std::optional<std::string>& text, const Outline& at,
                                      Resolver& resolver) {
  if (!text) return std::nullopt;
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(*text);
  resolver.Check(at.location, glob.status());
  if (at.text.starts_with('!'))
    resolver.Error(at.location, "this pattern cannot be negated. Swap `never` and `only` instead");
  return glob.ok() ? std::optional(*glob) : std::nullopt;
}

Situation ReadSituation(const v1::Scenario& message, const Outline& at, bool is_concrete,
                        Resolver& resolver) {
  Situation it{.scenario = ReadScenario(message, at, resolver), .location = at.location};
  if (message.has_fork()) it.fork = message.fork();
  if (is_concrete) {
    resolver.RequireFields("entry of `runs`", at, {"event"});
    if (absl::StrContains(message.ref() + message.base(), '*'))
      resolver.Error(at.location, "an entry of `runs` is one event. Write a name, not a pattern");
  } else {
    it.ref = ReadPattern(it.scenario.ref, at.Field("ref"), resolver);
    it.base = ReadPattern(it.scenario.base, at.Field("base"), resolver);
  }
  return it;
}

}  // namespace

plan::Scenario ReadScenario(const v1::Scenario& message, const Outline& at, Resolver& resolver) {
  plan::Scenario scenario{.name = message.name(),
                          .labels = {message.label().begin(), message.label().end()},
                          .from_fork = message.fork()};
  if (!message.ref().empty()) scenario.ref = plan::FullRef(message.ref());
  if (!message.base().empty()) scenario.base = message.base();
  if (at.fields.contains("changed"))
    scenario.changed_files =
        ModifiedFiles(std::vector(message.changed().begin(), message.changed().end()));
  const auto apply = [&](std::string_view field, auto set) {
    for (const Outline& value : at.All(field))
      resolver.Check(value.location, set(value.text, scenario));
  };
  apply("event", plan::SetEvent);
  apply("type", plan::SetActivityType);
  apply("cron", plan::SetCron);
  apply("input", plan::AddInput);
  apply("context", plan::AddContext);
  apply("assume", plan::AddAssumption);
  return scenario;
}

void ReadExpectations(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ForEachValue(
      file.expectations(), outline, "expectations", [&](const auto& message, const Outline& at) {
        if (message.job().empty()) resolver.Error(at.location, "this expectation needs `job`");
        Expectation it{
            .workflow = message.workflow(), .reason = message.reason(), .location = at.location};
        for (const Outline& job : at.All("job"))
          it.jobs.push_back(filter::Pattern::Parse(job.text, job.location));
        const auto read = [&](const auto& entries, std::string_view field,
                              std::vector<Situation>& all) {
          ForEachValue(entries, at, field, [&](const v1::Scenario& entry, const Outline& entry_at) {
            all.push_back(ReadSituation(entry, entry_at, field == "runs", resolver));
          });
        };
        read(message.runs(), "runs", it.runs);
        read(message.never(), "never", it.never);
        read(message.only(), "only", it.only);
        if (it.runs.empty() && it.never.empty() && it.only.empty())
          resolver.Error(at.location, "an expectation needs `runs`, `never` or `only`");
        resolver.catalog().tool_settings.expectations.push_back(std::move(it));
      });
}

}  // namespace muster::catalog
