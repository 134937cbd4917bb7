#include "lib/api/validate_tool.h"

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"
#include "lib/catalog/load.h"
#include "lib/checks/baseline.h"
#include "lib/checks/check_context.h"
#include "lib/checks/exclusions.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"

namespace muster::api {
namespace {

using Goal = ValidateOptions::Goal;

// Removes findings that are in the baseline or in files not asked about, and merges repeats.
absl::Status Filter(const ValidateOptions& options, const checks::CheckContext& context,
                    checks::Findings& findings) {
  if (options.baseline) {
    ASSIGN_OR_RETURN(const auto file, ReadSource(*options.baseline));
    RETURN_IF_ERROR(checks::ApplyBaseline(*file, findings));
    if (!context.is_whole()) findings.left_baseline = 0;
  }

  if (options.goal == Goal::kEveryFinding) return absl::OkStatus();
  std::erase_if(findings.open, [&](const checks::Finding& it) {
    return !options.files.empty() && !Contains(options.files, it.location.path());
  });
  for (const checks::Finding& it : findings.open) {
    if (it.fix != nullptr) ++(it.fix->safe ? findings.safe_fixes : findings.unsafe_fixes);
  }
  if (options.folds_repeats) checks::FoldRepeats(findings.open);
  return absl::OkStatus();
}

void ListExcludes(ValidateResult& result, Log& log) {
  Diagnostics errors = result.context->catalog_problems;
  const Diagnostics problems = result.project.library.Problems();
  for (const Diagnostic& problem : problems.all()) {
    if (problem.severity == Severity::kError) errors.Add(problem);
  }
  log.Report(errors);
  result.lacks_excludes = errors.has_errors();
  result.excludes = checks::ListExclusions(*result.context);
}

}  // namespace

absl::StatusOr<std::unique_ptr<ValidateResult>> Validate(const Snapshot& snapshot,
                                                         ValidateOptions options, Log& log) {
  const bool lists_findings =
      options.goal == Goal::kFindings || options.goal == Goal::kEveryFinding;
  if (!options.files.empty() && !lists_findings)
    return absl::InvalidArgumentError("--write-baseline and --list-excludes take no files");
  for (std::string& file : options.files) {
    ASSIGN_OR_RETURN(file, ChangedPath(snapshot, file));
    RETURN_IF_ERROR(Prefixed(file, snapshot.files->KindOf(file).status()));
  }
  Diagnostics catalog_problems;
  ASSIGN_OR_RETURN(const auto catalog, catalog::LoadCatalog(snapshot, catalog_problems));
  auto result = std::make_unique<ValidateResult>();
  result->files = options.files;
  options.project.recover = true;
  ASSIGN_OR_RETURN(result->project, Load(snapshot, catalog, options.project, log));
  const planner::Project& project = result->project;
  RETURN_IF_ERROR(planner::CheckWorkflowNames(options.project.workflows, std::array{&project}));
  if (project.library.roots().empty() && project.catalog->matrices.empty() &&
      !catalog_problems.has_errors()) {
    log.Say(absl::StrCat("there are no workflows in ", kWorkflowFolder, " of ", snapshot.name));
  }

  log.Report(project.substitutions);
  checks::Request request{project, catalog_problems};
  request.today = options.today.value_or(Today());
  request.narrowed = !options.project.workflows.empty();
  ASSIGN_OR_RETURN(request.required_checks, options.required.Checks(*project.catalog));
  RETURN_IF_ERROR(options.settings.Refine(request.settings));
  RETURN_IF_ERROR(planner::CheckSettings(std::array{&project}, request.settings));
  if (request.narrowed && options.goal == Goal::kNewBaseline)
    return absl::InvalidArgumentError("a baseline is for all workflows; leave out --workflow");
  ASSIGN_OR_RETURN(result->context, checks::CheckContext::Of(std::move(request)));
  if (options.goal == Goal::kExcludes) {
    ListExcludes(*result, log);
  } else {
    result->findings = checks::RunChecks(*result->context);
  }
  if (lists_findings) RETURN_IF_ERROR(Filter(options, *result->context, result->findings));
  return result;
}

}  // namespace muster::api
