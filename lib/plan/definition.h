// The parts of a plan that a job's rows share: its definition, its matrix and its concurrency.

#ifndef MUSTER_LIB_PLAN_DEFINITION_H_
#define MUSTER_LIB_PLAN_DEFINITION_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::plan {

// One step of the answer to "why does this run?", or "why not?".
struct Reason {
  std::string text;
  Location location;

  // What the author of a catalog rule gave as its reason, issue and expiry.
  std::string note;
};

struct MatrixRow {
  expr::Value values;              // An object, or null for the job that runs when no row is left.
  std::vector<expr::Value> shown;  // Those of the values that appear in the check name.
  bool appended = false;           // By an include that matched no row.
  expr::Condition exists;          // Not known if an exclude compares with an unknown.
};

// An expanded matrix, with what each include and exclude did.
struct Matrix {
  struct Exclude {
    expr::Value entry;
    bool may_match = false;
    std::string unmatched_key;  // If it cannot match: a key whose value is on no row.
  };

  struct Include {
    expr::Value entry;
    bool appended = false;
    bool replaced = false;            // Later includes replace all the values that it adds.
    const Exclude* undoes = nullptr;  // It was appended because this removed its row.
  };

  struct Excluded {
    MatrixRow row;
    const Exclude* by = nullptr;
  };

  expr::Value source;  // The matrix before expansion.
  std::vector<std::string> axes;
  std::vector<MatrixRow> rows;
  std::vector<Exclude> excludes;
  std::vector<Include> includes;
  std::vector<Excluded> excluded;  // The first thousand, if they were asked for.
  bool all_excluded = false;
};

// What a workflow file says of one job, whatever the scenario.
struct Definition {
  std::string id;
  Location location;
  std::vector<std::string> needs;  // The ids of jobs in the same file, sorted.
  Location needs_location;
  Location condition_location;
  bool has_fixed_name = true;
};

// One use of a definition in a run, with what holds for all its rows.
struct Visit {
  std::shared_ptr<const Definition> definition;
  std::string job_ids;                   // "caller/callee"
  std::shared_ptr<const Matrix> matrix;  // Null if it has none, is skipped or is not known.
  bool matrix_is_unknown = false;
  expr::Value fail_fast;     // Null if it has no matrix.
  expr::Value max_parallel;  // Null if there is no limit.
};

// A concurrency group, in which one job or run is in progress at a time.
struct Concurrency {
  expr::Value group;
  std::string written;  // The group, before its expressions are evaluated.
  expr::Value cancels = expr::Value::Boolean(false);
  std::optional<Location> queue;  // That of `queue: max`, with which several members may wait.
};

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_DEFINITION_H_
