#include "lib/lsp/workspace.h"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lib/api/inputs.h"
#include "lib/api/trial_edit.h"
#include "lib/api/validate_tool.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/host/snapshot.h"
#include "lib/workflow/library.h"

namespace muster::lsp {
namespace {

// Workflows of this size in all take about 10 ms to validate.
constexpr size_t kBytesOfSmallRepository = 100'000;

}  // namespace

void Workspace::Set(const std::string& path, std::optional<std::string> text) {
  if (text) {
    unsaved_[path] = *std::move(text);
  } else {
    unsaved_.erase(path);
  }
  AppendUnique(edited_, path);
}

void Workspace::Reload() { snapshot_.reset(); }

std::vector<std::string> Workspace::WorkflowsToValidate() const {
  size_t bytes = 0;
  for (const workflow::Library::File* file : whole_->project.library.roots())
    bytes += file->source->text().size();
  if (bytes < kBytesOfSmallRepository) return {};
  return api::WorkflowsThatUse(edited_, whole_->project.library);
}

absl::Status Workspace::Update(bool quickly) {
  api::ValidateOptions options{.goal = api::ValidateOptions::Goal::kEveryFinding};
  if (whole_ != nullptr) options.project.earlier = &whole_->project;
  if (whole_ != nullptr && snapshot_ && quickly) options.project.workflows = WorkflowsToValidate();
  if (!options.project.workflows.empty()) {
    // The catalog is as it was, so git need not be asked again.
    options.project.repository = whole_->project.repository.name;
    options.project.default_branch = whole_->project.repository.default_branch;
  }
  edited_.clear();
  result_ = nullptr;
  if (!snapshot_) snapshot_ = OpenSnapshot(root_, std::nullopt).value_or(SnapshotOfFolder(root_));
  api::Log quiet;
  ASSIGN_OR_RETURN(result_, api::Validate(WithUnsaved(*snapshot_, unsaved_), options, quiet));
  if (!is_partial()) whole_ = result_;
  return absl::OkStatus();
}

}  // namespace muster::lsp
