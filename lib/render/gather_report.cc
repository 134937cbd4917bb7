#include "lib/render/gather_report.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/plan/limits.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

using catalog::MatrixCount;
using catalog::MatrixScenario;
using catalog::Verdict;

// Returns a phrase such as "push and schedule (linux, macos)", grouping events by their systems.
std::string DescribeScenarios(std::span<const MatrixScenario> scenarios) {
  Groups<std::string, std::string> systems_by_event;
  for (const MatrixScenario& scenario : scenarios)
    systems_by_event[scenario.event].push_back(scenario.target_os);
  Groups<std::string, std::string> events_by_systems;
  for (const auto& [event, systems] : systems_by_event) {
    events_by_systems[absl::StrJoin(systems, ", ")].push_back(event);
  }
  return JoinMapped(events_by_systems, "; ", [](const auto& group) {
    const auto& [systems, events] = group;
    return systems.empty() ? Enumerate(events)
                           : absl::StrCat(Enumerate(events), " (", systems, ")");
  });
}

Json ScenarioJson(const MatrixScenario& scenario) {
  Json json = {{"event", scenario.event}};
  SetIfKnown(json, "target_os", scenario.target_os);
  return json;
}

}  // namespace

Document RowsDocument(const catalog::Matrix& matrix, const MatrixScenario& scenario,
                      std::span<const catalog::Row> rows) {
  Document document;
  std::vector<std::string> names;
  for (const catalog::Row& row : rows) {
    for (const catalog::Cell& cell : row.cells) AppendUnique(names, cell.name);
  }
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return std::ranges::find(matrix.columns, name, &catalog::Column::name);
  });
  Table table{.titles = names};
  for (const catalog::Row& row : rows) {
    std::vector<Span>& cells = table.rows.emplace_back();
    for (const std::string& name : names) {
      const catalog::Cell* cell = FindByName(row.cells, name);
      cells.push_back(Name(cell == nullptr ? "" : catalog::CellText(cell->value)));
    }
  }
  if (!rows.empty()) document.emplace_back(std::move(table));
  document.emplace_back(Line{Name(matrix.name), " has ", Strong(Count(std::ssize(rows), "job")),
                             " on ", DescribeScenarios({&scenario, 1}), "."});
  return document;
}

Document CountsDocument(std::span<const MatrixCount> counts) {
  if (counts.empty()) return {Line{"The catalog defines no matrix."}};
  std::vector<std::string> events;
  Groups<std::pair<std::string, std::string>, int64_t> lines;
  for (const MatrixCount& count : counts) {
    AppendUnique(events, count.scenario.event + ">");
    lines[{count.matrix, count.scenario.target_os}].push_back(count.jobs);
  }
  Table table{.titles = {"matrix", "target OS"}};
  Append(table.titles, events);
  for (const auto& [key, jobs] : lines) {
    std::vector<Span>& row = table.rows.emplace_back();
    row = {Name(key.first), key.second.empty() ? Faint("any") : Name(key.second)};
    for (const int64_t count : jobs) {
      row.emplace_back(count > plan::kMaxMatrixJobs ? Style::kBad : Style::kPlain,
                       Thousands(count));
    }
  }
  return {std::move(table)};
}

std::string CountsJson(std::span<const MatrixCount> counts) {
  return Dump({{"counts", JsonArray(counts, [](const MatrixCount& count) {
                  Json json = {{"matrix", count.matrix}};
                  json.update(ScenarioJson(count.scenario));
                  json["jobs"] = count.jobs;
                  return json;
                })}});
}

Document VerdictsDocument(std::span<const Verdict> verdicts) {
  Groups<std::pair<std::string, std::string>, Item> rows;
  for (const Verdict& verdict : verdicts) {
    rows[{verdict.matrix, catalog::DescribeKey(verdict.key)}].push_back(
        {{verdict.runs ? Good("runs") : Bad("does not run"), " on ",
          DescribeScenarios(verdict.scenarios)},
         ReasonItems(verdict.reasons)});
  }
  Document document;
  for (const auto& [row, items] : rows) {
    document.emplace_back(Section{{Name(row.first), ": ", Name(row.second)}, {items}});
  }
  return document;
}

std::string VerdictsJson(std::span<const Verdict> verdicts) {
  return Dump({{"verdicts", JsonArray(verdicts, [](const Verdict& verdict) {
                  Json row = Json::object();
                  for (const auto& [axis, value] : verdict.key) row[axis] = value;
                  return Json{{"matrix", verdict.matrix},
                              {"row", row},
                              {"runs", verdict.runs},
                              {"occasions", JsonArray(verdict.scenarios, ScenarioJson)},
                              {"reasons", JsonArray(verdict.reasons, ReasonJson)}};
                })}});
}

}  // namespace muster::render
