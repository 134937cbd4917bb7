#include "lib/importer/source.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/host/snapshot.h"
#include "lib/importer/catalog_text.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/workflow/workflow.h"

namespace muster::importer {
namespace {

using Matrix = std::shared_ptr<const plan::Matrix>;

absl::Status Refusal(const workflow::JobSpec& job, std::string_view why) {
  return absl::FailedPreconditionError(absl::StrCat(job.location.ToString(), ": job ",
                                                    Quote(job.name), " cannot be imported: ", why));
}

absl::Status NotKnown(const workflow::JobSpec& job, const plan::Plan& plan,
                      const plan::Visit& visit) {
  std::vector<std::string> names;
  for (const plan::Job& row : plan.jobs) {
    if (!Contains(row.levels, &visit, [](const plan::Level& it) { return it.visit.get(); }))
      continue;
    for (const auto& source : row.unexpanded ? row.hidden_by : row.Unknowns())
      AppendUnique(names, source->name);
  }
  return Refusal(job, absl::StrCat("its matrix depends on  ",
                                   names.empty() ? "an unknown" : Enumerate(names)));
}

// Sets `matrix` from one plan. Fails if it is unknown there, or differs from an earlier plan's.
absl::Status TakeMatrix(const workflow::JobSpec& job, const plan::Plan& plan,
                        const plan::Visit& visit, Matrix& matrix) {
  if (visit.matrix_is_unknown || (visit.matrix != nullptr && !visit.matrix->source.IsFullyKnown()))
    return NotKnown(job, plan, visit);
  if (visit.matrix == nullptr) return Refusal(job, "it has no matrix");
  if (matrix != nullptr && expr::Canonical(matrix->source) != expr::Canonical(visit.matrix->source))
    return Refusal(
        job, "its matrix differs from one event or caller to another, as on " + plan.scenario.name);
  matrix = visit.matrix;
  return absl::OkStatus();
}

absl::StatusOr<Matrix> Evaluated(const planner::Project& project, const workflow::JobSpec& job) {
  ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans,
                   planner::MakePlans(project, planner::RecordedScenarios(project, {})));
  Matrix matrix;
  for (const plan::Plan& plan : plans) {
    for (const plan::Run& run : plan.runs) {
      for (const auto& visit : run.visits) {
        if (visit->definition == job.definition)
          RETURN_IF_ERROR(TakeMatrix(job, plan, *visit, matrix));
      }
    }
  }
  if (matrix == nullptr)
    return Refusal(job,
                   "no event or caller in this repository starts it, so its matrix is not known");
  return matrix;
}

absl::StatusOr<Source> SourceOf(const planner::Project& project, const workflow::Workflow& workflow,
                                const workflow::JobSpec& job) {
  if (!job.strategy) return Refusal(job, "it has no matrix");
  Source source{workflow.path,         job.name, "gather",
                job.definition->needs, job.name, job.constant_matrix};
  if (source.matrix == nullptr) {
    ASSIGN_OR_RETURN(source.matrix, Evaluated(project, job));
  }
  if (const auto& condition = job.condition; condition && condition->is_constant()) {
    source.condition = expr::Describe(condition->constant);
  } else if (condition && condition->expression->kind != expr::Node::Kind::kText) {
    source.condition = condition->expression->ToString();
  }
  if (source.matrix->all_excluded) return Refusal(job, "all of its rows are excluded");
  while (FindFolded(workflow.jobs, source.gather_job) != nullptr)
    source.gather_job += "-" + job.name;
  if (job.display_name && !job.display_name->is_constant()) {
    source.base_name.reset();
  } else if (job.display_name && !expr::ToText(job.display_name->constant).empty()) {
    source.base_name = expr::ToText(job.display_name->constant);
  }
  return source;
}

}  // namespace

absl::StatusOr<Source> FindSource(const Snapshot& snapshot, std::string_view given) {
  const size_t colon = given.rfind(':');
  if (colon == std::string_view::npos)
    return absl::InvalidArgumentError("--import takes WORKFLOW:JOB, such as ci.yml:test, not " +
                                      Quote(given));
  const std::string file(given.substr(0, colon));
  const std::string_view id = given.substr(colon + 1);
  Diagnostics warnings;
  ASSIGN_OR_RETURN(const planner::Project project,
                   planner::LoadProject(snapshot, nullptr, {}, warnings));
  RETURN_IF_ERROR(planner::CheckWorkflowNames({&file, 1}, std::array{&project}));
  for (const workflow::Workflow* workflow : project.library.Usable()) {
    if (!plan::NamesWorkflow(file, workflow->path)) continue;
    const workflow::JobSpec* job = FindFolded(workflow->jobs, id);
    if (job == nullptr)
      return Prefixed(workflow->path,
                      absl::NotFoundError(UnknownName("job", id, NamesOf(workflow->jobs))));
    ASSIGN_OR_RETURN(Source source, SourceOf(project, *workflow, *job));
    source.file = workflow->source;
    return source;
  }
  return absl::FailedPreconditionError(file + " does not load; run muster-validate to see why");
}

namespace {

// Returns a double-quoted YAML scalar that neither a terminal nor a runner acts on.
std::string YamlString(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const char32_t c = ConsumeCodePoint(text);
    std::string character;
    AppendCodePoint(c, character);
    if (Printable(character) != character || (c == '[' && quoted.ends_with("##"))) {
      absl::StrAppendFormat(&quoted, "\\u%04x", static_cast<uint32_t>(c));
    } else {
      absl::StrAppend(&quoted, c == '"' || c == '\\' ? "\\" : "", character);
    }
  }
  return quoted + "\"";
}

}  // namespace

std::string WorkflowLines(const Source& source, std::span<const expr::Value> gathered) {
  std::vector<std::string> needs = source.needs;
  needs.push_back(source.gather_job);
  const std::optional<std::string> name = NameThatKeepsChecks(source, gathered);
  const std::string guard =
      absl::StrCat("needs.", source.gather_job, ".outputs.", source.job, "_count > 0");
  // On a pull request the checkout is a merge, whose first parent is the base.
  return absl::Substitute(
      R"(# Add this job to $0:
  $1:
    runs-on: ubuntu-latest
    outputs:
      $2: $${{ steps.gather.outputs.$2 }}
      $2_count: $${{ steps.gather.outputs.$2_count }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 2}
      # Install Muster here.
      - id: gather
        run: muster-gather --matrix $2 $${{ github.event_name == 'pull_request' && '--changed-since HEAD^' || '' }}
# And set these keys of its job:
  $2:
$3    needs: [$4]
    if: $5
    strategy:
      matrix: $${{ fromJSON(needs.$1.outputs.$2) }}
)",
      source.workflow, source.gather_job, source.job,
      name ? absl::StrCat("    name: ", YamlString(*name), "\n") : "", absl::StrJoin(needs, ", "),
      source.condition.empty() ? guard
                               : YamlString(absl::StrCat(guard, " && (", source.condition, ")")));
}

}  // namespace muster::importer
