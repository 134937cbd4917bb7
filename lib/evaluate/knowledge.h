// What evaluation learns beyond the workflow files: feeds, assumptions and the steps that it runs.

#ifndef MUSTER_LIB_EVALUATE_KNOWLEDGE_H_
#define MUSTER_LIB_EVALUATE_KNOWLEDGE_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/steps/machine.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// What a catalog knows about a row that it fed to a workflow.
struct FedRow {
  plan::CatalogKey key;
  expr::Value values;    // With their places in the catalog as origins.
  bool removed = false;  // Such rows are fed only to explain them.
  std::vector<plan::Reason> reasons;
};

// What the workflow files cannot say, for one run.
class Knowledge {
 public:
  virtual ~Knowledge() = default;

  // Returns the outputs to assume for a job of `workflow`. `callee_inputs` are what the job passes
  // if it calls another workflow. Errors set `blame`.
  virtual absl::StatusOr<expr::Object> AssumedOutputs(const workflow::Workflow& workflow,
                                                      const workflow::JobSpec& job,
                                                      const expr::Scope& scope,
                                                      const expr::Value& callee_inputs,
                                                      Location& blame) = 0;

  // Returns only the outputs that the scenario itself gives.
  virtual expr::Object GivenOutputs(const workflow::Workflow& workflow,
                                    const workflow::JobSpec& job) const = 0;

  // Returns null if the changed files are not known.
  virtual const Changes* ChangedFiles() const = 0;

  virtual std::optional<std::string> AssumedResult(const workflow::JobSpec& job) const = 0;

  // Returns null for a row that did not come from a catalog's matrix.
  virtual const FedRow* Identify(const expr::Value& row) const = 0;
  virtual bool HasFedRows() const = 0;

  // The key is equal for two objects that answer alike in any scope. It grows as rows are fed.
  virtual const std::string& Key() const = 0;
};

// The unknown outputs of one workflow that are worth running steps for, by their sources' names.
class WantedOutputs {
 public:
  // Outputs that stay unknown though they are wanted, with the reason.
  using Blocked = std::map<std::string, std::shared_ptr<const expr::DecidingStep>>;

  // With no machine, nothing is ever wanted.
  WantedOutputs(steps::Machine* machine, Blocked blocked)
      : machine_(machine), blocked_(std::move(blocked)) {}

  steps::Machine* machine() const { return machine_; }

  void Want(const expr::Sources& sources) {
    for (const auto& source : sources) {
      if (machine_ != nullptr && source->input_digests != nullptr &&
          source->kind == expr::Source::Kind::kNeeds && !blocked_.contains(source->name))
        grew_ |= wanted_.insert(source->name).second;
    }
  }

  bool Wants(const std::string& name) const { return wanted_.contains(name); }

  // Returns null unless the output is blocked.
  std::shared_ptr<const expr::DecidingStep> BlockerOf(const std::string& name) const {
    const auto found = blocked_.find(name);
    return found == blocked_.end() ? nullptr : found->second;
  }

  // Returns whether more outputs are wanted than at the last call.
  bool Grew() { return std::exchange(grew_, false); }

 private:
  steps::Machine* machine_;
  Blocked blocked_;
  absl::flat_hash_set<std::string> wanted_;
  bool grew_ = false;
};

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_KNOWLEDGE_H_
