// Finds the job that `gather --import` names, and writes the workflow lines that feed it.

#ifndef MUSTER_LIB_IMPORTER_SOURCE_H_
#define MUSTER_LIB_IMPORTER_SOURCE_H_

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/planner/project.h"

namespace muster::importer {

// A job whose matrix is to move into a catalog.
struct Source {
  std::string workflow;  // Its path.
  std::string job;
  std::string gather_job;  // That of the generator if `replaces_generator`, and else a new id.
  std::vector<std::string> needs;
  // The start of its check names. It is absent if `name` has an expression, so no values are added.
  std::optional<std::string> base_name;
  std::string condition;  // Its `if`, or empty.

  // If `events` is empty, this is its matrix as written. Otherwise it has just the rows of all
  // those events, and `row_events` says which of them have each row.
  std::shared_ptr<const plan::Matrix> matrix;
  std::vector<std::string> events;
  std::vector<std::vector<std::string>> row_events;

  // The start of an expression for the cases in which one event gets the rows of another.
  std::string other_events;
  bool is_generated = false;
  bool replaces_generator = false;
  std::map<std::string, std::string> unreliable;  // Why running gives no rows, by event.
};

// Finds a job. Fails unless the event decides its rows. The result points into the project.
absl::StatusOr<Source> FindSource(const planner::Project& project, const std::string& file,
                                  std::string_view id);

// Returns the expression for the event whose rows a run gets.
std::string EventOf(const Source& source);

// Returns the workflow lines that make the job take its rows from gather and keep its check names.
std::string WorkflowLines(const Source& source, std::span<const expr::Value> gathered);

}  // namespace muster::importer

#endif  // MUSTER_LIB_IMPORTER_SOURCE_H_
