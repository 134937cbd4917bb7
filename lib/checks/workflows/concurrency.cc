// Checks for concurrency groups that cancel work which should finish: shared-group,
// schedule-cancels-push and push-cancels-dispatch.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// A run, a job or a called workflow that asks for a concurrency group.
struct GroupUse {
  bool cancels() const { return expr::Truth(concurrency->cancels).is_true(); }
  expr::Sources sources() const { return expr::SourcesOf(concurrency->group); }
  const Location& location() const { return concurrency->group.origin(); }

  // Returns whether this is part of `other`, which then holds its group while this runs.
  bool IsWithin(const GroupUse& other) const {
    return key.starts_with(other.key) && key != other.key;
  }

  const plan::Run* run = nullptr;
  const plan::Job* job = nullptr;  // The first job in the group, or null for a run.
  size_t level = 0;
  const plan::Concurrency* concurrency = nullptr;
  std::string group;  // Case-folded, as GitHub compares it. Equal unknowns have equal text.

  std::string key;  // Unique. It starts with the key of each use that this one is within.
};

// Returns the distinct uses in a plan, except those of skipped jobs.
std::vector<GroupUse> GroupUsesOf(const plan::Plan& plan) {
  std::vector<GroupUse> uses;
  absl::flat_hash_set<std::string> keys;
  const auto add = [&](GroupUse use) {
    if (use.concurrency == nullptr || !keys.insert(use.key).second) return;
    use.group = FoldCase(expr::Display(use.concurrency->group));
    if (expr::AnyIs(use.sources(), {expr::Source::Kind::kWorkflow})) use.group += use.run->workflow;
    // The unknown rows of two jobs print alike, but need not be equal.
    if (use.job != nullptr && use.job->unexpanded && use.concurrency->group.is_unknown())
      use.group += use.key;
    uses.push_back(std::move(use));
  };
  for (const plan::Run& run : plan.runs)
    add({.run = &run, .concurrency = run.concurrency.get(), .key = run.workflow + "\n"});
  for (const plan::Job& job : plan.jobs) {
    const auto has_group = [](const plan::Level& it) {
      return it.concurrency || it.called_concurrency;
    };
    if (job.status == plan::Status::kSkipped || std::ranges::none_of(job.levels, has_group))
      continue;
    const plan::Run* run = plan.RunOf(job.workflow);
    std::string key = job.workflow + "\n";
    for (size_t i = 0; i < job.levels.size(); ++i) {
      const plan::Level& level = job.levels[i];
      absl::StrAppend(&key, level.job_id, "(", level.row_key, ")", level.ordinal, "\n");
      add({run, &job, i, level.concurrency.get(), "", key});
      add({run, &job, i, level.called_concurrency.get(), "", key += "calls\n"});
    }
  }
  return uses;
}

using Kind = expr::Source::Kind;

expr::Condition WhenItRuns(const GroupUse& use) {
  return use.job == nullptr ? use.run->starts : use.job->condition;
}

std::string NameOf(const GroupUse& use) {
  if (use.job == nullptr) return BaseName(use.run->workflow);
  const plan::Level& level = use.job->levels[use.level];
  return absl::StrCat(
      use.concurrency == level.concurrency.get() ? "job " : "the workflow called by ",
      Quote(level.job_id));
}

class SharedGroupFinder {
 public:
  SharedGroupFinder(std::span<const plan::Plan> plans, FindingList& found) : found_(found) {
    for (const plan::Plan& plan : plans) {
      if (!plan.scenario.open || !plan::IsPullRequest(plan.scenario.event)) continue;
      for (const GroupUse& use : GroupUsesOf(plan))
        sources_of_group_[{plan.scenario.event, use.key}] = use.sources();
    }
  }

  void Inspect(const plan::Plan& plan) {
    plan_ = &plan;
    graph_.reset();
    Groups<std::string, GroupUse> groups;
    for (GroupUse& use : GroupUsesOf(plan)) groups[use.group].push_back(std::move(use));
    for (const auto& [group, uses] : groups) {
      for (const GroupUse& use : uses) {
        if (reported_.contains({use.location().file, use.location().begin})) continue;
        const std::span<const GroupUse> earlier(uses.data(), &use);
        if (!FindDeadlock(use, earlier) && !FindRivalJobs(use, earlier) &&
            !FindRivalRuns(use, earlier))
          FindRivalPulls(use);
      }
    }
  }

 private:
  // `part` is what the group lacks, if that is known.
  bool Report(const GroupUse& use, std::string_view what, std::string_view remedy,
              const std::string& part) {
    reported_.emplace(use.location().file, use.location().begin);
    found_.Warning(use.location(), {{"group", use.concurrency->written}},
                   absl::StrCat("on ", plan_->scenario.name, ", ", what, ". ", remedy));
    found_.OfferGroup(*use.concurrency, part);
    return true;
  }

  bool FindDeadlock(const GroupUse& use, std::span<const GroupUse> earlier) {
    const auto outer =
        std::ranges::find_if(earlier, [&](const GroupUse& it) { return use.IsWithin(it); });
    if (outer == earlier.end() || expr::AnyIs(use.sources(), {Kind::kJob})) return false;
    const bool looks_own = absl::StrContains(use.concurrency->written, "github.workflow");
    return Report(
        use,
        absl::StrCat(use.key.ends_with("\ncalls\n") ? "this called workflow" : NameOf(use),
                     " asks for the concurrency group that ", NameOf(*outer),
                     " holds, so GitHub cancels it as a deadlock"),
        looks_own ? "Add a word to this group, because github.workflow is the same in both"
                  : "Remove this `concurrency`",
        looks_own ? "-" + use.job->levels[use.level].job_id : "");
  }

  bool AreSideBySide(const GroupUse& a, const GroupUse& b) {
    const auto one_at_a_time = [](const plan::Level& it) {
      return expr::Display(it.visit->max_parallel) == "1";
    };
    if (a.job == nullptr || !RunTogether(WhenItRuns(a), WhenItRuns(b))) return false;
    if (a.job->JobIds() == b.job->JobIds())
      return std::ranges::none_of(a.job->levels, one_at_a_time);
    if (!graph_) graph_.emplace(*plan_);
    return !Contains(graph_->AncestorsOf(*a.job), b.job) &&
           !Contains(graph_->AncestorsOf(*b.job), a.job);
  }

  bool FindRivalJobs(const GroupUse& use, std::span<const GroupUse> earlier) {
    constexpr size_t kMostTried = 8;
    if (use.job == nullptr || use.concurrency->queue || expr::AnyIs(use.sources(), {Kind::kJob}))
      return false;
    std::vector<const GroupUse*> rivals;
    for (const GroupUse& other : earlier.last(std::min(earlier.size(), kMostTried))) {
      if (other.run == use.run && AreSideBySide(other, use)) rivals.push_back(&other);
    }
    // Without cancel-in-progress one runs and one waits, and a third takes that one's place.
    if (rivals.size() < (use.cancels() ? 1 : 2) ||
        (!use.cancels() && !AreSideBySide(*rivals[0], *rivals[1])))
      return false;
    const plan::Level& level = use.job->levels[use.level];
    // Jobs that do not cancel may be meant to take turns.
    const bool is_clear = use.cancels() && use.concurrency == level.concurrency.get();
    if (rivals[0]->job->JobIds() == use.job->JobIds())
      return Report(use,
                    absl::StrCat("the rows of job ", Quote(use.job->JobIds()),
                                 " get the same concurrency group, so they cancel each other"),
                    use.cancels() ? "Add their matrix values to the group"
                                  : "Add their matrix values to the group, or set `queue: max`",
                    is_clear ? VaryingValues(level, use.concurrency->written, "-") : "");
    return Report(
        use,
        absl::StrCat("jobs ", Quote(rivals[0]->job->JobIds()), " and ", Quote(use.job->JobIds()),
                     " get the same concurrency group, so they cancel each other"),
        "Give each job its own group", is_clear ? "-" + level.job_id : "");
  }

  bool FindRivalRuns(const GroupUse& use, std::span<const GroupUse> earlier) {
    const std::string& event = plan_->scenario.event;
    if (!HasWord("push pull_request pull_request_target merge_group schedule", event) ||
        expr::AnyIs(use.sources(),
                    {Kind::kOther, Kind::kJob, Kind::kRun, Kind::kNeeds, Kind::kStep}))
      return false;
    const auto rival = std::ranges::find_if(earlier, [&](const GroupUse& it) {
      return it.run != use.run && (it.cancels() || use.cancels()) &&
             RunTogether(WhenItRuns(it), WhenItRuns(use));
    });
    return rival != earlier.end() &&
           Report(use,
                  absl::StrCat(BaseName(rival->run->workflow), " and ", BaseName(use.run->workflow),
                               " get the same concurrency group, so one cancels the other"),
                  rival->run->name == use.run->name ? "Give the workflows different names"
                                                    : "Add ${{ github.workflow }} to the group",
                  rival->run->name == use.run->name ? "" : "-${{ github.workflow }}");
  }

  bool IsSameForAllPulls(const GroupUse& use) const {
    const std::string& event = plan_->scenario.event;
    const auto open = sources_of_group_.find({event, use.key});
    if (open == sources_of_group_.end()) return false;
    const expr::Sources& sources = open->second;
    // Only pull_request has a ref and a commit of its own.
    return expr::AllAre(sources, {Kind::kRepository, Kind::kVariable, Kind::kJob, Kind::kBase,
                                  Kind::kActivity, Kind::kWorkflow, Kind::kRef, Kind::kCommit}) &&
           (event != plan::kPullRequest ||
            !expr::AnyIs(sources, {Kind::kWorkflow, Kind::kRef, Kind::kCommit}));
  }

  void FindRivalPulls(const GroupUse& use) {
    if (plan_->scenario.activity_type == "closed" || !use.cancels() || !IsSameForAllPulls(use))
      return;
    Report(use,
           absl::StrCat(
               "different pull requests get the same concurrency group, so they cancel each other",
               expr::AnyIs(sources_of_group_.at({plan_->scenario.event, use.key}), {Kind::kRef})
                   ? " (github.ref is the default branch for all of them)"
                   : ""),
           "Add ${{ github.event.pull_request.number }} to the group",
           "-${{ github.event.pull_request.number }}");
  }

  FindingList& found_;
  const plan::Plan* plan_ = nullptr;
  std::optional<plan::Graph> graph_;
  absl::flat_hash_set<std::pair<const SourceFile*, size_t>> reported_;
  // The sources of each group's unknowns on an open pull request scenario, by event and
  // GroupUse::key.
  absl::flat_hash_map<std::pair<std::string, std::string>, expr::Sources> sources_of_group_;
};

void CheckSharedGroup(const CheckContext& context, FindingList& found) {
  SharedGroupFinder finder(context.plans, found);
  for (const plan::Plan& plan : context.plans) {
    if (!plan.scenario.open && plan.scenario.matrix.empty()) finder.Inspect(plan);
  }
}

struct Entry {
  GroupUse use;
  const plan::Plan* plan;
};

// A scheduled run has the commit of the last push.
std::vector<Entry> EntriesOf(const plan::Plan& plan) {
  std::vector<Entry> entries;
  for (GroupUse& use : GroupUsesOf(plan)) {
    const auto is_sure = [&](const plan::Level& it) { return use.run->starts.Implies(it.run_if); };
    if (expr::AllAre(use.sources(), {Kind::kRepository, Kind::kVariable, Kind::kWorkflow,
                                     Kind::kRef, Kind::kCommit}) &&
        (use.job == nullptr ||
         std::ranges::all_of(std::span(use.job->levels).first(use.level + 1), is_sure)))
      entries.push_back({std::move(use), &plan});
  }
  return entries;
}

// Returns the ids of the jobs that run in the entry's group, without the calls that lead to
// `workflow`.
std::set<std::string> WorkOf(const Entry& entry, std::string_view workflow) {
  std::set<std::string> work;
  for (const plan::Job& job : entry.plan->jobs) {
    const bool is_held =
        entry.use.job == nullptr || entry.use.job->levels[0].job_id == job.levels[0].job_id;
    if (job.workflow != entry.use.run->workflow || job.status == plan::Status::kSkipped || !is_held)
      continue;
    const auto own = std::ranges::find(job.levels, workflow,
                                       [](const plan::Level& it) { return it.location.path(); });
    work.insert(own == job.levels.end() ? job.Id()
                                        : plan::Job{.levels = {own, job.levels.end()}}.Id());
  }
  return work;
}

void Report(const Entry& nightly, const Entry& push, const std::string& default_branch,
            FindingList& found) {
  const std::string& workflow = nightly.use.run->workflow;
  const Location& at = nightly.use.location();
  const std::string& pushed = push.use.run->workflow;
  const bool loses_nothing = WorkOf(nightly, pushed) == WorkOf(push, pushed);
  found.Report(
      loses_nothing ? Severity::kNote : Severity::kWarning, at,
      {{"group", nightly.use.concurrency->written}},
      absl::StrCat("a scheduled run", at.path() == workflow ? "" : " of " + BaseName(workflow),
                   " and a push to ", default_branch,
                   pushed == workflow ? "" : " in " + BaseName(pushed),
                   " get the same concurrency group, so one cancels the other",
                   loses_nothing ? "" : ", though their jobs differ",
                   ". Add ${{ github.event_name }} to the group"));
  found.OfferGroup(*nightly.use.concurrency, "-${{ github.event_name }}");
}

// Offers `report` each use of a group on `event` that a push to the default branch shares, until it
// returns true for that group.
void ForEachRivalOfPush(const CheckContext& context, std::string_view event,
                        absl::FunctionRef<bool(const Entry& other, const Entry& push)> report) {
  Groups<std::string, Entry> pushes;
  for (const plan::Plan& plan : context.plans) {
    if (plan.scenario.open || plan.scenario.event != plan::kPush ||
        plan.scenario.ref != plan::FullRef(context.project.repository.default_branch))
      continue;
    for (const Entry& entry : EntriesOf(plan)) pushes[entry.use.group].push_back(entry);
  }
  absl::flat_hash_set<Location> reported;
  for (const plan::Plan& plan : context.plans) {
    if (plan.scenario.open || plan.scenario.event != event || pushes.empty()) continue;
    for (const Entry& other : EntriesOf(plan)) {
      for (const Entry& push : pushes[other.use.group]) {
        if (!reported.contains(other.use.location()) && report(other, push))
          reported.insert(other.use.location());
      }
    }
  }
}

void CheckScheduleCancelsPush(const CheckContext& context, FindingList& found) {
  ForEachRivalOfPush(context, plan::kSchedule, [&](const Entry& nightly, const Entry& push) {
    const bool cancels = nightly.use.cancels() || push.use.cancels();
    if (cancels) Report(nightly, push, context.project.repository.default_branch, found);
    return cancels;
  });
}

// Returns whether the job or one of its steps can run on a dispatch, but not on a push.
bool IsForDispatches(const WrittenJob& written) {
  const auto can_hold = [&](const std::optional<workflow::Template>& it, std::string_view event) {
    evaluate::JobScope job(*written.workflow, *written.job);
    job.Assume("github.event_name", expr::Value::String(event));
    if (event == plan::kPush) job.Assume("inputs", {});
    if (event == plan::kPush) job.Assume("github.event.inputs", {});
    return !HoldsWithAnyStatus(it, job.scope()).is_false();
  };
  const auto needs_dispatch = [&](const std::optional<workflow::Template>& it) {
    return it && can_hold(it, plan::kWorkflowDispatch) && !can_hold(it, plan::kPush);
  };
  return needs_dispatch(written.job->condition) ||
         std::ranges::any_of(written.job->steps, [&](const workflow::Step& it) {
           return needs_dispatch(it.condition) && !absl::StrContains(it.uses, "tmate");
         });
}

void CheckPushCancelsDispatch(const CheckContext& context, FindingList& found) {
  ForEachRivalOfPush(context, plan::kWorkflowDispatch, [&](const Entry& manual, const Entry& push) {
    const std::string& workflow = manual.use.run->workflow;
    const std::string& pushed = push.use.run->workflow;
    // A later push has another commit.
    if (!push.use.cancels() || expr::AnyIs(push.use.sources(), {Kind::kCommit})) return false;
    const auto does_more = [&](const WrittenJob& it) {
      return it.workflow->path == workflow && IsForDispatches(it) &&
             (manual.use.job == nullptr || manual.use.job->levels[0].job_id == it.job->name);
    };
    if (std::ranges::includes(WorkOf(push, pushed), WorkOf(manual, pushed)) &&
        std::ranges::none_of(context.written, does_more))
      return false;
    found.Note(manual.use.location(), {{"group", manual.use.concurrency->written}},
               absl::StrCat("a push to ", context.project.repository.default_branch,
                            " cancels a dispatched run of ", BaseName(workflow),
                            ", and does not do all of its work. Add ${{ github.event_name }} to "
                            "the group"));
    found.OfferGroup(*manual.use.concurrency, "-${{ github.event_name }}");
    return true;
  });
}

}  // namespace

const Check kSharedGroup = {"shared-group",
                            "Runs or jobs that should all finish share a concurrency group.",
                            "A group's name applies across the whole repository. Include the "
                            "workflow, the matrix values and the pull request's number in it.",
                            CheckSharedGroup};

const Check kScheduleCancelsPush = {
    "schedule-cancels-push", "A scheduled run and a push share a concurrency group that cancels.",
    "A scheduled run has the ref and the commit of the last push to the default branch. Add ${{ "
    "github.event_name }} to the group.",
    CheckScheduleCancelsPush};

const Check kPushCancelsDispatch = {
    "push-cancels-dispatch", "A push cancels a dispatched run that does other work.",
    "Add ${{ github.event_name }} to the concurrency group.", CheckPushCancelsDispatch};

}  // namespace muster::checks
