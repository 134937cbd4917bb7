#ifndef MUSTER_LIB_WORKFLOW_MATRIX_SHAPE_H_
#define MUSTER_LIB_WORKFLOW_MATRIX_SHAPE_H_

#include "absl/status/status.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::workflow {

// Checks the types of a matrix's known parts. Errors set `blame`.
absl::Status CheckMatrixShape(const expr::Value& matrix, Location& blame);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_MATRIX_SHAPE_H_
