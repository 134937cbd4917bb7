// A plan: the runs and jobs of one scenario, and the `needs` between those jobs.

#ifndef MUSTER_LIB_PLAN_PLAN_H_
#define MUSTER_LIB_PLAN_PLAN_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/cron/cron.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"

namespace muster::plan {

// A workflow whose runs start those of another.
struct UpstreamWorkflow {
  std::string name;
  std::string workflow;  // Empty if no file has the name, as with GitHub's own workflows.
};

// A workflow_dispatch input of type `choice`.
struct Choice {
  std::string name;
  std::vector<std::string> options;
  Location location;
};

// An output that steps compute, but whose value comes from an assumption or a feed.
struct AssumedSource {
  std::string job_id;  // Of the run's own job that gives it.
  std::shared_ptr<const expr::Source> source;
};

// One workflow in one scenario.
struct Run {
  std::string workflow;  // Its path.
  std::string name;      // As GitHub shows it.
  expr::Condition starts;
  Reason reason;  // The filter that decided.
  // Why GitHub would not start it after all. It then has no jobs.
  std::optional<Diagnostic> refusal;

  Location trigger_location;
  std::vector<std::string> activity_types;  // Empty for any.
  std::vector<cron::Cron> crons;            // Those that the scenario stands for.
  std::vector<UpstreamWorkflow> upstreams;
  std::vector<Choice> choices;
  std::vector<std::string> required_inputs;  // A dispatch that leaves one out is refused.
  std::shared_ptr<const Concurrency> concurrency;

  std::vector<std::shared_ptr<const Visit>> visits;  // Of the definitions that are not skipped.
  std::vector<AssumedSource> assumed;
  expr::Sources observed;   // The outputs whose values come from running their steps.
  std::vector<Job> absent;  // Those of excluded rows, if explanations were asked for.
  // An error fails the run. A warning is a failure in a job that may not be reached.
  Diagnostics problems;
};

// A workflow that does not load, so that nothing can be said of its runs.
struct BrokenFile {
  std::string workflow;
  Diagnostic cause;
  size_t digest = 0;  // Of its bytes, and of those that it calls.
  // How the names of the checks that it may report start, once it is fixed.
  std::vector<std::string> check_prefixes;
};

struct Plan {
  // Returns null if the workflow does not start.
  const Run* RunOf(std::string_view workflow) const;

  Scenario scenario;
  SharedJobs jobs;
  std::vector<Run> runs;  // Those that start; with explanations, the others too.
  std::vector<BrokenFile> broken;
  std::shared_ptr<const std::deque<JobStore>> stores;  // They own `jobs`.
};

// Returns what would fail in these plans' runs. Each problem appears once, with one scenario.
Diagnostics RunProblems(std::span<const Plan> plans);

// Returns the reasons for which GitHub would refuse to start any of these plans' runs.
Diagnostics Refusals(std::span<const Plan> plans);

// The edges of a plan, from job to job. It points into the plan.
class Graph {
 public:
  explicit Graph(const Plan& plan);

  // Returns every row and every called job of what `job` needs. A called job with no `needs` of its
  // own waits for the needs of its caller.
  std::vector<const Job*> NeedsOf(const Job& job) const;

  // Returns all jobs that must end before `job` starts, directly or not.
  std::vector<const Job*> AncestorsOf(const Job& job) const;

 private:
  // The keys of the definitions that `job` needs.
  static std::vector<std::string> KeysNeededBy(const Job& job);

  // By the calls and rows that lead to a definition, and its id.
  absl::flat_hash_map<std::string, std::vector<const Job*>> jobs_;
};

// Jobs by status. A matrix that is not known is counted apart, since it may be any number of jobs.
struct Tally {
  void Add(const Job& job) {
    if (job.unexpanded) {
      ++unexpanded;
    } else if (job.status == Status::kSkipped) {
      ++skipped;
    } else {
      ++(job.status == Status::kRuns ? runs : depends);
    }
  }

  static Tally Of(const SharedJobs& jobs) {
    Tally tally;
    for (const Job& job : jobs) tally.Add(job);
    return tally;
  }

  int jobs() const { return runs + depends; }

  int runs = 0;
  int depends = 0;
  int skipped = 0;
  int unexpanded = 0;
};

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_PLAN_H_
