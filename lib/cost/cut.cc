#include "lib/cost/cut.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/cost/attempts.h"
#include "lib/cost/cut_evidence.h"
#include "lib/cost/cut_search.h"
#include "lib/cost/job_graph.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/edit/request.h"
#include "lib/history/records.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::cost {
namespace {

using Reason = Cut::Reason;
using Jobs = std::vector<size_t>;

// Returns the effect of cutting none of the jobs, then the first, then the first two, and so on.
std::vector<Tradeoff> Curve(const Sample& sample, const Jobs& jobs) {
  CutSearch search(sample.jobs, sample.failing.size());
  std::vector<Tradeoff> curve = {{0, sample.runs, std::ssize(sample.failing), 0}};
  for (const size_t job : jobs) {
    search.Flip(job);
    curve.push_back({100.0 * static_cast<double>(search.saved()) /
                         static_cast<double>(std::max<int64_t>(sample.seconds, 1)),
                     sample.runs, std::ssize(sample.failing), search.missed()});
  }
  return curve;
}

// Returns the wait of a run without the jobs that are cut. No kept job needs one of them, so the
// others end as they did, unless `max-parallel` held them back. The replay shows that.
int64_t WaitWithout(const Attempt& run, const std::vector<bool>& is_cut, const JobGraph* graph,
                    const Ledger& ledger) {
  const history::Time start = run.Start();
  history::Time last = start;  // A gate after it takes as long as before.
  for (const Entry* it : run.entries) {
    if (it->job->seconds() > kSummarySeconds) last = std::max(last, it->job->completed);
  }
  history::Time last_kept = start;
  for (const Entry* it : run.entries) {
    if (!is_cut[it->series] && it->job->seconds() > 0 && it->job->completed <= last)
      last_kept = std::max(last_kept, it->job->completed);
  }
  const int64_t real = run.Wait();
  if (graph == nullptr) return real - (last - last_kept);
  std::vector<Timing> timings = graph->TimingsOf(run, ledger);
  const int64_t replayed = graph->Wait(timings);
  for (const Entry* it : run.entries) {
    const Series& series = ledger.series[it->series];
    const std::optional<size_t> position = graph->Find(series.job);
    if (is_cut[it->series] && series.kind == Joined::Kind::kJob && position)
      timings[*position] = {};
  }
  return real - std::max(last - last_kept,
                         IsFaithful(replayed, real) ? replayed - graph->Wait(timings) : 0);
}

// Returns whether `other` is the job in another plan, or an unknown matrix that may have it.
bool StandsFor(const plan::Job& other, const plan::Job& job) {
  return other.workflow == job.workflow && other.levels[0].job_id == job.levels[0].job_id &&
         (other.unexpanded || other.name == job.name || other.Id() == job.Id());
}

// Returns the scenarios but those of pull requests that have the job, and whether it is sure to
// run.
std::map<std::string, bool> ScenariosOf(const plan::Job& job, std::span<const plan::Plan> plans) {
  std::map<std::string, bool> scenarios;
  std::set<std::string_view> events;
  for (const plan::Plan& plan : plans) {
    // Open scenarios come last, and count only for an event that no other one shows.
    const plan::Scenario& it = plan.scenario;
    if (plan::IsPullRequest(it.event) || (it.open && events.contains(it.event))) continue;
    for (const plan::Job& other : plan.jobs) {
      if (other.status == plan::Status::kSkipped || !StandsFor(other, job)) continue;
      events.insert(it.event);
      scenarios[it.open ? it.event : it.name] |=
          other.status == plan::Status::kRuns && !other.unexpanded;
    }
  }
  return scenarios;
}

class CutFinder {
 public:
  CutFinder(const Attempts& attempts, std::span<const plan::Plan> plans, const CutRequest& request)
      : attempts_(attempts),
        ledger_(attempts.ledger),
        plans_(plans),
        request_(request),
        knows_events_(
            std::ranges::any_of(ledger_.entries, [](const Entry& it) { return it.event != 0; })),
        runs_(PullRequestRuns(attempts, !knows_events_)),
        all_(runs_, ledger_) {}

  Cuts Find() && {
    Cuts cuts{knows_events_, !ledger_.joiner.empty()};
    if (request_.percent) cuts.proposal = Cut{*request_.percent, Curve(all_, {}).back()};
    if (std::ssize(all_.failing) < kEnoughRuns) return cuts;

    const JobTies ties(runs_, ledger_, plans_);
    const CutSearch search = SearchOf(all_, ties);
    const Jobs order = search.Order();
    cuts.curve = Curve(all_, order);
    cuts.never_alone = NeverAlone(search, ties);
    if (cuts.proposal) Propose(search, *cuts.proposal);
    if (cuts.proposal && cuts.curve.back().saved_percent < *request_.percent)
      cuts.proposal->kept = Kept(order, ties);

    Sample older(std::span(runs_).first(runs_.size() / 2), ledger_);
    if (std::ssize(older.failing) < kEnoughRuns) return cuts;
    const Sample newer(std::span(runs_).subspan(runs_.size() / 2), ledger_);
    const CutSearch earlier = SearchOf(older, ties);
    cuts.backtest_curve = Curve(newer, earlier.Order());
    if (cuts.proposal) cuts.proposal->backtest = Curve(newer, earlier.Choose(GoalOf(older))).back();
    return cuts;
  }

 private:
  int64_t GoalOf(const Sample& sample) const {
    return std::llround(std::ceil(static_cast<double>(sample.seconds) * *request_.percent / 100));
  }

  // Returns why a job cannot go, whatever happens to the others.
  std::optional<Reason> ReasonToKeep(size_t job, const Sample& sample, const JobTies& ties) const {
    const Series& series = ledger_.series[job];
    if (!ties.planned[job] || sample.HasStopped(job)) return Reason::kStopped;
    for (const std::string& check : request_.required_checks) {
      if (check == series.name ||
          (series.job != nullptr && (check == series.job->name || check == series.job->other_name)))
        return Reason::kRequired;
    }
    if (sample.presence[job].runs < kEnoughRuns || sample.presence[job].is_short)
      return Reason::kMinor;
    return std::nullopt;
  }

  CutSearch SearchOf(Sample& sample, const JobTies& ties) const {
    sample.jobs.back().needs = ties.needs.back();
    for (size_t job = 0; job < ledger_.series.size(); ++job) {
      const std::optional<Reason> reason = ReasonToKeep(job, sample, ties);
      sample.jobs[job].may_go = !reason;
      // A job that the workflows still run keeps its needs, even if the latest records lack it.
      if (ledger_.joiner.empty() ? reason != Reason::kStopped : ties.planned[job])
        sample.jobs[job].needs = ties.needs[job];
    }
    return {sample.jobs, sample.failing.size()};
  }

  Jobs ByCost() const {
    Jobs jobs;
    for (size_t job = 0; job < ledger_.series.size(); ++job) {
      if (all_.jobs[job].seconds > 0) jobs.push_back(job);
    }
    std::ranges::stable_sort(jobs, std::greater(),
                             [&](size_t job) { return all_.jobs[job].seconds; });
    return jobs;
  }

  CutJob Describe(size_t job, const CutSearch& search) const {
    return {&ledger_.series[job], all_.presence[job].usage, std::ssize(all_.jobs[job].failures),
            search.SoleFailures(job)};
  }

  // A job is costly if it takes a hundredth of the time, or more than the mean job.
  std::vector<CutJob> NeverAlone(const CutSearch& search, const JobTies& ties) const {
    const Jobs jobs = ByCost();
    std::vector<CutJob> found;
    for (const size_t job : jobs) {
      if (search.SoleFailures(job) == 0 &&
          ReasonToKeep(job, all_, ties).value_or(Reason::kRequired) == Reason::kRequired &&
          all_.jobs[job].seconds * std::max<int64_t>(std::ssize(jobs), 100) >= all_.seconds)
        found.push_back(Describe(job, search));
    }
    return found;
  }

  std::map<Reason, std::vector<std::string>> Kept(const Jobs& cut, const JobTies& ties) const {
    std::map<Reason, std::vector<std::string>> kept;
    for (const size_t job : ByCost()) {
      if (!Contains(cut, job))
        kept[ReasonToKeep(job, all_, ties).value_or(Reason::kNeeded)].push_back(
            ledger_.series[job].name);
    }
    return kept;
  }

  void Propose(const CutSearch& search, Cut& cut) const {
    const Jobs chosen = search.Choose(GoalOf(all_));
    cut.effect = Curve(all_, chosen).back();
    CutSearch applied = search;
    std::vector<bool> is_cut(all_.jobs.size());
    for (const size_t job : ByCost()) {
      if (!Contains(chosen, job)) continue;
      is_cut[job] = true;
      applied.Flip(job);
      AddEdit(cut.jobs.emplace_back(Describe(job, search)));
      cut.usage.AddSums(all_.presence[job].usage);
    }
    for (size_t run = all_.failing.size(); run-- > 0;) {
      if (applied.Misses(run)) cut.missed.push_back(all_.failing[run]);
    }
    cut.waits = Waits(is_cut);
  }

  // Sets the commands that cut the job, and where it would still run.
  void AddEdit(CutJob& job) const {
    const Series& series = *job.series;
    const bool is_planned = series.kind == Joined::Kind::kJob;
    const std::string& name = is_planned ? series.job->name : series.name;
    std::set<std::string_view> events;
    for (const Entry* entry : series.entries) {
      if (entry->event != 0 && entry->job->seconds() > 0)
        events.insert(ledger_.history.texts[entry->event]);
    }
    if (events.empty()) events = {plan::kPullRequest};
    if (is_planned) job.elsewhere = ScenariosOf(*series.job, plans_);
    const bool has_namesake = std::ranges::any_of(plans_, [&](const plan::Plan& plan) {
      return std::ranges::any_of(plan.jobs, [&](const plan::Job& it) {
        return it.name == name && it.workflow != series.workflow;
      });
    });
    for (const std::string_view event : events) {
      if (plan::IsPullRequest(event)) {
        job.commands.push_back(edit::CommandFor(
            {name, std::vector(has_namesake ? 1 : 0, series.workflow), std::string(event)}));
      } else if (!is_planned) {
        (job.elsewhere ? *job.elsewhere : job.elsewhere.emplace())[std::string(event)] = true;
      }
    }
  }

  std::vector<WaitChange> Waits(const std::vector<bool>& is_cut) const {
    Groups<std::pair<std::string, std::string>, const Attempt*> groups;
    for (const Attempt* run : attempts_.Passed()) {
      const std::string& event = ledger_.history.texts[run->entries[0]->event];
      if (!knows_events_ || plan::IsPullRequest(event))
        groups[{attempts_.SeriesOf(*run).workflow, event}].push_back(run);
    }
    std::vector<WaitChange> waits;
    for (const auto& [key, runs] : groups) {
      const auto loses_job = [&](const Attempt* run) {
        return std::ranges::any_of(run->entries,
                                   [&](const Entry* it) { return is_cut[it->series]; });
      };
      if (std::ranges::none_of(runs, loses_job)) continue;
      std::optional<JobGraph> graph;
      for (const plan::Plan& plan : plans_) {
        if (!graph && plan::IsPullRequest(plan.scenario.event) && plan.RunOf(key.first) != nullptr)
          graph.emplace(plan, key.first);
      }
      std::vector<int64_t> before = Mapped(runs, &Attempt::Wait);
      std::vector<int64_t> after = Mapped(runs, [&](const Attempt* run) {
        return WaitWithout(*run, is_cut, graph ? &*graph : nullptr, ledger_);
      });
      waits.push_back({key.first, key.second, std::ssize(runs), *NearestRank(before, 50),
                       *NearestRank(after, 50)});
    }
    return waits;
  }

  const Attempts& attempts_;
  const Ledger& ledger_;
  std::span<const plan::Plan> plans_;
  const CutRequest& request_;
  bool knows_events_;
  std::vector<Attempt> runs_;
  Sample all_;
};

}  // namespace

Cuts FindCuts(const Attempts& attempts, std::span<const plan::Plan> plans,
              const CutRequest& request) {
  return CutFinder(attempts, plans, request).Find();
}

}  // namespace muster::cost
