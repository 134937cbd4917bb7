#include "lib/planner/why.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/variable.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "re2/re2.h"

namespace muster::planner {
namespace {

using plan::Job;

constexpr size_t kMostTries = 8;

bool StartsIn(const plan::Job& job, const plan::Job& other) {
  return other.status != plan::Status::kSkipped && other.workflow == job.workflow &&
         absl::StrCat(other.JobIds(), "/").starts_with(job.JobIds() + "/");
}

// Whether a variable is made of the pull request's labels, or of the one that was just added.
bool IsAboutLabels(const expr::Sources& sources) {
  return sources.size() == 1 &&
         (absl::StartsWithIgnoreCase(sources[0]->name, "github.event.pull_request.labels") ||
          absl::EqualsIgnoreCase(sources[0]->name, "github.event.label.name"));
}

// Adds the flags that would make an atom hold, each with the scenario that it gives.
void AddCandidates(const expr::Condition& atom, const plan::Scenario& scenario,
                   OrderedMap<std::string, plan::Scenario>& candidates) {
  const logic::Test& test = atom.atom()->test;
  const expr::Sources sources = expr::SourcesOf(atom);
  const bool is_truth = test.kind == logic::Test::Kind::kTruthy;
  if (!is_truth && !atom.positive()) return;
  plan::Scenario changed = scenario;
  if (sources.size() == 1 && sources[0]->kind == expr::Source::Kind::kInput) {
    const std::string name(absl::StripPrefix(sources[0]->name, "inputs."));
    const std::string truth = atom.positive() ? "true" : "false";
    changed.inputs.emplace_back(name, is_truth ? truth : test.written);
    candidates[absl::StrCat("--input ", name, "=", changed.inputs.back().second)] = changed;
  } else if (!is_truth && IsAboutLabels(sources)) {
    // A label is also looked for in the JSON of them all.
    const std::string name = absl::StrReplaceAll(test.written, {{"\"", ""}});
    changed.labels.push_back(name);
    const std::string flag =
        absl::StrCat("--label ", absl::StrContains(name, ' ') ? Quote(name) : name);
    candidates[flag] = changed;
    changed.activity_type = "labeled";
    candidates["--type labeled " + flag] = changed;
  }
}

// Returns the flag for one label or input that would start a job which `scenario` skips, if there
// is one. `open_plans` suggest the candidates, and each is tried.
std::optional<std::string> FindStartingFlag(const Project& project, const plan::Scenario& scenario,
                                            const plan::Job& job,
                                            std::span<const plan::Plan> open_plans) {
  OrderedMap<std::string, plan::Scenario> candidates;
  for (const plan::Plan& plan : open_plans) {
    if (!plan.scenario.open || plan.scenario.event != scenario.event) continue;
    const auto found =
        std::ranges::find_if(plan.jobs, [&](const plan::Job& it) { return StartsIn(job, it); });
    if (found == plan.jobs.end()) continue;
    for (const expr::Condition& atom : found->get().condition.Atoms()) {
      if (candidates.size() < kMostTries) AddCandidates(atom, scenario, candidates);
    }
  }
  for (const auto& [flag, changed] : candidates) {
    const auto plans = MakePlans(project, {&changed, 1});
    if (plans.ok() && std::ranges::any_of(plans->front().jobs,
                                          [&](const plan::Job& it) { return StartsIn(job, it); }))
      return flag;
  }
  return std::nullopt;
}

struct Fate {
  std::optional<plan::Status> status;
  std::vector<plan::Reason> reasons;
  std::optional<std::string> name;  // If the job has another one here.
};

// Whether `whole` is a skipped or unexpanded job that stands for `part`.
bool StandsFor(const Job& whole, const Job& part) {
  if (whole.counts() || whole.workflow != part.workflow || whole.levels.size() > part.levels.size())
    return false;
  for (size_t i = 0; i < whole.levels.size(); ++i) {
    if (whole.levels[i].job_id != part.levels[i].job_id) return false;
    if (i + 1 < whole.levels.size() && whole.levels[i].row_key != part.levels[i].row_key)
      return false;
  }
  return true;
}

plan::Reason ExplainMissingRow(const plan::Run& run, const Job& job) {
  std::string job_ids;
  for (const plan::Level& level : job.levels) {
    absl::StrAppend(&job_ids, job_ids.empty() ? "" : "/", level.job_id);
    const auto visit = std::ranges::find(run.visits, job_ids, &plan::Visit::job_ids);
    if (visit == run.visits.end() || (*visit)->matrix == nullptr) continue;
    for (const std::string& axis : level.axes) {
      const expr::Value* values = (*visit)->matrix->source.Find(axis);
      const expr::Value* wanted = level.row.Find(axis);
      if (values == nullptr || wanted == nullptr ||
          Contains(values->array().items, expr::Canonical(*wanted), expr::Canonical))
        continue;
      return {absl::StrCat("the matrix of ", level.job_id, " has no such row, as ", axis, " is ",
                           Ellipsize(expr::Describe(*values), 200)),
              values->origin()};
    }
  }
  if (run.problems.has_errors())
    return {"the run fails: " + run.problems.all().front().message,
            run.problems.all().front().location};
  return {"its matrix has no such row here", job.levels.back().location};
}

class PlanIndex {
 public:
  explicit PlanIndex(const plan::Plan& plan) : plan_(plan) {
    for (const Job& job : plan.jobs) fates_[job.Id()] = {job.status, job.reasons, job.name};
    for (const plan::Run& run : plan.runs) {
      for (const Job& job : run.absent) fates_.try_emplace(job.Id(), Fate{.reasons = job.reasons});
    }
  }

  Fate FateOf(const Job& job) const {
    if (const auto found = fates_.find(job.Id()); found != fates_.end()) return found->second;
    const plan::Run& run = *plan_.RunOf(job.workflow);
    if (run.starts.is_false()) return {.reasons = {run.reason}};
    if (run.refusal) return {.reasons = {{run.refusal->message, run.refusal->location}}};
    for (const Job& whole : plan_.jobs) {
      if (StandsFor(whole, job)) return {whole.status, whole.reasons};
    }
    return {.reasons = {ExplainMissingRow(run, job)}};
  }

 private:
  const plan::Plan& plan_;
  absl::flat_hash_map<std::string, Fate> fates_;
};

// A pull request shows a check as "WORKFLOW / JOB (EVENT)". Returns the text with and without the
// parts around the job's name, case-folded.
std::vector<std::string> SpellingsOf(std::string_view text, const plan::Run& run) {
  static const LazyRE2 kWithEvent = {R"((.+) \((\w+)\))"};
  std::vector<std::string> spellings = {FoldCase(text)};
  std::string name(absl::StripAsciiWhitespace(text));
  std::string shorter;
  std::string event;
  if (RE2::FullMatch(name, *kWithEvent, &shorter, &event) && plan::FindEvent(event) != nullptr)
    spellings.push_back(FoldCase(shorter));
  const std::string workflow = FoldCase(run.name + " / ");
  for (const std::string& it : std::vector(spellings)) {
    if (it.starts_with(workflow)) spellings.push_back(it.substr(workflow.size()));
  }
  return spellings;
}

// Returns the matching jobs of all plans, without those that only stand for others among them.
std::vector<Job> MatchingJobs(std::span<const plan::Plan> plans, std::string_view text) {
  absl::flat_hash_map<std::string, std::vector<std::string>> wanted;  // By workflow.
  for (const plan::Plan& plan : plans) {
    for (const plan::Run& run : plan.runs) {
      if (!wanted.contains(run.workflow)) wanted[run.workflow] = SpellingsOf(text, run);
    }
  }
  OrderedMap<std::string, const Job*> by_id;
  const auto consider = [&](const Job& job) {
    const std::string names = FoldCase(absl::StrCat(job.name, "\n", job.JobIds()));
    if (std::ranges::none_of(wanted[job.workflow],
                             [&](const std::string& it) { return absl::StrContains(names, it); }))
      return;
    if (const Job*& known = by_id[job.Id()]; known == nullptr || (!known->counts() && job.counts()))
      known = &job;
  };
  for (const plan::Plan& plan : plans) {
    std::ranges::for_each(plan.jobs, consider);
    for (const plan::Run& run : plan.runs) std::ranges::for_each(run.absent, consider);
  }
  std::vector<Job> jobs;
  for (const auto& entry : by_id) {
    const Job* job = entry.second;
    const auto is_part = [&](const auto& other) {
      return other.second != job && StandsFor(*job, *other.second);
    };
    if (job->counts() || std::ranges::none_of(by_id, is_part)) jobs.push_back(*job);
  }
  return jobs;
}

std::string Digest(const Answer& answer) {
  return absl::StrCat(answer.workflow, "\n", answer.status ? plan::NameOf(*answer.status) : "",
                      "\n", JoinMapped(answer.reasons, "\n", [](const plan::Reason& it) {
                        return it.text + it.location.ToString();
                      }));
}

}  // namespace

absl::StatusOr<std::vector<Answer>> ExplainJobs(const Project& project,
                                                std::span<const plan::Scenario> scenarios,
                                                std::string_view text) {
  std::vector<plan::Scenario> all(scenarios.begin(), scenarios.end());
  Append(all, OrdinaryScenarios(std::array{&project}));
  Append(all, OpenScenarios(std::array{&project}));
  std::erase_if(
      all, [](const plan::Scenario& it) { return it.open && it.event == plan::kWorkflowCall; });
  ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans, MakePlans(project, all, {.explain = true}));
  const std::vector<Job> jobs = MatchingJobs(plans, text);

  OrderedMap<std::string, Answer> answers;
  for (const plan::Plan& plan : std::span(plans).first(scenarios.size())) {
    const PlanIndex index(plan);
    OrderedMap<std::string, Answer> in_scenario;
    for (const Job& job : jobs) {
      const Fate fate = index.FateOf(job);
      const Answer answer{.workflow = job.workflow, .status = fate.status, .reasons = fate.reasons};
      Answer& shared = in_scenario[Digest(answer)];
      if (shared.names.empty()) {
        shared = answer;
        const bool is_off =
            fate.status == plan::Status::kSkipped || plan.RunOf(job.workflow)->starts.is_false();
        if (const auto flag =
                is_off ? FindStartingFlag(project, plan.scenario, job, plans) : std::nullopt)
          shared.reasons.push_back({"it would start with " + *flag});
      }
      shared.names.push_back(fate.status == plan::Status::kSkipped ? job.name
                                                                   : fate.name.value_or(job.name));
    }
    for (const auto& [digest, answer] : in_scenario) {
      Answer& shared = answers[absl::StrCat(digest, absl::StrJoin(answer.names, "\n"))];
      if (shared.names.empty()) shared = answer;
      shared.scenarios.push_back(plan.scenario.name);
    }
  }
  std::vector<Answer> list = Mapped(answers, [](const auto& entry) { return entry.second; });
  std::ranges::stable_sort(list, {}, &Answer::workflow);
  return list;
}

}  // namespace muster::planner
