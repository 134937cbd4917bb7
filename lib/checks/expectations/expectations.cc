// The check broken-expectation, which holds the workflows to the catalog's `expectations`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/expectations/example.h"
#include "lib/checks/expectations/open_run.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/scenarios.h"
#include "lib/expr/source.h"
#include "lib/filter/keys.h"
#include "lib/logic/variable.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/scenarios.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using catalog::Expectation;
using catalog::Situation;
using expr::Condition;
using plan::Job;

// Returns a check's name, and its parts before each list of matrix values and each called job.
std::vector<std::string> NamesFor(const Job& job) {
  std::vector<std::string> names = {job.name};
  const bool has_rows =
      std::ranges::any_of(job.levels, [](const plan::Level& it) { return !it.row.is_null(); });
  for (const std::string_view mark : {" (", " / "}) {
    if (mark == " (" ? !has_rows : job.levels.size() == 1) continue;
    for (size_t at = job.name.find(mark); at != std::string::npos; at = job.name.find(mark, at + 1))
      names.push_back(job.name.substr(0, at));
  }
  return names;
}

// With `or_may`, a name that is not fully known counts if it could match.
bool Matches(const Expectation& expectation, const Job& job, bool or_may) {
  if (job.workflow.empty() || (!expectation.workflow.empty() &&
                               std::ranges::none_of(job.levels, [&](const plan::Level& it) {
                                 return plan::NamesWorkflow(expectation.workflow,
                                                            it.location.path());
                               })))
    return false;
  const std::vector<std::string> names = NamesFor(job);
  const auto any_fits = [&](bool negated) {
    return std::ranges::any_of(expectation.jobs, [&](const filter::Pattern& pattern) {
      const auto may_fit = [&](const std::string& name) {
        const bool is_open = &name == names.data() && (job.unexpanded || job.unresolved);
        return (absl::StrContains(name, "${{") && MayBeEqual(pattern.glob, name)) ||
               (is_open && (MayBeEqual(pattern.glob, name + " (*") ||
                            MayBeEqual(pattern.glob, name + " / *")));
      };
      return pattern.negated == negated && std::ranges::any_of(names, [&](const std::string& it) {
               return pattern.Fits(it) || (or_may && !negated && !job.name_is_known && may_fit(it));
             });
    });
  };
  return (any_fits(false) || !filter::HasPlainPattern(expectation.jobs)) && !any_fits(true);
}

// What is wrong, and where in the catalog.
struct Breach {
  Location location;
  std::string text;
  std::string command;
  std::string meant;  // The check name that the first `job` is a misspelling of.
};

class Prover {
 public:
  Prover(const CheckContext& context, const Expectation& expectation)
      : context_(context), expectation_(expectation) {
    for (const plan::Plan& plan : context.plans) {
      // The jobs of a workflow that only its callers start report under those.
      if (plan.scenario.event == plan::kWorkflowCall) continue;
      for (const Job& job : plan.jobs) {
        if (Matches(expectation, job, /*or_may=*/true))
          matched_[{job.workflow, job.JobIds()}] = &job;
      }
    }
  }

  std::optional<Breach> FindBreach() {
    if (matched_.empty()) return context_.is_whole() ? std::optional(NoJob()) : std::nullopt;
    std::optional<Breach> breach;
    for (const Situation& it : expectation_.never) breach = breach ? breach : Forbid(&it);
    if (!breach && !expectation_.only.empty()) breach = Forbid(nullptr);
    for (const Situation& it : expectation_.runs) breach = breach ? breach : Runs(it);
    return breach;
  }

 private:
  Breach NoJob() const {
    std::vector<std::string> names;
    for (const Job& job : context_.jobs) {
      if (job.name_is_known) names.push_back(job.name);
    }
    const std::string& pattern = expectation_.jobs[0].glob;
    const std::string meant = expectation_.workflow.empty() ? ClosestSpelling(pattern, names) : "";
    return {expectation_.jobs[0].location,
            absl::StrCat(
                "no job", expectation_.workflow.empty() ? "" : " of " + expectation_.workflow,
                " has a check name that matches ", Quote(pattern),
                HintOr(DidYouMean(pattern, {&meant, 1}), "Write a name that `muster-jobs` lists")),
            "", meant};
  }

  // Returns whether a skipped job takes the place of rows or called jobs that match.
  bool StandsForMatch(const Job& job) const {
    return job.status == plan::Status::kSkipped &&
           std::ranges::any_of(matched_, [&](const auto& it) {
             return it.first.first == job.workflow &&
                    absl::StrCat(it.first.second, "/").starts_with(job.JobIds() + "/");
           });
  }

  absl::StatusOr<std::vector<plan::Plan>> Plan(const Situation& situation,
                                               std::vector<plan::Scenario> scenarios) const {
    if (!context_.narrowed)
      RETURN_IF_ERROR(planner::CheckSettings(std::array{&context_.project}, situation.scenario));
    for (plan::Scenario& it : scenarios) plan::AddSettings(context_.settings, it);
    return planner::MakePlans(context_.project, scenarios);
  }

  std::optional<Breach> Runs(const Situation& situation) const {
    const auto plans = Plan(situation, {situation.scenario});
    if (!plans.ok()) return Breach{situation.location, std::string(plans.status().message())};
    const auto breach = [&](const Job& job, std::string_view fate) {
      return Breach{
          situation.location,
          absl::StrCat("job ", Quote(job.name), " must run on ",
                       evaluate::NameScenario(situation.scenario, context_.project.repository),
                       ", but ", fate),
          CommandFor(plans->front().scenario, job.name)};
    };
    bool any = false;
    for (const Job& job : plans->front().jobs) {
      if (!Matches(expectation_, job, /*or_may=*/false) && !StandsForMatch(job)) continue;
      any = true;
      if (job.status == plan::Status::kSkipped) return breach(job, "it is skipped");
      if (job.status == plan::Status::kDepends)
        return breach(
            job, "that depends on " + Enumerate(Mapped(job.DependsOn(), &expr::Source::name), 3));
    }
    if (any || !context_.is_whole()) return std::nullopt;
    return breach(*matched_.begin()->second, "no run has that job");
  }

  // Open plans let a job fail, but keep its outputs. So this returns settings in which a job fails
  // before it writes them, for each job whose outputs an `if` reads even then.
  std::vector<plan::Scenario> EarlyFailures() const {
    absl::flat_hash_set<const workflow::JobSpec*> deciding;
    for (const auto& [key, job] : matched_) {
      for (const plan::Level& level : job->levels) {
        const WrittenJob& it = *context_.JobOf(level);
        deciding.insert(it.job);
        for (const size_t ancestor : it.workflow->AncestorsOf(*it.job))
          deciding.insert(&it.workflow->jobs[ancestor]);
      }
    }
    OrderedMap<std::string, plan::Scenario> by_need;
    for (const WrittenJob& written : context_.written) {
      if (!deciding.contains(written.job) || !written.job->AsksHowNeedsEnded()) continue;
      for (const Read& it : written.reads) {
        // The outputs that steps read decide no job, and an empty matrix only fails the run.
        if (!it.Under({"needs", "*", "outputs", "*"}) || it.within->step ||
            !HasWord("if with", it.within->key))
          continue;
        by_need[it.path[1]].context = {{absl::StrCat("needs.", it.path[1], ".result"), "failure"}};
        by_need[it.path[1]].assumptions.push_back({"", it.path[1], it.path[3], ""});
      }
    }
    return Mapped(by_need, [](const auto& it) { return it.second; });
  }

  // Looks for a job that can run in the situation of `never` or, if that is null, in none of
  // `only`.
  std::optional<Breach> Forbid(const Situation* never) const {
    const Situation wanted =
        never != nullptr ? *never : Situation{.location = expectation_.only[0].location};
    const std::string& event = wanted.scenario.event;
    std::vector<plan::Scenario> open = planner::OpenScenarios(std::array{&context_.project});
    std::erase_if(open, [&](const plan::Scenario& it) {
      return event.empty() ? it.event == plan::kWorkflowCall : it.event != event;
    });
    std::vector<plan::Scenario> variants = EarlyFailures();
    variants.emplace(variants.begin());
    for (const plan::Scenario& variant : variants) {
      std::vector<plan::Scenario> scenarios = open;
      for (plan::Scenario& it : scenarios) {
        plan::AddSettings(variant, it);
        plan::AddSettings(wanted.scenario, it);
        it.changed_files = wanted.scenario.changed_files;
      }
      const auto plans = Plan(wanted, scenarios);
      if (!plans.ok()) return Breach{wanted.location, std::string(plans.status().message())};
      if (std::optional<Breach> breach = Search(*plans, never)) return breach;
    }
    return std::nullopt;
  }

  std::optional<Breach> Search(std::span<const plan::Plan> plans, const Situation* never) const {
    StepFinder finder(context_);
    for (const plan::Plan& plan : plans) {
      for (const Job& job : plan.jobs) {
        const bool is_skipped = job.status == plan::Status::kSkipped;
        if (is_skipped ? !AsksForCancelledRun(context_.JobOf(job.levels.back())->job->condition) ||
                             !StandsForMatch(job)
                       : !Matches(expectation_, job, /*or_may=*/true))
          continue;
        OpenRun run(context_, plan, job, finder);
        const Condition event =
            never != nullptr ? run.Is(*never)
                             : !Condition::Any(Mapped(expectation_.only, [&](const Situation& it) {
                                 return run.Is(it);
                               }));
        if (run.RunsWhile(event).CanHold()) return Explain(plan, job, run, event, never);
      }
    }
    return std::nullopt;
  }

  Breach Explain(const plan::Plan& plan, const Job& job, const OpenRun& run, const Condition& event,
                 const Situation* never) const {
    Breach breach{
        (never != nullptr ? *never : expectation_.only[0]).location,
        absl::StrCat(
            "job ", Quote(job.name),
            Matches(expectation_, job, /*or_may=*/false) ? "" : ", whose name may match,")};
    const std::string_view rule =
        never != nullptr ? ", which `never` forbids" : ", which `only` does not allow";
    const Condition fork = run.is_fork().value_or(false);
    const bool needs_fork = !run.RunsWhile(event & !fork).CanHold();
    std::optional<std::vector<Condition>> atoms =
        run.RunsWhile(event & (needs_fork ? fork : !fork)).Example();
    if (!atoms) {
      absl::StrAppend(&breach.text, " may run on ", plan.scenario.event, rule,
                      ": its conditions are too large to decide");
      return breach;
    }
    const bool has_flag = run.is_fork() && plan.scenario.event != plan::kWorkflowRun;
    const std::vector<Condition> own = job.condition.Atoms();
    // --fork sets the head repository, unless the job asks for one by name. Nothing sets a fixed
    // ref.
    std::erase_if(*atoms, [&](const Condition& it) {
      const std::string name = SourceOf(it) != nullptr ? SourceOf(it)->name : "";
      const bool is_named =
          needs_fork && it.positive() && it.atom()->test.kind == logic::Test::Kind::kEqualsText;
      return (has_flag && absl::StrContains(name, ".head.repo.") && !is_named) ||
             (name == "github.ref_name" && !context_.RefOf(plan).is_true());
    });
    Example example = ExampleOf(plan.scenario, *atoms);
    example.scenario.from_fork = needs_fork && has_flag;
    const auto is_failure = [](const Condition& it) {
      return it.positive() && it.ToString() == "failure()";
    };
    if (const auto needs = job.levels.back().needs();
        !needs.empty() && std::ranges::any_of(example.rest, is_failure))
      example.scenario.context.emplace_back(absl::StrCat("needs.", needs[0], ".result"), "failure");
    std::erase_if(example.rest, [&](const Condition& it) {
      return !Contains(own, it) || (has_flag && it == fork);
    });
    absl::StrAppend(&breach.text, " can run on ",
                    evaluate::NameScenario(example.scenario, context_.project.repository),
                    needs_fork ? " from a fork" : "",
                    example.rest.empty()
                        ? ""
                        : " if " + Ellipsize(Condition::All(example.rest).ToString(), 200),
                    job.status == plan::Status::kSkipped ? " if the run is cancelled" : "", rule);
    breach.command = CommandFor(example.scenario, job.name_is_known ? job.name : job.JobIds());
    return breach;
  }

  const CheckContext& context_;
  const Expectation& expectation_;
  OrderedMap<std::pair<std::string, std::string>, const Job*> matched_;  // By workflow and job ids.
};

void CheckBrokenExpectation(const CheckContext& context, FindingList& found) {
  for (const Expectation& it : context.catalog().tool_settings.expectations) {
    const std::optional<Breach> breach = Prover(context, it).FindBreach();
    if (!breach) continue;
    const std::string jobs = JoinMapped(it.jobs, "|", [](const filter::Pattern& job) {
      return (job.negated ? "!" : "") + job.glob;
    });
    found.Error(
        breach->location, {{"job", jobs}, {"workflow", it.workflow}},
        absl::StrCat(breach->text, it.reason.empty() ? "" : absl::StrCat(" (", it.reason, ")"),
                     breach->command.empty()
                         ? ""
                         : absl::StrCat(". To see it, run `", breach->command, "`")));
    if (!breach->meant.empty())
      found.OfferWord(breach->location, it.jobs[0].glob, breach->meant, Fix::kNothing);
  }
}

}  // namespace

const Check kBrokenExpectation = {
    "broken-expectation", "A job is not known to run as an expectation of the catalog says.",
    "Run the command in the message to see why. Correct the job's `if` or the workflow's triggers, "
    "or the expectation if it is out of date.",
    CheckBrokenExpectation};

}  // namespace muster::checks
