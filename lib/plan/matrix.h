#ifndef MUSTER_LIB_PLAN_MATRIX_H_
#define MUSTER_LIB_PLAN_MATRIX_H_

#include <string>
#include <vector>

#include "lib/expr/value.h"

namespace muster::plan {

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
    bool replaced = false;  // It has extras, and later includes replace them on every row.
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

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_MATRIX_H_
