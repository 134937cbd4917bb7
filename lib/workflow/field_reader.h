#ifndef MUSTER_LIB_WORKFLOW_FIELD_READER_H_
#define MUSTER_LIB_WORKFLOW_FIELD_READER_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// Turns the nodes of one file into typed values. Their shapes were checked before, so it takes what
// it finds. A node may be null.
class FieldReader {
 public:
  enum class Role { kShapesJobs, kAtRunTime };

  FieldReader(Expressions expressions, Diagnostics& diagnostics);

  void Add(Diagnostic problem) { diagnostics_.Add(std::move(problem)); }
  void Error(const Location& at, std::string message) {
    diagnostics_.Error(at, std::move(message));
  }
  void Warning(const Location& at, std::string message) {
    diagnostics_.Warning(at, std::move(message));
  }

  // Reports a failure, which `check` places by setting its argument.
  void Check(absl::FunctionRef<absl::Status(Location& blame)> check);

  // Reports an id that GitHub refuses. `kind` is "job" or "step".
  void CheckId(std::string_view kind, const Word& id);

  Template Read(const yaml::Node& node, Role role = Role::kShapesJobs);
  std::optional<Template> ReadIfPresent(const yaml::Node* node, Role role = Role::kShapesJobs);

  // An `if`, which is an expression even without ${{ }}. Nothing if it is absent or blank.
  std::optional<Template> ReadCondition(const yaml::Node* node, Role role = Role::kShapesJobs);

  // The entries of a mapping. Those whose names an expression gives have an empty one.
  std::vector<Binding> ReadBindings(const yaml::Node* node, Role role = Role::kShapesJobs);

  std::optional<Concurrency> ReadConcurrency(const yaml::Node* node);

  // All those of a job.
  std::vector<Expression> ListExpressions(const yaml::Node& job) const;

  // Gives a workflow what was noted of its expressions.
  void Finish(Workflow& workflow) &&;

 private:
  std::optional<Template> ReadExpression(const yaml::Node& scalar, bool is_condition, Role role);
  void List(const yaml::Node& node, const std::string& key, std::optional<size_t> step,
            std::vector<Expression>& all) const;
  void NoteReads(const expr::Node& node);

  Expressions expressions_;
  Diagnostics& diagnostics_;
  std::vector<std::shared_ptr<const expr::Node>> shaping_;
  absl::flat_hash_set<std::string> inputs_read_;
};

// A scalar as text, or an empty string.
std::string TextOf(const yaml::Node* node);

// One scalar or a list of them.
std::vector<Word> WordsOf(const yaml::Node* node);

std::span<const yaml::Node::Entry> EntriesOf(const yaml::Node* node);

// The steps that an item of `steps` stands for: those of its `parallel` group, or else itself.
std::vector<const yaml::Node*> StepsOf(const yaml::Node& item);

std::optional<Permissions> ReadPermissions(const yaml::Node* node);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_FIELD_READER_H_
