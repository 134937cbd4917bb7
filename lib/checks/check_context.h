// The input of every check: the project, the plans of its scenarios, and indexes of its jobs,
// expressions and matrices. It is computed once and shared.

#ifndef MUSTER_LIB_CHECKS_CHECK_CONTEXT_H_
#define MUSTER_LIB_CHECKS_CHECK_CONTEXT_H_

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/usage.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/syntax.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/feeds.h"
#include "lib/planner/project.h"
#include "lib/required/reported_checks.h"
#include "lib/steps/facts.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// A place where an expression reads a context, with the full path, such as needs.plan.outputs.rows.
struct Read {
  // Returns whether the path starts with these names. "*" matches any name.
  bool Under(std::initializer_list<std::string_view> names) const {
    return path.size() >= names.size() &&
           std::ranges::equal(
               names, std::span(path).first(names.size()),
               [](std::string_view a, std::string_view b) { return a == "*" || a == b; });
  }

  // Returns whether the read is in the job's own `if`, not in a step's.
  bool IsInJobIf() const { return within->key == "if" && !within->step; }
  // Returns whether `||` follows the read and supplies a value for when it is empty.
  bool HasFallback() const {
    return parent != nullptr && parent->kind == expr::Node::Kind::kOr &&
           node != &parent->operands.back();
  }

  const expr::Node* node = nullptr;
  const expr::Node* parent = nullptr;
  const workflow::Expression* within = nullptr;
  std::vector<std::string> path;  // In lower case.
};

// A step of a job, or of a local composite action that the job uses.
struct JobStep {
  const workflow::Step* step = nullptr;
  const steps::StepFacts* facts = nullptr;
  bool is_remote = false;  // It is in a workflow of another repository.
  size_t position = 0;     // Of the job's own step that it is, or is part of.
  // The steps that lead to it, the outermost first, each with the action that it uses.
  std::vector<std::pair<const workflow::Step*, const workflow::LocalAction*>> within;
};

// A job as it is written in its workflow, before its matrix is expanded.
struct WrittenJob {
  // Returns the subject {"job": the job's id, key: value}.
  Subject About(const char* key, std::string value) const {
    return {{"job", job->name}, {key, std::move(value)}};
  }

  const workflow::Workflow* workflow = nullptr;
  const workflow::JobSpec* job = nullptr;
  std::vector<Read> reads;
  std::vector<JobStep> steps;  // A composite action is replaced by its steps.
};

// The jobs of some workflows, with what their expressions read and their steps do.
class WrittenJobs {
 public:
  WrittenJobs() = default;
  WrittenJobs(std::span<const workflow::Workflow* const> workflows,
              const planner::Project& project);

  auto begin() const { return jobs_.begin(); }
  auto end() const { return jobs_.end(); }

  // These return null for a row of the catalog, and for a job of another workflow.
  const WrittenJob* Of(const plan::Visit* visit) const {
    return visit == nullptr ? nullptr : Of(*visit->definition);
  }
  const WrittenJob* Of(const plan::Definition& definition) const;

 private:
  std::vector<WrittenJob> jobs_;
  std::vector<std::unique_ptr<steps::Workspace>> workspaces_;  // They own the facts and actions.
  absl::flat_hash_map<const plan::Definition*, size_t> positions_;
};

// An include or an exclude as the user wrote it, with each expanded matrix that it is part of.
template <typename Entry>
struct WrittenEntry {
  struct Use {
    const plan::Matrix* matrix;
    const Entry* entry;
  };

  std::vector<Use> uses;
  bool may_have_unknown_use = false;  // It may also be part of a matrix that is unknown.
};

// Indexes the expanded matrices of some plans. The plans must outlive it.
class MatrixIndex {
 public:
  MatrixIndex() = default;
  explicit MatrixIndex(std::span<const plan::Plan> plans);

  // Returns one visit for each distinct expanded matrix.
  const std::vector<const plan::Visit*>& visits() const { return visits_; }
  const std::vector<WrittenEntry<plan::Matrix::Exclude>>& excludes() const { return excludes_; }
  const std::vector<WrittenEntry<plan::Matrix::Include>>& includes() const { return includes_; }

 private:
  std::vector<const plan::Visit*> visits_;
  std::vector<WrittenEntry<plan::Matrix::Exclude>> excludes_;
  std::vector<WrittenEntry<plan::Matrix::Include>> includes_;
};

// What the user asks to have validated.
struct Request {
  const catalog::Catalog& catalog() const { return *project.catalog; }

  const planner::Project& project;
  Diagnostics catalog_problems;
  std::vector<catalog::RequiredCheck> required_checks;
  plan::Scenario settings;  // Context values and assumptions for every scenario.
  absl::CivilDay today;
  bool narrowed = false;  // The user asked for only some of the workflows.
};

// The request, and everything that is computed from it for the checks.
struct CheckContext : Request {
  static absl::StatusOr<std::unique_ptr<CheckContext>> Of(Request request);

  // Returns whether every workflow of the repository could be evaluated. Blank files do not count.
  bool is_whole() const {
    return !narrowed && std::ranges::none_of(project.library.roots(), [](const auto* it) {
      return it->is_refused() && !it->is_blank();
    });
  }
  bool IsRequired(const plan::Job& job) const {
    return FindByName(required_checks, job.name) != nullptr;
  }

  bool IsRemote(const Location& location) const { return remote_files.contains(location.path()); }

  // Returns a level's job, even if it is in a remote workflow. It is null for a row of the catalog.
  const WrittenJob* JobOf(const plan::Level& level) const {
    const WrittenJob* own = written.Of(level.visit.get());
    return own != nullptr ? own : only_called.Of(level.visit.get());
  }

  // Returns what holds in an open plan although it leaves that open: some events always have the
  // default branch as their ref.
  expr::Condition RefOf(const plan::Plan& plan) const;

  // The plans of the ordinary scenarios, of the catalog's matrices, and then of the open scenarios.
  // Only an open scenario can show that something never happens.
  std::vector<plan::Plan> plans;
  plan::SharedJobs jobs;  // The distinct jobs of those plans.
  // The plan for adding an unrelated label to a pull request, if a workflow runs on `labeled`.
  std::optional<plan::Plan> labeled;
  MatrixIndex matrices;
  WrittenJobs written;      // Of the workflows that are validated.
  WrittenJobs only_called;  // Of the other workflows that those call.
  catalog::Usage usage;
  std::vector<planner::FeedFault> feed_faults;
  std::optional<required::ReportedChecks> reported;  // Set if any status check is required.
  absl::flat_hash_set<std::string> remote_files;
  // RunChecks fills these two before it runs unused-waiver and unused-ignore.
  absl::flat_hash_set<const catalog::Waiver*> used_waivers;
  Diagnostics ignore_problems;
};

// Returns whether two things that happen under these conditions are known to happen together.
inline bool RunTogether(const expr::Condition& a, const expr::Condition& b) {
  return a.Implies(b) || b.Implies(a);
}

// Returns whether two names can be equal. In each, `*` and ${{ }} stand for any text.
bool MayBeEqual(std::string a, std::string b);

inline steps::Workspace NewWorkspace(const planner::Project& project) {
  return {*project.files, *project.sources, /*traces=*/false};
}

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_CHECK_CONTEXT_H_
