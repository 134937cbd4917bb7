#include "lib/importer/source.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/cases.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/importer/check_names.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/steps/actions.h"
#include "lib/workflow/workflow.h"

namespace muster::importer {
namespace {

absl::Status Refusal(const workflow::JobSpec& job, std::string_view why) {
  return absl::FailedPreconditionError(absl::StrCat(job.location.ToString(), ": job ",
                                                    Quote(job.name), " cannot be imported: ", why));
}

expr::Sources UnknownsOf(const plan::Plan& plan, const plan::Visit& visit) {
  expr::Sources sources;
  for (const plan::Job& row : plan.jobs) {
    if (Contains(row.levels, &visit, [](const plan::Level& it) { return it.visit.get(); }))
      expr::MergeSources(sources, row.unexpanded ? row.hidden_by : row.Unknowns());
  }
  return sources;
}

// Returns the rows that exist in the current case, in a form that can be compared.
std::vector<std::string> RowsIn(const plan::Matrix& matrix, expr::Cases& cases) {
  std::vector<std::string> rows;
  for (const plan::MatrixRow& row : matrix.rows) {
    if (cases.Holds(row.exists)) rows.push_back(expr::Canonical(row.values));
  }
  std::ranges::sort(rows);
  return rows;
}

// Collects a job's matrix from every scenario. Ordinary scenarios come before open ones.
class Collector {
 public:
  Collector(const workflow::JobSpec& job, Source& source) : job_(job), source_(source) {}

  absl::Status Collect(const planner::Project& project) {
    ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans,
                     planner::MakePlans(project, planner::RecordedScenarios(project, {})));
    for (const plan::Plan& plan : plans) {
      for (const plan::Run& run : plan.runs) {
        for (const auto& visit : run.visits) {
          if (visit->definition == job_.definition) RETURN_IF_ERROR(Take(plan, run, *visit));
        }
      }
    }
    if (matrices_.empty())
      return Refusal(
          job_, source_.unreliable.empty()
                    ? "no event or caller in this repository starts it, so its matrix is not known"
                    : source_.unreliable.begin()->second);
    source_.matrix = matrices_.front().second;
    const auto differs = [&](const auto& it) {
      return expr::Canonical(it.second->source) != expr::Canonical(source_.matrix->source);
    };
    if (std::ranges::any_of(matrices_, differs) ||
        (source_.is_generated && source_.matrix->axes.empty()))
      MergeRows();
    return absl::OkStatus();
  }

 private:
  absl::Status Take(const plan::Plan& plan, const plan::Run& run, const plan::Visit& visit) {
    if (visit.matrix == nullptr && !visit.matrix_is_unknown)
      return Refusal(job_, "it has no matrix");
    source_.is_generated |= !run.observed.empty();
    const std::string& event = plan.scenario.event;
    if (visit.matrix != nullptr && visit.matrix->source.IsFullyKnown()) {
      if (!Contains(matrices_, event, &EventMatrix::first))
        matrices_.emplace_back(event, visit.matrix);
      if (TakeCases(event, *visit.matrix)) return absl::OkStatus();
      return Refusal(job_, absl::StrCat("its matrix differs from one run on ", event,
                                        " to another, as on ", plan.scenario.name));
    }
    if (visit.matrix != nullptr && plan.scenario.open && TakeCases(event, *visit.matrix))
      return absl::OkStatus();
    const expr::Sources unknowns = UnknownsOf(plan, visit);
    for (const auto& unknown : unknowns) {
      if (unknown->step == nullptr) continue;
      if (!unknown->step->unreliable_run)
        return Refusal(job_, absl::StrCat("its matrix comes from ", unknown->step->title,
                                          "; add --run-steps"));
      source_.unreliable.try_emplace(event, unknown->step->unreliable_run->why);
      return absl::OkStatus();
    }
    return Refusal(job_, "its matrix depends on " +
                             (unknowns.empty() ? "an unknown"
                                               : Enumerate(Mapped(unknowns, &expr::Source::name))));
  }

  // Returns whether each case has the rows of its event, or else, for some labels or inputs, those
  // of another event.
  bool TakeCases(const std::string& event, const plan::Matrix& matrix) {
    using Kind = expr::Source::Kind;
    expr::Cases cases;
    for (bool more = true; more; more = cases.Next()) {
      const std::vector<std::string> rows = RowsIn(matrix, cases);
      std::vector<std::string> events;
      for (const auto& [other, known] : matrices_) {
        if (RowsIn(*known, cases) == rows) events.push_back(other);
      }
      if (Contains(events, event)) continue;
      if (events.empty() || cases.current().known() ||
          !expr::AllAre(expr::SourcesOf(cases.current()), {Kind::kPullRequest, Kind::kInput}))
        return false;
      absl::StrAppend(&source_.other_events, "github.event_name == '", event, "' && (",
                      cases.current().ToString(), ") && '", events.front(), "' || ");
    }
    return !cases.too_many();
  }

  // Lists the rows of all events in an order that keeps the order of each.
  void MergeRows() {
    auto all = std::make_shared<plan::Matrix>();
    source_.events = Mapped(matrices_, &EventMatrix::first);
    std::ranges::stable_sort(matrices_, std::greater(),
                             [](const auto& it) { return it.second->rows.size(); });
    for (const auto& [event, matrix] : matrices_) {
      ptrdiff_t next = 0;
      for (const plan::MatrixRow& row : matrix->rows) {
        const auto same =
            std::find_if(all->rows.begin() + next, all->rows.end(), [&](const auto& it) {
              return expr::Alike(it.values, row.values) && it.shown.size() == row.shown.size();
            });
        if (same != all->rows.end()) {
          next = same - all->rows.begin();
        } else {
          all->rows.insert(all->rows.begin() + next, row);
          source_.row_events.emplace(source_.row_events.begin() + next);
        }
        source_.row_events[next++].push_back(event);
      }
      all->all_excluded |= matrix->all_excluded;
    }
    source_.matrix = std::move(all);
  }

  using EventMatrix = std::pair<std::string, std::shared_ptr<const plan::Matrix>>;

  const workflow::JobSpec& job_;
  Source& source_;
  std::vector<EventMatrix> matrices_;
};

// Returns the job that does nothing but generate this job's matrix, or null.
const workflow::JobSpec* GeneratorOf(const workflow::Workflow& workflow,
                                     const workflow::JobSpec& job) {
  const std::string_view text = workflow.source->text();
  const auto does_work = [](const workflow::Step& it) {
    return steps::RoleOf(it.uses) != steps::Role::kCheckout &&
           steps::RoleOf(it.uses) != steps::Role::kSetup;
  };
  for (const size_t need : job.needs) {
    const workflow::JobSpec& other = workflow.jobs[need];
    const std::string outputs = absl::StrCat("needs.", other.name, ".outputs");
    bool gives_matrix = false;
    job.strategy->ForEachExpression(
        [&](const expr::Node& it) { gives_matrix |= absl::StrContains(it.ToString(), outputs); });
    if (gives_matrix && text.find(outputs) == text.rfind(outputs) && other.outputs.size() == 1 &&
        std::ranges::count_if(other.steps, does_work) == 1)
      return &other;
  }
  return nullptr;
}

absl::StatusOr<Source> SourceOf(const planner::Project& project, const workflow::Workflow& workflow,
                                const workflow::JobSpec& job) {
  if (!job.strategy) return Refusal(job, "it has no matrix");
  Source source{workflow.path, job.name, "gather",           job.definition->needs,
                job.name,      "",       job.constant_matrix};
  if (source.matrix == nullptr) RETURN_IF_ERROR(Collector(job, source).Collect(project));
  if (const auto& condition = job.condition; condition && condition->is_constant()) {
    source.condition = expr::Describe(condition->constant);
  } else if (condition && condition->expression->kind != expr::Node::Kind::kText) {
    source.condition = condition->expression->ToString();
  }
  if (source.matrix->all_excluded) return Refusal(job, "all of its rows are excluded");
  while (FindFolded(workflow.jobs, source.gather_job) != nullptr)
    source.gather_job += "-" + job.name;
  if (const workflow::JobSpec* generator =
          source.is_generated ? GeneratorOf(workflow, job) : nullptr) {
    source.gather_job = generator->name;
    source.replaces_generator = true;
  }
  if (job.display_name && !job.display_name->is_constant()) {
    source.base_name.reset();
  } else if (job.display_name && !expr::ToText(job.display_name->constant).empty()) {
    source.base_name = expr::ToText(job.display_name->constant);
  }
  return source;
}

}  // namespace

absl::StatusOr<Source> FindSource(const planner::Project& project, const std::string& file,
                                  std::string_view id) {
  for (const workflow::Workflow* workflow : project.library.Usable()) {
    if (!plan::NamesWorkflow(file, workflow->path)) continue;
    const workflow::JobSpec* job = FindFolded(workflow->jobs, id);
    if (job == nullptr)
      return Prefixed(workflow->path,
                      absl::NotFoundError(UnknownName("job", id, NamesOf(workflow->jobs))));
    return SourceOf(project, *workflow, *job);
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

std::string EventOf(const Source& source) {
  return absl::StrCat("${{ ", source.other_events, "github.event_name }}");
}

std::string WorkflowLines(const Source& source, std::span<const expr::Value> gathered) {
  std::vector<std::string> needs = source.needs;
  AppendUnique(needs, source.gather_job);
  const std::optional<std::string> name = NameThatKeepsChecks(source, gathered);
  const std::string guard =
      absl::StrCat("needs.", source.gather_job, ".outputs.", source.job, "_count > 0");
  std::string start = source.is_generated ? "# The rows were observed by running steps.\n" : "";
  for (const auto& [event, why] : source.unreliable)
    absl::StrAppend(&start, "# Check the rows for ", event, ", where ", Printable(why), ".\n");
  absl::StrAppend(&start,
                  source.replaces_generator ? "# Replace these keys of the generator's job in "
                                            : "# Add this job to ",
                  source.workflow, ":\n  ", source.gather_job, ":\n",
                  source.replaces_generator ? "" : "    runs-on: ubuntu-latest\n");
  const std::string event =
      source.other_events.empty()
          ? ""
          : absl::StrCat("\n        env:\n          EVENT: ", YamlString(EventOf(source)));
  // On a pull request the checkout is a merge, whose first parent is the base.
  return absl::Substitute(
      R"($0    outputs:
      $2: $${{ steps.gather.outputs.$2 }}
      $2_count: $${{ steps.gather.outputs.$2_count }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 2}
      # Install Muster here.
      - id: gather$6
        run: muster-gather --matrix $2$7 $${{ github.event_name == 'pull_request' && '--changed-since HEAD^' || '' }}
# And set these keys of its job:
  $2:
$3    needs: [$4]
    if: $5
    strategy:
      matrix: $${{ fromJSON(needs.$1.outputs.$2) }}
)",
      start, source.gather_job, source.job,
      name ? absl::StrCat("    name: ", YamlString(*name), "\n") : "", absl::StrJoin(needs, ", "),
      source.condition.empty() ? guard
                               : YamlString(absl::StrCat(guard, " && (", source.condition, ")")),
      event, event.empty() ? "" : " --event \"$EVENT\"");
}

}  // namespace muster::importer
