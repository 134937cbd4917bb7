// Expands a matrix into its rows, applying `exclude` and `include` as GitHub does.

#ifndef MUSTER_LIB_WORKFLOW_MATRIX_H_
#define MUSTER_LIB_WORKFLOW_MATRIX_H_

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/limits.h"

namespace muster::workflow {

// Checks the types of a matrix's known parts. Errors set `blame`.
absl::Status CheckMatrixShape(const expr::Value& matrix, Location& blame);

struct MatrixOptions {
  bool keep_excluded = false;
  int max_jobs = plan::kMaxMatrixJobs;
};

// Returns null if the list of rows depends on an unknown. Errors set `blame`.
absl::StatusOr<std::shared_ptr<const plan::Matrix>> ExpandMatrix(const expr::Value& matrix,
                                                                 const MatrixOptions& options,
                                                                 Location& blame);

// Expands a matrix that is one of a few, or whose lists are, in each case that `given` allows. A
// row exists in the cases that have it. Returns null if a case is not known, fails or has other
// axes.
std::shared_ptr<const plan::Matrix> ExpandCases(const expr::Value& matrix,
                                                const expr::Condition& given);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_MATRIX_H_
