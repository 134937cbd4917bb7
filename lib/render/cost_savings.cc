#include "lib/render/cost_savings.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/cost/report.h"
#include "lib/cost/savings.h"
#include "lib/cost/unserved.h"
#include "lib/cost/usage.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using cost::Saving;
using Kind = Saving::Kind;

struct Wording {
  const char* id;
  const char* title;
  const char* advice;
  const char* kind;
  const char* lacking;  // Without it, a record cannot show this kind.
};

const Wording& WordingOf(Kind kind) {
  static constexpr std::array<Wording, 4> kWordings = {{
      {"HANGS", " sometimes hangs", "Give it a lower timeout", "hangs",
       "both a known limit and the reason for the cancel"},
      {"NOT_CANCELLED", " goes on after a newer run",
       "Give the workflow a concurrency group that cancels, except on the default branch",
       "runs that go on after a newer one", "a run record with the branch and the fork"},
      {"DUPLICATE", " tests commits twice",
       "Start it on a push only for the default branch and tags", "commits that are tested twice",
       "a run record with the commit"},
      {"FLAKY", " is flaky", "Mend or retry the step that fails. This shows the latest failure",
       "flaky jobs", "the number of the attempt"},
  }};
  return kWordings.at(static_cast<size_t>(kind));
}

std::string Evidence(const Saving& saving) {
  const std::string runs = Count(saving.runs, "run");
  switch (saving.kind) {
    case Kind::kHangs:
      return absl::StrCat("It ran to its limit in ", runs, ", and never took over ",
                          Duration(static_cast<double>(saving.longest_success)), " to pass.");
    case Kind::kNotCancelled:
      return absl::StrCat(runs, " went on after a newer one of the same branch was created.");
    case Kind::kDuplicate:
      return absl::StrCat(runs, " on a push tested a commit that its pull request tested too.");
    case Kind::kFlaky:
      break;
  }
  return absl::StrCat("In ", runs, " it failed, and passed on a later attempt.");
}

double HoursPerDay(const Saving& saving, const cost::Ledger& ledger) {
  return cost::Hours(saving.usage.seconds) / ledger.days();
}

Line Whereabouts(const cost::Series& series) {
  const std::string where =
      absl::StrCat(series.repository, series.repository.empty() ? "" : " ", series.workflow);
  return where.empty() ? Line() : Line{Faint(" ("), Faint(where), Faint(")")};
}

Json Named(const cost::Series& series, bool with_job, Json json) {
  SetIfKnown(json, "repository", series.repository);
  SetIfKnown(json, "workflow", series.workflow);
  if (with_job) json["name"] = series.name;
  return json;
}

}  // namespace

Line SavingTitle(const Saving& saving) {
  const std::string name =
      saving.is_of_job() ? saving.series->name : BaseName(saving.series->workflow);
  return {name.empty() ? Span("A workflow") : Name(name), WordingOf(saving.kind).title};
}

Section SavingsSection(const cost::Report& report, size_t most) {
  const std::vector<Saving>& all = report.savings.found;
  Section section{{"What could be saved"}};
  for (const Saving& saving : std::span(all).first(std::min(all.size(), most))) {
    const cost::Usage& usage = saving.usage;
    Line title = SavingTitle(saving);
    title += {": ", Decimal(HoursPerDay(saving, report.ledger)), " hours a day, ",
              usage.has_price()
                  ? absl::StrCat(Dollars(usage.usd() / report.ledger.days() * cost::kDaysPerMonth),
                                 usage.unpriced_seconds > 0 ? "+" : "", " a month")
                  : "unpriced"};
    Line advice = {Evidence(saving), " ", WordingOf(saving.kind).advice};
    advice +=
        saving.paste.location.known() ? Place(saving.paste.location) : Whereabouts(*saving.series);
    section.body.emplace_back(
        Section{title, {advice += {":"}, Snippet{saving.paste.text}}, /*folded=*/true});
  }
  if (all.size() > most)
    section.body.emplace_back(Line{Faint(absl::StrCat("and ", all.size() - most, " more"))});
  if (all.empty()) section.body.emplace_back(Line{"Nothing that these records can show."});
  const Items unknown = Mapped(report.savings.unknown, [](const auto& it) {
    return Item{{Notice("Not known"), ": ", WordingOf(it.first).kind, ", as ", Thousands(it.second),
                 it.second == 1 ? " job lacks " : " jobs lack ", WordingOf(it.first).lacking, "."}};
  });
  if (!unknown.empty()) section.body.emplace_back(unknown);
  return section;
}

Section NeverStartingSection(std::span<const cost::Unserved> all) {
  return {{"Never gets a runner"}, {Mapped(all, [](const cost::Unserved& it) {
            Line line = {Name(it.series->name),
                         " waited in vain for ",
                         it.runner.empty() ? Span("a runner") : Name(it.runner),
                         " ",
                         Count(it.count, "time"),
                         " since ",
                         absl::FormatCivilTime(it.since),
                         "."};
            return Item{line += Whereabouts(*it.series)};
          })}};
}

void SetSavings(const cost::Report& report, Json& json) {
  json["savings"] = JsonArray(report.savings.found, [&](const Saving& it) {
    Json entry = Named(*it.series, it.is_of_job(), {{"kind", WordingOf(it.kind).id}});
    entry.update({{"runner_seconds", it.usage.seconds},
                  {"hours_per_day", Number(HoursPerDay(it, report.ledger))}});
    if (it.usage.has_price()) entry["usd_micros"] = it.usage.usd_micros;
    entry.update({{"unpriced_seconds", it.usage.unpriced_seconds}, {"count", it.runs}});
    if (it.kind == Kind::kHangs) entry["limit_minutes"] = it.limit_minutes;
    entry.update({{"evidence", Evidence(it)},
                  {"advice", absl::StrCat(WordingOf(it.kind).advice, ":\n", it.paste.text)}});
    SetIfKnown(entry, "source", it.paste.location.FileAndLine());
    return entry;
  });
  json["savings_unknown"] = JsonArray(report.savings.unknown, [](const auto& it) {
    return Json{{"kind", WordingOf(it.first).id}, {"jobs", it.second}};
  });
  json["never_starting"] = JsonArray(report.never_starting, [](const cost::Unserved& it) {
    Json entry = Named(*it.series, /*with_job=*/true, Json::object());
    SetIfKnown(entry, "runner", it.runner);
    entry.update({{"count", it.count}, {"since", absl::FormatCivilTime(it.since)}});
    return entry;
  });
}

}  // namespace muster::render
