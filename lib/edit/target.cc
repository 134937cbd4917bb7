#include "lib/edit/target.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/edit/request.h"
#include "lib/expr/source.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::edit {
namespace {

using plan::Job;

constexpr size_t kMostCandidates = 12;

// The jobs that may run, by their workflow and their check name.
using Checks = Groups<std::pair<std::string, std::string>, const Job*>;

Checks ChecksOf(std::span<const plan::Plan> plans, const Request& request, bool on_its_event) {
  Checks checks;
  for (const plan::Plan& plan : plans) {
    const std::string& event = plan.scenario.event;
    if (on_its_event && request.event && event != request.event && event != plan::kWorkflowCall)
      continue;
    for (const Job& job : plan.jobs) {
      const auto names_it = [&](const std::string& it) {
        return plan::NamesWorkflow(it, job.workflow);
      };
      if (job.status != plan::Status::kSkipped &&
          (request.workflows.empty() || std::ranges::any_of(request.workflows, names_it)))
        checks[{job.workflow, job.name}].push_back(&job);
    }
  }
  return checks;
}

// Returns the name under which a job fits, or nothing. An exact name wins over that of a call, and
// that over a part.
std::optional<std::string> NameThatFits(const Job& job, const std::string& given, int looseness) {
  if (job.unexpanded) return std::nullopt;
  if (looseness == 0 && (job.name == given || job.other_name == given)) return job.name;
  if (looseness == 1 && job.levels.size() > 1 && job.name.starts_with(given + " / ")) return given;

  if (looseness == 2 && absl::StrContains(FoldCase(job.name), FoldCase(given))) return job.name;
  return std::nullopt;
}

Checks Fitting(const Checks& checks, const std::string& given) {
  Checks fitting;
  for (int looseness = 0; looseness < 3 && fitting.empty(); ++looseness) {
    for (const auto& [key, jobs] : checks) {
      if (const auto name = NameThatFits(*jobs[0], given, looseness))
        Append(fitting[{key.first, *name}], jobs);
    }
  }
  // An open scenario has the same jobs again, with unknowns in their names.
  Checks known;
  for (const auto& [key, jobs] : fitting) {
    if (jobs[0]->name_is_known) known[key] = jobs;
  }
  return known.empty() ? fitting : known;
}

// A pull request shows a check as "WORKFLOW / NAME (EVENT)".
Checks FittingWithWorkflow(std::span<const plan::Plan> plans, const Checks& checks,
                           const std::string& given) {
  Checks fitting;
  for (const plan::Plan& plan : plans) {
    for (const plan::Run& run : plan.runs) {
      std::string_view name = absl::StripSuffix(given, " (" + plan.scenario.event + ")");
      if (!absl::ConsumePrefix(&name, run.name + " / ")) continue;
      for (const auto& [key, jobs] : Fitting(checks, std::string(name))) {
        if (key.first == run.workflow) fitting[key] = jobs;
      }
    }
  }
  return fitting;
}

std::string Listed(std::vector<std::pair<std::string, std::string>> checks) {
  const size_t all = checks.size();
  checks.resize(std::min(all, kMostCandidates));
  return absl::StrCat(
      JoinMapped(checks, "; ",
                 [](const auto& it) {
                   return absl::StrCat("'", it.second, "'", it.first.empty() ? "" : " in ",
                                       BaseName(it.first));
                 }),
      all > checks.size() ? absl::StrCat("; and ", all - checks.size(), " more") : "");
}

// Returns the checks that share the most words with a name.
std::vector<std::pair<std::string, std::string>> Nearest(const Checks& checks,
                                                         const std::string& given) {
  const auto words_of = [](const std::string& text) -> std::set<std::string> {
    return absl::StrSplit(FoldCase(text), absl::ByAnyChar(" (),/"), absl::SkipEmpty());
  };
  const std::set<std::string> words = words_of(given);
  const auto shared = [&](const auto& key) {
    return std::ranges::count_if(words_of(key.second),
                                 [&](const std::string& it) { return words.contains(it); });
  };
  auto keys = Mapped(checks, [](const auto& it) { return it.first; });
  const std::string closest =
      ClosestSpelling(given, Mapped(keys, [](const auto& it) { return it.second; }));
  std::ranges::stable_sort(keys, std::greater(), [&](const auto& it) {
    return std::pair(it.second == closest, shared(it));
  });
  return keys;
}

absl::Status NothingFits(std::span<const plan::Plan> plans, const Checks& checks,
                         const Request& request) {
  const std::string& given = request.job;
  if (const Checks elsewhere = Fitting(ChecksOf(plans, request, /*on_its_event=*/false), given);
      !elsewhere.empty())
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(given), " does not run on ", request.event.value_or("")));
  std::vector<const Job*> unknown;
  for (const auto& [key, jobs] : checks) {
    if (jobs[0]->unresolved && jobs[0]->CouldBeNamed(given)) {
      return absl::FailedPreconditionError(absl::StrCat(
          Quote(given), " may be a job of the workflow that ", Quote(key.second),
          " calls, which is not available. Pass --remote or --fetch-remotes, or name that call"));
    }
    if (jobs[0]->unexpanded && jobs[0]->CouldBeNamed(given)) unknown.push_back(jobs[0]);
  }
  // A part of a name could be in any row.
  for (const auto& [key, jobs] : checks) {
    if (jobs[0]->unexpanded && !absl::StrContains(given, " (")) AppendUnique(unknown, jobs[0]);
  }
  if (!unknown.empty()) return GeneratedElsewhere(given, unknown, /*is_certain=*/false);
  return absl::InvalidArgumentError(absl::StrCat("no job is named like ", Quote(given),
                                                 checks.empty() ? "" : ". The nearest are ",
                                                 Listed(Nearest(checks, given))));
}

size_t SharedDepth(std::span<const Job* const> jobs) {
  const auto same = [](const plan::Level& a, const plan::Level& b) { return a.job_id == b.job_id; };
  size_t depth = jobs[0]->levels.size();
  for (const Job* job : jobs)
    depth = std::min<size_t>(
        depth, std::ranges::mismatch(job->levels, jobs[0]->levels, same).in1 - job->levels.begin());
  return depth;
}

}  // namespace

absl::Status GeneratedElsewhere(std::string_view name, std::span<const plan::Job* const> unknown,
                                bool is_certain) {
  constexpr size_t kMostMatrices = 3;
  std::vector<std::string> matrices;
  for (const Job* job : unknown) {
    std::vector<std::string> makers;
    for (const auto& source : job->hidden_by) {
      if (source->input_digests == nullptr) AppendUnique(makers, source->name);
      for (const auto& [input, digest] :
           source->input_digests != nullptr ? *source->input_digests : expr::InputDigests())
        AppendUnique(makers, input.substr(0, input.find('\n')));
    }
    AppendUnique(matrices, absl::StrCat(Quote(job->JobIds()), " in ", BaseName(job->workflow),
                                        ", which come from ", Enumerate(makers, 4)));
  }
  if (matrices.size() > kMostMatrices) {
    matrices[kMostMatrices] = Count(static_cast<int64_t>(matrices.size() - kMostMatrices),
                                    "more matrix", "more matrices");
    matrices.resize(kMostMatrices + 1);
  }
  return absl::FailedPreconditionError(absl::StrCat(
      Quote(name),
      is_certain ? " is among the generated rows of " : " may be among the generated rows of ",
      absl::StrJoin(matrices, "; or of "),
      ". Edit what generates them, or move the matrix to the catalog with `muster gather "
      "--import`"));
}

absl::StatusOr<Target> FindTarget(std::span<const plan::Plan> plans, const Request& request) {
  if (request.job.empty()) return absl::InvalidArgumentError("the name of the job is empty");
  const Checks checks = ChecksOf(plans, request, /*on_its_event=*/true);
  Checks fitting = Fitting(checks, request.job);
  if (fitting.empty()) fitting = FittingWithWorkflow(plans, checks, request.job);
  if (fitting.empty()) return NothingFits(plans, checks, request);
  const auto& [key, jobs] = *fitting.begin();
  if (fitting.size() > 1) {
    const auto keys = Mapped(fitting, [](const auto& it) { return it.first; });
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(request.job), " fits ", fitting.size(), " jobs: ", Listed(keys),
                     keys[0].second == keys[1].second ? ". Choose one with --workflow"
                                                      : ". Give the whole name of one"));
  }
  Target target{key.second, jobs[0], SharedDepth(jobs), jobs};
  if (target.depth == 0)
    return absl::InvalidArgumentError(absl::StrCat("several jobs of ", BaseName(key.first),
                                                   " are named ", Quote(key.second),
                                                   ". Give each its own `name` first"));
  for (const Job* job : jobs) target.ids.insert(job->UnshardedId());
  return target;
}

}  // namespace muster::edit
