#include "lib/render/diff_report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/definitions.h"
#include "lib/diff/keys.h"
#include "lib/diff/omissions.h"
#include "lib/diff/replay.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/plan.h"
#include "lib/plan/replay.h"
#include "lib/plan/scenario.h"
#include "lib/render/coverage_items.h"
#include "lib/render/diff_callers.h"
#include "lib/render/diff_changes.h"
#include "lib/render/diff_counts.h"
#include "lib/render/diff_keys.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"
#include "lib/render/job_drawing.h"
#include "lib/render/job_graph.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/required/reported_checks.h"

namespace muster::render {
namespace {

using diff::Report;
using diff::ScenarioDiff;

using Kind = diff::Omission::Kind;

Item AtRiskItem(const diff::CheckAtRisk& found) {
  using Level = required::Reporting::Level;
  const std::string where(required::Describe(found.stage));
  Item item{
      {found.blocks() ? Bad("Required check ") : Notice("Required check "), Name(found.check)}};
  if (found.now == Level::kNever) {
    item.line += {" would no longer report ", where, ", so nothing could merge"};
  } else if (found.now == Level::kSometimes) {
    item.line += {" would no longer always report ", where, ", so some changes could not merge"};
  } else {
    item.line += {" may no longer report ", where, ": that now depends on something unknown"};
  }
  item.line += Place(found.was_at);
  if (!found.new_names.empty())
    item.details.push_back({{"its job now reports as ", Name(Enumerate(found.new_names, 4))}});
  if (found.obstacle)
    item.details.push_back(
        {Line{Ellipsize(found.obstacle->text, 300)} += Place(found.obstacle->location)});
  return item;
}

Item WeakenedItem(const diff::WeakenedCheck& weakened) {
  return {Line{Bad("Required check "), Name(weakened.check), " no longer waits for ",
               Name(Enumerate(weakened.jobs, 4)), ", which could then fail and still merge"} +=
          Place(weakened.location)};
}

Item CutOffItem(const diff::CutOff& cut) {
  return {Line{Name(BaseName(cut.workflow)), Bad(" would no longer start"), " after ",
               Name(cut.upstream), ", because no workflow has that name now. It runs ",
               Name(Enumerate(cut.jobs, 3))} += Place(cut.location)};
}

Item OmissionItem(const diff::Omission& omission) {
  Line line = {Name(omission.workflow)};
  line += omission.kind == Kind::kWouldNotStart
              ? Line{Bad(" would not start")}
              : Line{Bad(" would now fail"), " on ", Name(Enumerate(omission.scenarios, 4))};
  return {line + Line{": "} + ErrorLine(omission.cause) + Place(omission.cause.location)};
}

// Lists what would stop runs or merges, or let a failure through, the most serious first.
Items AlarmItems(const diff::Report& report) {
  Items items;
  for (const diff::Omission& omission : report.omissions) {
    if (omission.kind <= Kind::kWouldFail) items.push_back(OmissionItem(omission));
  }
  Append(items, Mapped(report.cut_off, CutOffItem));
  Append(items, Mapped(report.at_risk, AtRiskItem));
  Append(items, Mapped(report.weakened_checks, WeakenedItem));
  return items;
}

Statements RepairStatements(const Report& report) {
  Statements statements;
  for (const diff::Omission& omission : report.omissions) {
    const diff::Move* move = report.definitions.MoveOf({omission.workflow}, /*after=*/false);
    if (omission.kind != Kind::kDidNotLoad || (move != nullptr && !move->after)) continue;
    statements.push_back({{Line{Name(BaseName(omission.workflow)), Good(" starts again"),
                                ", as this error is gone: "} +
                           ErrorLine(omission.cause)}});
  }
  if (report.repaired_catalog) {
    statements.push_back({{Line{"The catalog", Good(" loads again"), ", as this error is gone: "} +
                           ErrorLine(*report.repaired_catalog) +
                           Line{". Both sides were read with the new catalog"}}});
  }
  return statements;
}

Statements NeverRunningStatements(const Report& report) {
  Statements statements;
  for (const bool added : {false, true}) {
    std::vector<diff::Owner> owners;
    for (const diff::Move* move : report.never_running) {
      if (move->after.has_value() == added) owners.push_back(added ? *move->after : *move->before);
    }
    if (owners.empty()) continue;
    statements.push_back({{Line{added ? Good("Added ") : Bad("Removed ")} + Owners(owners) +
                           Line{", which no compared scenario runs"}}});
  }
  return statements;
}

Items StillBrokenItems(const Report& report) {
  std::vector<std::string> files;
  for (const diff::Omission& omission : report.omissions) {
    if (omission.kind == Kind::kBrokenAsBefore) files.push_back(BaseName(omission.workflow));
  }
  if (files.empty()) return {};
  return {{{"Broken before this change, and still broken: ", Name(Enumerate(files))}}};
}

// Returns "8", or "2 to 8" if the job may run in further commits.
std::string Times(int64_t runs, int64_t depends) {
  return depends == 0 ? Thousands(runs)
                      : absl::StrCat(Thousands(runs), " to ", Thousands(runs + depends));
}

std::string Total(const plan::Replay& replay) {
  return Times(replay.Total(&plan::Replay::Count::runs),
               replay.Total(&plan::Replay::Count::depends));
}

}  // namespace

Document ReplayDocument(const diff::Replay& replay) {
  const std::vector<diff::Replay::Change> changes = replay.Changes();
  Line title = {Strong("Replay: "), "the last ", Count(replay.before.commits, "commit"), " would "};
  if (changes.empty()) return {title += {"start each job as often as before."}};
  title += {"run ", Total(replay.after), " jobs, instead of ", Total(replay.before)};
  Items items = Mapped(changes, [](const diff::Replay::Change& it) {
    return Item{{Name(it.after.name), ": ", Times(it.before.runs, it.before.depends), " → ",
                 Times(it.after.runs, it.after.depends), Faint(" ("),
                 Faint(BaseName(it.after.workflow)), Faint(")")}};
  });
  return {Section{title, {Capped(std::move(items), 20)}, /*folded=*/true}};
}

Json ReplayJson(const diff::Replay& replay) {
  return {{"scenario", replay.before.scenario},
          {"commits", replay.before.commits},
          {"jobs", JsonArray(replay.Changes(), [](const diff::Replay::Change& it) {
             return Json{{"workflow", it.after.workflow},
                         {"name", it.after.name},
                         {"before", it.before.runs},
                         {"after", it.after.runs},
                         {"depends_before", it.before.depends},
                         {"depends_after", it.after.depends}};
           })}};
}

namespace {

// A longer table shows only the scenarios that differ.
constexpr size_t kMostRowsInFull = 16;

constexpr size_t kMostOpenLines = 10;

// `has_edits` tells whether any line follows.
Line Headline(const Report& report, std::span<const diff::Caller> callers, bool has_edits) {
  const auto count = [&](auto test) {
    return std::ranges::count_if(report.omissions, test, &diff::Omission::kind);
  };
  const int64_t broken = count([](Kind it) { return it <= Kind::kWouldFail; });
  const int64_t repaired = count([](Kind it) { return it == Kind::kDidNotLoad; });
  std::string text = CountChanges(report);
  const auto is_recomputed = [](const ScenarioDiff& it) { return !it.recomputed.empty(); };
  if (text.empty() && std::ranges::any_of(report.scenarios, is_recomputed))
    text = "Jobs may change: what decides them was edited";
  if (text.empty() && report.after.empty() && report.omissions.empty())
    text = "Neither side has a scenario to compare";
  if (text.empty()) {
    const bool complete = report.omissions.empty() && !report.repaired_catalog &&
                          report.unknown_matrices == 0 && !report.has_unknown_calls;
    text = absl::StrCat(broken + repaired > 0 ? "No other change" : "No change",
                        has_edits ? " to which jobs run" : " to the jobs",
                        complete ? "" : ", as far as they are known");
  }
  if (!callers.empty()) {
    const int64_t hit = std::ranges::count_if(
        callers, [](const diff::Caller& it) { return it.report->has_changes(); });
    absl::StrAppend(&text, " here; ", hit, " of ", Count(std::ssize(callers), "caller"),
                    " affected");
  }
  if (broken + repaired > 0)
    absl::StrAppend(&text, "; ", Count(broken + repaired, "workflow"), " not compared");
  // An unknown matrix may have changed unseen, since its script could read any file.
  if (report.unknown_matrices > 0)
    absl::StrAppend(&text, "; ", Count(report.unknown_matrices, "matrix is", "matrices are"),
                    " unknown");
  return {Strong(text + ".")};
}

std::string JobCount(const plan::Tally& tally, const ScenarioDiff& diff) {
  return Thousands(tally.jobs()) + (tally.unexpanded > 0 || !diff.not_compared.empty() ? "+" : "");
}

Span Outcome(const ScenarioDiff& diff) {
  if (diff.identical()) return Faint("identical");
  std::vector<std::string> parts;
  for (const auto& [count, verb] :
       {std::pair(diff.removed.size(), " removed"), std::pair(diff.added.size(), " added"),
        std::pair(diff.changed.size(), " changed")}) {
    if (count > 0) parts.push_back(absl::StrCat(count, verb));
  }
  // An open scenario lists only what no ordinary one shows.
  if (diff.scenario.open &&
      diff.after.jobs() + diff.after.unexpanded + std::ssize(diff.removed) !=
          diff.before.jobs() + diff.before.unexpanded + std::ssize(diff.added))
    parts.emplace_back("others as above");
  if (!diff.recomputed.empty()) parts.emplace_back("may differ");
  if (!diff.not_compared.empty()) parts.emplace_back("partly not compared");
  return absl::StrJoin(parts, ", ");
}

// Rows that differ only in their first cell become one.
void JoinRowsThatRepeat(Table& table) {
  Groups<std::string, std::vector<Span>> alike;
  for (std::vector<Span>& row : table.rows) {
    const std::string figures = JoinMapped(std::span(row).subspan(1), "\n", &Span::text);
    alike[figures].push_back(std::move(row));
  }
  table.rows = Mapped(alike, [](const auto& group) {
    std::vector<Span> row = group.second.front();
    row[0].text =
        Enumerate(Mapped(group.second, [](const std::vector<Span>& it) { return it[0].text; }), 2);
    return row;
  });
}

Document ScenarioTable(const Report& report, bool in_full) {
  const bool has_systems = std::ranges::any_of(report.scenarios, [&](const ScenarioDiff& it) {
    return !it.scenario.target_os.empty() && (in_full || !it.identical());
  });
  Table table{.titles = {"event", "target OS", "before>", "after>", "jobs"}};
  std::vector<std::string> identical;
  bool has_more = false;
  for (const ScenarioDiff& diff : report.scenarios) {
    const plan::Scenario& scenario = diff.scenario;
    if (diff.identical() && !in_full) {
      identical.push_back(scenario.name);
      continue;
    }
    const std::string event = scenario.matrix.empty()
                                  ? scenario.name
                                  : absl::StrCat(scenario.matrix, ": ", scenario.event);
    table.rows.push_back({Name(event), Name(scenario.target_os), JobCount(diff.before, diff),
                          JobCount(diff.after, diff), Outcome(diff)});
    has_more |=
        table.rows.back()[2].text.ends_with('+') || table.rows.back()[3].text.ends_with('+');
    if (!has_systems) table.rows.back().erase(table.rows.back().begin() + 1);
  }
  if (!in_full && !has_systems) JoinRowsThatRepeat(table);
  if (!has_systems) table.titles.erase(table.titles.begin() + 1);

  Document document;
  if (!table.rows.empty()) document.emplace_back(std::move(table));
  if (has_more)
    document.emplace_back(
        Line{Faint("A count with a plus leaves out what could not be evaluated.")});
  if (!identical.empty()) {
    document.emplace_back(Line{"Identical in ", Count(std::ssize(identical), "scenario"), ": ",
                               Name(Enumerate(identical, 6))});
  }
  return document;
}

std::optional<Section> CeilingSection(const Report& report) {
  std::map<std::string, std::array<double, 2>> hours;
  for (const auto& [runner, share] : report.ceiling_before.by_runner)
    hours[runner][0] = share.minutes_per_day / 60;
  for (const auto& [runner, share] : report.ceiling_after.by_runner)
    hours[runner][1] = share.minutes_per_day / 60;
  Table table{.titles = {"runner", "before>", "after>", "change>"}};
  for (const auto& [runner, both] : hours) {
    if (std::abs(both[1] - both[0]) < 1e-6) continue;
    table.rows.push_back({Name(runner.empty() ? kUnknownCell : runner), Decimal(both[0]),
                          Decimal(both[1]), Signed(both[1] - both[0])});
  }
  const int unknown = report.ceiling_after.unknown;
  if (table.rows.empty() && unknown == report.ceiling_before.unknown) return std::nullopt;
  Section section{{"Time ceiling, in runner hours a day"},
                  {Line{Faint("This is the most that scheduled jobs could take (timeouts times "
                              "cron frequency), not actual spend.")}},
                  /*folded=*/true};
  if (!table.rows.empty()) section.body.emplace_back(std::move(table));
  if (unknown + report.ceiling_before.unknown > 0) {
    section.body.emplace_back(
        Line{absl::StrCat("Left out because the time is not known: ",
                          Count(report.ceiling_before.unknown, "job or matrix", "jobs or matrices"),
                          " before and ", unknown, " after.")});
  }
  return section;
}

void AddItems(Items items, Document& document) {
  if (!items.empty()) document.emplace_back(std::move(items));
}

// Returns the lines that fit in `room`, and reduces it. The rest and all details go to `folded`,
// but the last line still names what the rest take away.
Items Fit(const Statements& statements, size_t& room, Items& folded) {
  const size_t kept = statements.size() <= room ? statements.size() : room - 1;
  Items lines;
  std::vector<std::string> losses;
  for (const Statement& statement : statements) {
    const bool fits = lines.size() < kept;
    if (!fits || !statement.item.details.empty()) folded.push_back(statement.item);
    if (fits) lines.push_back({statement.item.line});
    if (!fits) Append(losses, statement.losses);
  }
  if (kept < statements.size()) {
    lines.push_back({{Faint(absl::StrCat("and ", statements.size() - kept, " more, below"))}});
    if (!losses.empty()) lines.back().line += Line{Bad(". They take away ")} + Listed(losses, 100);
  }
  room -= lines.size();
  return lines;
}

Statements CallerAlarms(std::span<const diff::Caller> callers) {
  Statements alarms;
  for (const auto& [repository, report] : callers) {
    for (Item& item : AlarmItems(*report)) {
      item.line = Line{"In ", Name(repository), ": "} + item.line;
      alarms.push_back({std::move(item), {repository}});
    }
  }
  return alarms;
}

Document Opening(const Report& report, std::span<const diff::Caller> callers, bool for_comment) {
  const auto as_statement = [](const Item& it) { return Statement{it}; };
  Statements alarms = Mapped(AlarmItems(report), as_statement);
  Append(alarms, CallerAlarms(callers));
  Append(alarms, Mapped(WiderPermissionItems(report.definitions.wider_permissions), as_statement));
  Statements news = RepairStatements(report);
  for (const Statements& more :
       {EffectStatements(report.groups, callers), RecomputedStatements(report.scenarios),
        NeverRunningStatements(report), KeyStatements(report.definitions)})
    Append(news, more);
  std::ranges::stable_partition(news, [](const Statement& it) { return !it.losses.empty(); });
  Items asides = StillBrokenItems(report);
  constexpr size_t kMostCaveats = 2;
  Append(asides, for_comment ? Capped(CaveatItems(report.caveats), kMostCaveats)
                             : CaveatItems(report.caveats));
  Append(asides, UnaffectedCallerItems(callers));

  // One line is kept for the headline, and one for the first change.
  size_t room = for_comment ? kMostOpenLines - 2 - asides.size() : 0;
  Items folded;
  const auto lines = [&](const Statements& statements) {
    return for_comment ? Fit(statements, room, folded) : Mapped(statements, &Statement::item);
  };
  Document document;
  AddItems(lines(alarms), document);
  document.emplace_back(Headline(report, callers, !news.empty() || !alarms.empty()));
  ++room;
  AddItems(lines(news), document);
  for (Item& aside : asides) document.emplace_back(std::move(aside.line));
  if (!folded.empty())
    document.emplace_back(Section{{"In detail"}, {std::move(folded)}, /*folded=*/true});
  return document;
}

Document UnknownsDocument(const Report& report) {
  Document document;
  const auto name = [](const auto& source) { return Ellipsize(source->name, 60); };
  if (!report.unknowns.empty()) {
    document.emplace_back(
        Line{Faint("Still unknown: "), Name(Enumerate(Mapped(report.unknowns, name), 2))});
  }
  Append(document, ObservedDocument(report.after));

  Append(document, StepsDocument(report.unknowns));
  return document;
}

}  // namespace

Document DiffDocument(const Report& report, std::span<const diff::Caller> callers,
                      const Document& forecast, bool for_comment) {
  Document document = Opening(report, callers, for_comment);
  Document figures =
      ScenarioTable(report, !for_comment && report.scenarios.size() <= kMostRowsInFull);
  if (for_comment) {
    Append(document, NeedsChangeDocument(NeedsChangeGraph(report.before, report.after)));
    if (!forecast.empty()) document.emplace_back(Section{{"Cost"}, forecast, /*folded=*/true});
    Append(figures, UnknownsDocument(report));
    document.emplace_back(Section{{"Scenarios"}, std::move(figures), /*folded=*/true});
  } else {
    Append(document, figures);
    Append(document, forecast);
  }
  if (!report.remainders.empty()) {
    const auto losses = std::ranges::count(report.remainders, coverage::Remainder::Kind::kNothing,
                                           &coverage::Remainder::kind);
    document.emplace_back(
        Section{{report.partial && losses > 0 ? "Coverage, within what was compared" : "Coverage"},
                {Capped(Mapped(report.remainders, RemainderItem), losses + 12)},
                /*folded=*/true});
  }
  if (std::optional<Section> ceiling = CeilingSection(report))
    document.emplace_back(*std::move(ceiling));
  if (!for_comment) Append(document, UnknownsDocument(report));
  return document;
}

}  // namespace muster::render
