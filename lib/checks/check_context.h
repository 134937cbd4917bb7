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
#include "lib/steps/change_filter.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// A path such as needs.plan.outputs.rows, in full, where an expression reads it.
struct Read {
  // Whether the path starts with these names. "*" stands for any.
  bool Under(std::initializer_list<std::string_view> names) const {
    return path.size() >= names.size() &&
           std::ranges::equal(
               names, std::span(path).first(names.size()),
               [](std::string_view a, std::string_view b) { return a == "*" || a == b; });
  }

  // Whether it is in the `if` of the job itself.
  bool IsInJobIf() const { return within->key == "if" && !within->step; }
  // Whether `||` follows it, with something for when it is empty.
  bool HasFallback() const {
    return parent != nullptr && parent->kind == expr::Node::Kind::kOr &&
           node != &parent->operands.back();
  }

  const expr::Node* node = nullptr;
  const expr::Node* parent = nullptr;
  const workflow::Expression* within = nullptr;
  std::vector<std::string> path;  // In lower case.
};

struct WrittenJob {
  // {"job": its id, key: value}
  Subject About(const char* key, std::string value) const {
    return {{"job", job->name}, {key, std::move(value)}};
  }

  const workflow::Workflow* workflow = nullptr;
  const workflow::JobSpec* job = nullptr;
  std::vector<Read> reads;
};

// The jobs of the repository's own workflows, with what their expressions read.
class WrittenJobs {
 public:
  WrittenJobs() = default;
  explicit WrittenJobs(std::span<const workflow::Workflow* const> workflows);

  auto begin() const { return jobs_.begin(); }
  auto end() const { return jobs_.end(); }

  // Null for a catalog's row, and for a job of a file that is not among them.
  const WrittenJob* Of(const plan::Visit* visit) const {
    return visit == nullptr ? nullptr : Of(*visit->definition);
  }
  const WrittenJob* Of(const plan::Definition& definition) const;

 private:
  std::vector<WrittenJob> jobs_;
  absl::flat_hash_map<const plan::Definition*, size_t> positions_;
};

// An include or an exclude as the user wrote it, with all that became of it.
template <typename Entry>
struct WrittenEntry {
  struct Use {
    const plan::Matrix* matrix;
    const Entry* entry;
  };

  std::vector<Use> uses;
  bool in_doubt = false;  // It may also reach a matrix that is not known.
};

// The expanded matrices of some plans, into which it points.
class MatrixIndex {
 public:
  MatrixIndex() = default;
  explicit MatrixIndex(std::span<const plan::Plan> plans);

  // One visit for each expansion.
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
  bool narrowed = false;  // To some of the workflows.
};

// That, and all that checks share, worked out once.
struct CheckContext : Request {
  static absl::StatusOr<std::unique_ptr<CheckContext>> Of(Request request);

  // Whether every workflow of the repository could be evaluated. A blank file holds none.
  bool is_whole() const {
    return !narrowed && std::ranges::none_of(project.library.roots(), [](const auto* it) {
      return it->is_refused() && !it->is_blank();
    });
  }
  bool IsRequired(const plan::Job& job) const {
    return FindByName(required_checks, job.name) != nullptr;
  }

  bool IsRemote(const Location& location) const { return remote_files.contains(location.path()); }

  // Ordinary scenarios, the catalog's matrices, and then open ones, which back any claim of
  // "never".
  std::vector<plan::Plan> plans;
  plan::SharedJobs jobs;              // Of those plans, and each once however many share it.
  std::optional<plan::Plan> labeled;  // With a label that means nothing, if any workflow listens.
  MatrixIndex matrices;
  WrittenJobs written;
  catalog::Usage usage;
  std::vector<planner::FeedFault> feed_faults;
  std::optional<required::ReportedChecks> reported;  // If any check is required.
  absl::flat_hash_set<std::string> remote_files;
  absl::flat_hash_set<const catalog::Waiver*> used_waivers;  // Filled before the last checks.
  Diagnostics ignore_problems;                               // So is this.
};

// The filters of paths-filter and changed-files in the repository's own workflows.
inline std::vector<steps::ListedPatterns> FiltersOfActions(const CheckContext& context) {
  steps::Workspace workspace(*context.project.files, *context.project.sources,
                             /*traces=*/false);
  std::vector<steps::ListedPatterns> filters;
  for (const WrittenJob& written : context.written) {
    for (const workflow::Step& step : written.job->steps)
      Append(filters, steps::PatternsOf(step, workspace));
  }
  return filters;
}

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_CHECK_CONTEXT_H_
