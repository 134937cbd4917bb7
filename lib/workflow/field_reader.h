#ifndef MUSTER_LIB_WORKFLOW_FIELD_READER_H_
#define MUSTER_LIB_WORKFLOW_FIELD_READER_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// Where in a workflow an expression stands, which decides what it may read.
enum class Place {
  kWorkflow,  // The workflow's concurrency, and an input's default.
  kJobCondition,
  kStrategy,
  kJob,
  kJobOutput,
  kWorkflowOutput,
  kElsewhere,  // Steps and the like, where only the syntax is checked.
};

// What the readers of a workflow's parts share: checks of shape, and expressions.
class FieldReader {
 public:
  FieldReader(Workflow& workflow, Diagnostics& diagnostics)
      : workflow_(workflow), diagnostics_(diagnostics) {}

  void Error(const Location& at, std::string message) {
    diagnostics_.Error(at, std::move(message));
  }
  void Warning(const Location& at, std::string message) {
    diagnostics_.Warning(at, std::move(message));
  }

  // Reports a failure, which `check` places by setting its argument.
  void Check(absl::FunctionRef<absl::Status(Location& blame)> check);

  // The entries of a mapping. An absent or null node has none, and any other is reported.
  std::span<const yaml::Node::Entry> Entries(const yaml::Node* node, std::string_view what);

  // `known` is a list of words with spaces between them.
  void CheckKeys(const yaml::Node& mapping, std::string_view known,
                 Severity severity = Severity::kError);

  // A scalar as text, or an empty string.
  std::string Text(const yaml::Node* node, std::string_view what);

  // One scalar or a list of them.
  std::vector<Word> Words(const yaml::Node* node, std::string_view what);

  Template Read(const yaml::Node& node, Place place);
  std::optional<Template> ReadIfPresent(const yaml::Node* node, Place place);

  // The entries of a mapping. One expression that gives the whole mapping has an empty name.
  std::vector<Binding> ReadBindings(const yaml::Node* node, std::string_view what, Place place);

  std::optional<Concurrency> ReadConcurrency(const yaml::Node* node, Place place);

  // An `if`, which is an expression even without ${{ }}. Nothing if it is absent or blank.
  std::optional<Template> ReadCondition(const yaml::Node* node, Place place);

  // Checks the syntax of all expressions below a node, and notes the inputs that they read.
  void Scan(const yaml::Node* node);

  std::optional<Permissions> ReadPermissions(const yaml::Node* node);

 private:
  Template ReadExpression(const yaml::Node& scalar, Place place, bool bare);
  void NoteReads(const expr::Node& node);

  Workflow& workflow_;
  Diagnostics& diagnostics_;
};

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_FIELD_READER_H_
