// The library call behind `gather`: the rows of a catalog's matrices.

#ifndef MUSTER_LIB_API_GATHER_TOOL_H_
#define MUSTER_LIB_API_GATHER_TOOL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/explain.h"
#include "lib/catalog/rows.h"
#include "lib/catalog/usage.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"

namespace muster::api {

struct GatherOptions {
  catalog::Focus focus;
  std::optional<std::string> why;     // AXIS=VALUE,...
  std::optional<std::string> import;  // WORKFLOW:JOB
  std::optional<int> split;

  // These are used only for an import.
  planner::LoadOptions project;
  StepOptions steps;
};

struct GatherResult {
  struct Import {
    std::string catalog;
    std::string advice;  // What to write in the workflow.
  };
  struct Rows {
    const catalog::Matrix* matrix = nullptr;
    catalog::MatrixScenario scenario;
    std::vector<catalog::Row> rows;
  };

  std::shared_ptr<const catalog::Catalog> catalog;

  // Only the first of these that the options ask for is set. None is set if the catalog does not
  // load or the matrix has too many rows, and the log then says why.
  std::optional<Import> import;
  std::optional<std::vector<catalog::Verdict>> verdicts;
  std::optional<Rows> rows;
  std::optional<std::vector<catalog::MatrixCount>> counts;
};

absl::StatusOr<GatherResult> Gather(const Snapshot& snapshot, const GatherOptions& options,
                                    Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_GATHER_TOOL_H_
