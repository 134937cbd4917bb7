// Finds the job that `gather --import` names, and writes the workflow lines that feed it.

#ifndef MUSTER_LIB_IMPORTER_SOURCE_H_
#define MUSTER_LIB_IMPORTER_SOURCE_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/host/snapshot.h"
#include "lib/plan/definition.h"

namespace muster::importer {

// A job whose matrix is to move into a catalog.
struct Source {
  std::string workflow;  // Its path.
  std::string job;
  std::string gather_job;  // An id that the workflow does not have yet.
  std::vector<std::string> needs;
  // The start of its check names. It is absent if `name` has an expression, so no values are added.
  std::optional<std::string> base_name;
  std::shared_ptr<const plan::Matrix> matrix;
  std::string condition;                   // Its `if`, or empty.
  std::shared_ptr<const SourceFile> file;  // The values of `matrix` point into it.
};

// Finds WORKFLOW:JOB. Fails unless its rows are known, and are the same in every scenario.
absl::StatusOr<Source> FindSource(const Snapshot& snapshot, std::string_view given);

// Returns the workflow lines that make the job take its rows from gather and keep its check names.
std::string WorkflowLines(const Source& source, std::span<const expr::Value> gathered);

}  // namespace muster::importer

#endif  // MUSTER_LIB_IMPORTER_SOURCE_H_
