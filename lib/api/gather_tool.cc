#include "lib/api/gather_tool.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/explain.h"
#include "lib/catalog/load.h"
#include "lib/catalog/rows.h"
#include "lib/catalog/usage.h"
#include "lib/host/snapshot.h"
#include "lib/importer/catalog_text.h"
#include "lib/importer/source.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::api {
namespace {

using catalog::Catalog;
using catalog::Matrix;

Diagnostics TooManyRows(const Matrix& matrix, const catalog::MatrixScenario& scenario,
                        int64_t count) {
  const int64_t parts = (count + plan::kMaxMatrixJobs - 1) / plan::kMaxMatrixJobs;
  Diagnostics diagnostics;
  diagnostics.Error(
      matrix.location,
      absl::StrCat(
          "matrix ", Quote(matrix.name), " has ", count, " jobs on ", scenario.event,
          ", and GitHub allows ", plan::kMaxMatrixJobs, " in a matrix; add a filter",
          parts > catalog::kMaxParts
              ? ""
              : absl::StrCat(", or pass --split ", parts, " and give each of the outputs ",
                             matrix.name, "_1 to ", matrix.name, "_", parts, " a job of its own")));
  return diagnostics;
}

absl::StatusOr<std::optional<GatherResult::Rows>> RowsOf(const Catalog& catalog,
                                                         const GatherOptions& options, Log& log) {
  if (catalog.matrices.empty()) return absl::NotFoundError("the catalog defines no matrix");
  ASSIGN_OR_RETURN(
      const Matrix* matrix,
      catalog::FindMatrix(catalog, options.focus.matrix.value_or(catalog.matrices[0].name)));
  const catalog::MatrixScenario scenario{
      *options.focus.event, options.focus.target_os.value_or(catalog::DefaultSystem(*matrix)),
      options.focus.changed_files};
  RETURN_IF_ERROR(catalog::CheckSystem(*matrix, scenario.target_os));
  const int64_t room = int64_t{plan::kMaxMatrixJobs} * options.split.value_or(1);
  ASSIGN_OR_RETURN(catalog::Gathered gathered,
                   catalog::GatherRows(catalog, *matrix, scenario, room));
  if (gathered.count > room) {
    log.Report(TooManyRows(*matrix, scenario, gathered.count));
    return std::nullopt;
  }
  return GatherResult::Rows{matrix, scenario, std::move(gathered.rows)};
}

absl::StatusOr<std::vector<catalog::Verdict>> Explain(const Catalog& catalog,
                                                      const GatherOptions& options) {
  ASSIGN_OR_RETURN(const plan::Coordinates query, catalog::ParseRowQuery(catalog, *options.why));
  ASSIGN_OR_RETURN(const std::vector<const Matrix*> matrices, options.focus.Matrices(catalog));
  std::vector<catalog::Verdict> verdicts;
  for (const Matrix* matrix : matrices) {
    const auto has_axis = [&](const auto& term) { return matrix->HasAxis(term.first); };
    if (!std::ranges::all_of(query, has_axis)) continue;
    ASSIGN_OR_RETURN(const std::vector<catalog::Verdict> found,
                     catalog::ExplainRows(catalog, *matrix,
                                          options.focus.MatrixScenarios(catalog, *matrix), query));
    Append(verdicts, found);
  }
  if (verdicts.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(options.focus.matrix ? "that matrix does not have all the axes of "
                                          : "no matrix has all the axes of ",
                     Quote(*options.why)));
  }
  return verdicts;
}

absl::StatusOr<GatherResult::Import> Import(const Snapshot& snapshot, const GatherOptions& options,
                                            Log& log) {
  const std::string& given = *options.import;
  const size_t colon = given.rfind(':');
  if (colon == std::string::npos)
    return absl::InvalidArgumentError("--import takes WORKFLOW:JOB, such as ci.yml:test, not " +
                                      Quote(given));
  planner::LoadOptions only = options.project;
  only.workflows = {given.substr(0, colon)};
  ASSIGN_OR_RETURN(planner::Project project, Load(snapshot, nullptr, only, log));
  RETURN_IF_ERROR(planner::CheckWorkflowNames(only.workflows, std::array{&std::as_const(project)}));
  // Other workflows matter only as its callers, so their steps are not run otherwise.
  const auto usable = project.library.Usable();
  if (!usable.empty() && usable.front()->On(plan::kWorkflowCall) != nullptr) {
    ASSIGN_OR_RETURN(project, Load(snapshot, nullptr, options.project, log));
  }
  Machines machines(options.steps);
  machines.Equip(project, snapshot, log);
  ASSIGN_OR_RETURN(const importer::Source source,
                   importer::FindSource(project, only.workflows[0], given.substr(colon + 1)));
  ASSIGN_OR_RETURN(const importer::Imported imported, importer::WriteCatalog(source));
  return GatherResult::Import{imported.text, importer::WorkflowLines(source, imported.rows)};
}

}  // namespace

absl::StatusOr<GatherResult> Gather(const Snapshot& snapshot, const GatherOptions& options,
                                    Log& log) {
  if (options.focus.event) RETURN_IF_ERROR(plan::CheckEvent(*options.focus.event));
  GatherResult result;
  if (options.import) {
    ASSIGN_OR_RETURN(result.import, Import(snapshot, options, log));
    return result;
  }
  Diagnostics diagnostics;
  ASSIGN_OR_RETURN(result.catalog, catalog::LoadCatalog(snapshot, diagnostics));
  log.Report(diagnostics);
  if (diagnostics.has_errors()) return result;
  if (result.catalog == nullptr) {
    return absl::NotFoundError(absl::StrCat("there is no ", kCatalogPath, " in ", snapshot.name,
                                            "; name a catalog with --catalog"));
  }
  if (options.why) {
    ASSIGN_OR_RETURN(result.verdicts, Explain(*result.catalog, options));
  } else if (options.focus.event) {
    ASSIGN_OR_RETURN(result.rows, RowsOf(*result.catalog, options, log));
  } else {
    if (options.split) return absl::InvalidArgumentError("--split needs an event");
    ASSIGN_OR_RETURN(result.counts, catalog::CountJobs(*result.catalog, options.focus));
  }
  return result;
}

}  // namespace muster::api
