#include "lib/render/jobs_causes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/logic/condition.h"
#include "lib/logic/variable.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

using plan::Job;

// An unknown, or all those that the same flag gives.
struct Gap {
  std::string name;
  std::string flag;
};

constexpr std::string_view kFetchFlag = "--fetch-remotes";

std::vector<Gap> GapsOf(const Job& job) {
  std::vector<Gap> gaps;
  if (job.status != plan::Status::kDepends) return gaps;
  for (const auto& source : job.DependsOn()) {
    Gap gap;
    if (job.unresolved && Contains(job.hidden_by, source)) {
      gap = {"workflows of other repositories", std::string(kFetchFlag)};
    } else if (source->kind == expr::Source::Kind::kChangedFiles) {
      gap = {"the changed files", "--changed PATH"};
    } else if (source->step != nullptr && !source->step->unreliable_run) {
      gap = {"outputs of steps", "--run-steps"};
    } else {
      gaps.push_back({Ellipsize(source->name, 80), HintOf(*source)});
      continue;
    }
    if (FindByName(gaps, gap.name) == nullptr) gaps.push_back(std::move(gap));
  }
  return gaps;
}

// Writes "a is 'x' and (b or c)".
std::string InWords(const expr::Condition& condition) {
  const bool holds = condition.positive();
  const logic::Atom* atom = condition.atom();
  if (atom == nullptr) {
    return JoinMapped(condition.parts(), holds ? " and " : " or ", [&](const expr::Condition& it) {
      const std::string words = InWords(holds ? it : !it);
      return it.atom() != nullptr ? words : absl::StrCat("(", words, ")");
    });
  }
  if (atom->test.kind != logic::Test::Kind::kEqualsText) return condition.ToString();
  std::string variable;
  atom->variable->Print({}, /*holds=*/true, variable);
  return absl::StrCat(variable, holds ? " is " : " is not ",
                      expr::Describe(expr::Value::String(atom->test.written)));
}

// Jobs run exactly if a short condition holds, or else they depend on some unknowns.
struct Cause {
  std::string text;
  bool is_condition = false;
  int jobs = 0;
};

Cause CauseOf(const Job& job) {
  constexpr size_t kMostAtoms = 3;
  constexpr size_t kLongest = 110;
  if (!job.unexpanded && !job.unresolved && job.condition.size() <= kMostAtoms) {
    if (std::string words = InWords(job.condition); words.size() <= kLongest)
      return {std::move(words), true};
  }
  const std::vector<std::string> names = CausesOf(std::array{&job});
  return {names.empty() ? "values that could not be evaluated" : Enumerate(names, 4)};
}

// Returns the causes, the one with the most jobs first.
std::vector<Cause> CountCauses(const plan::Plan& plan) {
  OrderedMap<std::pair<std::string, bool>, Cause> by_text;
  for (const Job& job : plan.jobs) {
    if (job.status != plan::Status::kDepends) continue;
    const Cause cause = CauseOf(job);
    Cause& shared = by_text[{FoldCase(cause.text), cause.is_condition}];
    if (shared.jobs == 0) shared = cause;
    ++shared.jobs;
  }
  std::vector<Cause> causes = Mapped(by_text, [](const auto& it) { return it.second; });
  std::ranges::stable_sort(causes, std::greater(), &Cause::jobs);
  return causes;
}

}  // namespace

std::vector<std::string> CausesOf(std::span<const Job* const> jobs) {
  std::set<std::string> names;
  for (const Job* job : jobs) {
    for (Gap& gap : GapsOf(*job)) names.insert(std::move(gap.name));
  }
  return {names.begin(), names.end()};
}

std::optional<Line> WithOneCondition(const plan::Plan& plan) {
  const std::vector<Cause> causes = CountCauses(plan);
  if (causes.size() != 1 || !causes[0].is_condition) return std::nullopt;
  const int runs = plan::Tally::Of(plan.jobs).runs;
  return Line{Strong(runs == 0 ? Count(causes[0].jobs, "job runs", "jobs run")
                               : absl::StrCat(Count(runs, "job runs", "jobs run"), ", and ",
                                              causes[0].jobs, " more")),
              " if ", Name(causes[0].text)};
}

Document CausesDocument(const plan::Plan& plan, size_t most) {
  const std::vector<Cause> causes = CountCauses(plan);
  if (causes.empty() || (causes.size() == 1 && (causes[0].is_condition || causes[0].jobs == 1)))
    return {};
  Items items;
  int others = 0;
  for (const auto& [text, is_condition, jobs] : causes) {
    if (items.size() == most && causes.size() > most + 1) {
      others += jobs;
    } else if (is_condition) {
      items.push_back({{Count(jobs, "job runs", "jobs run"), " if ", Name(text)}});
    } else {
      items.push_back({{Count(jobs, "job depends", "jobs depend"), " on ", text}});
    }
  }
  if (others > 0) items.push_back({{Faint(absl::StrCat(others, " jobs have other causes"))}});
  const bool has_matrices = plan::Tally::Of(plan.jobs).unexpanded > 0;
  return {Section{{"Jobs that may run, by cause",
                   Faint(has_matrices ? " (an unknown matrix counts as one)" : "")},
                  {std::move(items)}}};
}

std::optional<BestFlag> FindBestFlag(std::span<const plan::Plan> plans, bool fetched) {
  struct Score {
    double settled = 0;  // A job that takes three flags to settle counts a third for each.
    absl::flat_hash_set<std::string> jobs;
  };
  OrderedMap<std::string, Score> scores;
  for (const plan::Plan& plan : plans) {
    for (const Job& job : plan.jobs) {
      const std::vector<Gap> gaps = GapsOf(job);
      const std::string id = gaps.empty() ? "" : job.Id();
      for (const Gap& gap : gaps) {
        if (!gap.flag.starts_with("--") || (fetched && gap.flag == kFetchFlag)) continue;
        Score& score = scores[gap.flag];
        if (score.jobs.insert(id).second) score.settled += 1.0 / static_cast<double>(gaps.size());
      }
    }
  }
  const auto best =
      std::ranges::max_element(scores, {}, [](const auto& it) { return it.second.settled; });
  if (best == scores.end()) return std::nullopt;
  return BestFlag{best->first, static_cast<int>(best->second.jobs.size()), scores.size() == 1};
}

Line BestFlagLine(const BestFlag& best) {
  return {Name(best.flag), " would settle the most: it affects ", Count(best.jobs, "job"), "."};
}

}  // namespace muster::render
