// One job of a plan: whether it runs, under which name, and on which runner.

#ifndef MUSTER_LIB_PLAN_JOB_H_
#define MUSTER_LIB_PLAN_JOB_H_

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"

namespace muster::plan {

// Axes with the names of their values.
using Coordinates = std::vector<std::pair<std::string, std::string>>;

// What a catalog knows about one of its rows, beyond the cells that it prints.
struct CatalogKey {
  Coordinates axes;
  Coordinates implied;  // The backend, where it follows from the flow.
  int shard = 0;        // From 1; 0 for a row that is not sharded.
  int shards = 0;
  std::string matrix;
  std::string target_os;
  bool is_whole = false;  // It is written out, and `axes` are just its keys.
  // This is set if the row depends on which files changed, and those are unknown.
  std::string affected_by;
};

// A job of one workflow file, and its matrix row. A called job has one for each call on the way.
struct Level {
  std::span<const std::string> needs() const {
    return visit == nullptr ? std::span<const std::string>() : visit->definition->needs;
  }
  // Sets `row`, `axes` and `row_key`. With no `product`, all keys of the row identify it.
  void SetRow(expr::Value values, std::vector<std::string> product);

  std::string job_id;
  Location location;
  expr::Value given_name;         // The value of its `name`, if it has one.
  expr::Value row;                // Null if there is no matrix, or it is not known.
  std::vector<std::string> axes;  // The keys of `row` that come from the matrix's product.
  std::shared_ptr<const CatalogKey> catalog_key;
  std::string row_key;                 // Equal for the same row of the same job, in any plan.
  int ordinal = 0;                     // Tells equal rows apart.
  std::shared_ptr<const Visit> visit;  // Null for a catalog's row.
  expr::Condition run_if;              // Its needs and its `if`.
  // This holds if an indirect need makes it skip, though its own needs succeed and its `if` holds.
  expr::Condition skipped_by_ancestor = false;
  std::shared_ptr<const Concurrency> concurrency;
  std::shared_ptr<const Concurrency> called_concurrency;  // At the top of the file that it calls.
};

enum class Status { kRuns, kDepends, kSkipped };

// "RUNS", "DEPENDS" or "SKIPPED".
std::string_view NameOf(Status status);

struct Job {
  // Returns the job id of each level, as in "caller/callee".
  std::string JobIds() const;

  // Returns the workflow, and the job id and row key of each level. It is unique within a plan.
  std::string Id() const;
  // Returns an id that all shards of a job share with the job before it was split.
  std::string UnshardedId() const;
  // These tell which shard it is, and of how many. Both are 1 for a job that is not split.
  int shard() const;
  int shards() const;

  // Merges the rows of all levels into one object, or null if there are none. Inner levels win.
  expr::Value Matrix() const;

  // Returns the axis values of all levels: by name for a catalog's rows, and else as they print.
  Coordinates AxisValues() const;
  // Returns the axis values and all other known values of its rows.
  Coordinates RowValues() const;
  // Returns whether a matrix value is just the job's runner label or its timeout.
  bool IsSetting(std::string_view value) const;
  // Returns whether a name that is only partly known could turn out to be `check`.
  bool CouldBeNamed(std::string_view check) const;

  // Returns the group and the labels in one string, or else what is left of the expression.
  std::string RunnerText() const;
  std::string TimeoutText() const;

  // Returns what is left of a part's expression, or an empty string if the part was evaluated.
  std::string UnevaluatedText(std::string_view part) const;

  // Returns when GitHub stops the job: at its timeout, or sooner on a hosted runner.
  std::optional<int> LimitMinutes() const;

  // Returns the unknowns that decide whether it runs, or which jobs it stands for.
  expr::Sources DependsOn() const;

  // Returns DependsOn(), and the unknowns that any other part of the job depends on.
  expr::Sources Unknowns() const;

  // Records which catalog row its innermost level is.
  void SetCatalogKey(const CatalogKey& key);

  const Location& source() const { return levels.front().location; }
  bool counts() const { return status != Status::kSkipped && !unexpanded; }

  std::string workflow;  // Its path; empty for a row of a catalog that no workflow consumes.
  std::vector<Level> levels;

  std::string name;  // The check name, with ${{ }} around what is unknown.
  bool name_is_known = true;

  // It is not known whether GitHub cuts a long name that comes from an expression, or from a
  // caller's matrix. This is the uncut name, if that differs.
  std::string other_name;

  Status status = Status::kRuns;
  expr::Condition condition;
  expr::Sources hidden_by;  // What leaves it unexpanded or unresolved.
  bool unexpanded = false;  // It stands for all rows of a matrix that is not known.
  bool unresolved = false;  // It stands for all jobs of a workflow that is not available.

  std::optional<std::vector<std::string>> runner;
  std::string runner_group;
  Location runner_location;
  std::optional<int> timeout_minutes;  // GitHub's default if none is written.
  Location timeout_location;
  expr::Value continues_on_error;
  expr::Value environment;

  // What is left of each part that could not be evaluated, by the part's name.
  std::map<std::string, expr::Value> unevaluated;

  expr::Sources unevaluated_for;  // The unknowns in those parts, its name and its rows.

  std::vector<Reason> reasons;  // Only when explanations were asked for.
};

// Plans share the jobs that come out the same, so they only refer to them.
using JobStore = std::deque<Job>;
using SharedJob = std::reference_wrapper<const Job>;
using SharedJobs = std::vector<SharedJob>;

// Keys of Job::unevaluated.
inline constexpr std::string_view kRunnerPart = "runner";
inline constexpr std::string_view kTimeoutPart = "timeout";
inline constexpr std::string_view kMatrixPart = "matrix";
inline constexpr std::string_view kPathsPart = "affected by";
inline constexpr std::string_view kAfterFailurePart = "running after a failure";
inline constexpr std::string_view kAfterCancellingPart = "running in a cancelled run";

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_JOB_H_
