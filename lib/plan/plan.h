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

#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/cron/cron.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"
#include "lib/plan/scenario.h"

namespace muster::plan {

// A workflow whose runs start those of another.
struct Leader {
  std::string name;
  std::string workflow;  // Empty if no file has the name, as with GitHub's own workflows.
};

// An input of a dispatch that offers a list.
struct Choice {
  std::string name;
  std::vector<std::string> options;
  Location location;
};

// An output that steps compute, and whose value was taken on the user's word.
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
  std::vector<Leader> leaders;
  std::vector<Choice> choices;
  std::vector<std::string> required_inputs;  // A dispatch that leaves one out is refused.
  std::shared_ptr<const Concurrency> concurrency;

  std::vector<std::shared_ptr<const Visit>> visits;  // Of the definitions that are not skipped.
  std::vector<AssumedSource> assumed;
  std::vector<Job> absent;  // Those of excluded rows, if explanations were asked for.
  // An error fails the run. A warning would, in a job that may well not be reached.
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

// The job graph of one scenario. Its edges are the `needs` of each job's definitions.
struct Plan {
  // Null if the workflow does not start.
  const Run* RunOf(std::string_view workflow) const;

  Scenario scenario;
  SharedJobs jobs;
  std::vector<Run> runs;  // Those that start; with explanations, the others too.
  std::vector<BrokenFile> broken;
  std::shared_ptr<const std::deque<JobStore>> stores;  // They own `jobs`.
};

// What would fail in these plans' runs. Each problem is told once, with a scenario that meets it.
Diagnostics RunProblems(std::span<const Plan> plans);

// Why some of these plans' runs would not start.
Diagnostics Refusals(std::span<const Plan> plans);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_PLAN_H_
