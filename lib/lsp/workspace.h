// One repository in the editor: its unsaved files, and what validate last found in them.

#ifndef MUSTER_LIB_LSP_WORKSPACE_H_
#define MUSTER_LIB_LSP_WORKSPACE_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lib/api/validate_tool.h"
#include "lib/base/file_tree.h"
#include "lib/host/snapshot.h"

namespace muster::lsp {

class Workspace {
 public:
  explicit Workspace(std::string root) : root_(std::move(root)) {}

  // Gives a file the editor's text, or with none takes it from the disk again.
  void Set(const std::string& path, std::optional<std::string> text);
  // Notes that files on disk may have changed.
  void Reload();

  // Whether the result is out of date, or lacks some workflows.
  bool is_stale() const { return !edited_.empty() || !snapshot_; }
  bool is_partial() const { return result_ != nullptr && result_->context->narrowed; }

  // Validates again. In a large repository, `quickly` leaves out the workflows that do not use the
  // edited files.
  absl::Status Update(bool quickly);

  // Returns null until an update succeeds.
  const api::ValidateResult* result() const { return result_.get(); }

 private:
  std::vector<std::string> WorkflowsToValidate() const;

  std::string root_;
  std::optional<Snapshot> snapshot_;
  MemoryTree::Files unsaved_;
  std::vector<std::string> edited_;  // Since the last update.
  std::shared_ptr<const api::ValidateResult> result_;
  std::shared_ptr<const api::ValidateResult> whole_;  // The last result that left nothing out.
};

}  // namespace muster::lsp

#endif  // MUSTER_LIB_LSP_WORKSPACE_H_
