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
  // Set if it runs as it does only for some changes, and the files are unknown.
  std::string affected_by;
};

// A job of one workflow file, and its matrix row. A called job has one for each call on the way.
struct Level {
  std::span<const std::string> needs() const {
    return visit == nullptr ? std::span<const std::string>() : visit->definition->needs;
  }
  // With no `product`, every key of the row tells it apart.
  void SetRow(expr::Value values, std::vector<std::string> product);

  std::string job_id;
  Location location;
  expr::Value given_name;         // What its `name` comes to, if it has one.
  expr::Value row;                // Null if there is no matrix, or it is not known.
  std::vector<std::string> axes;  // The keys of `row` that come from the matrix's product.
  std::shared_ptr<const CatalogKey> catalog_key;
  std::string row_key;                 // Equal for the same row of the same job, in any plan.
  int ordinal = 0;                     // Tells equal rows apart.
  std::shared_ptr<const Visit> visit;  // Null for a catalog's row.
  expr::Condition run_if;              // Its needs and its `if`.
  // When it is skipped only for a job further up, though its own needs succeed and its `if` holds.
  expr::Condition passed_over = false;
  std::shared_ptr<const Concurrency> concurrency;
  std::shared_ptr<const Concurrency> called_concurrency;  // At the top of the file that it calls.
};

enum class Status { kRuns, kDepends, kSkipped };

// "RUNS", "DEPENDS" or "SKIPPED".
std::string_view NameOf(Status status);

struct Job {
  // "caller/callee"
  std::string JobIds() const;

  // The workflow, and the job id and row key at each level. Unique within a plan.
  std::string Id() const;
  // The same for all shards of a job, and for the job before it was split.
  std::string UnshardedId() const;
  // Which shard it is, and of how many. Both are 1 for a job that is not split.
  int shard() const;
  int shards() const;

  // The rows of all levels as one object, the innermost winning. Null if there are none.
  expr::Value Matrix() const;

  // The axis values of all levels: by name for a catalog's rows, and else as they print.
  Coordinates AxisValues() const;
  // Those, and whatever else its rows hold.
  Coordinates RowValues() const;
  // Whether a matrix value is just its runner or its timeout.
  bool IsSetting(std::string_view value) const;
  // Whether a name that is only partly known could turn out to be `check`.
  bool CouldBeNamed(std::string_view check) const;

  // The group and the labels in one string, or else what is left of the expression.
  std::string RunnerText() const;
  std::string TimeoutText() const;

  // When GitHub stops it: at its timeout, or sooner on a hosted runner.
  std::optional<int> LimitMinutes() const;

  // The unknowns that leave open whether it runs, or which jobs it stands for.
  expr::Sources DependsOn() const;

  // Those, and the ones that any other part of it rests on.
  expr::Sources Unknowns() const;

  // Says which of a catalog's rows its innermost level is.
  void SetCatalogKey(const CatalogKey& key);

  const Location& source() const { return levels.front().location; }
  bool counts() const { return status != Status::kSkipped && !unexpanded; }

  std::string workflow;  // Its path; empty for a row of a catalog that no workflow consumes.
  std::vector<Level> levels;

  std::string name;  // The check name, with ${{ }} around what is unknown.
  bool name_is_known = true;

  // GitHub is not known to cut a long name that an expression gives, or a caller's that its matrix
  // makes long. This is the name if it does not, where that differs.
  std::string other_name;

  Status status = Status::kRuns;
  expr::Condition condition;
  expr::Sources hidden_by;  // What leaves it unexpanded or unresolved.
  bool unexpanded = false;  // It stands for all rows of a matrix that is not known.
  bool unresolved = false;  // It stands for all jobs of a workflow that is not at hand.

  std::optional<std::vector<std::string>> runner;
  std::string runner_group;
  Location runner_location;
  std::optional<int> timeout_minutes;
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

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_JOB_H_
