// Turns the YAML nodes of one file into templates, bindings and other typed values.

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
#include "lib/base/spelling_fix.h"
#include "lib/base/wording.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// The schema has checked the nodes already, so this does not check them again. A node may be null.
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

  // Reports a word that is none of the `known` ones, with a fix if it looks like one of them.
  void Unknown(Severity severity, const Word& it, std::span<const std::string> known,
               std::string text) {
    Add(Misspelt({severity, it.location, std::move(text)}, it.name,
                 ClosestSpelling(it.name, known)));
  }

  // Runs `check` and reports its error, if any, at the location that it stores in `blame`.
  void Check(absl::FunctionRef<absl::Status(Location& blame)> check);

  // Reports an id that GitHub refuses. `kind` is "job" or "step".
  void CheckId(std::string_view kind, const Word& id);

  Template Read(const yaml::Node& node, Role role = Role::kShapesJobs);
  std::optional<Template> ReadIfPresent(const yaml::Node* node, Role role = Role::kShapesJobs);

  // Reads an `if`, which is an expression even without ${{ }}. Returns nullopt if it is blank.
  std::optional<Template> ReadCondition(const yaml::Node* node, Role role = Role::kShapesJobs);

  // Reads the entries of a mapping. A name that comes from an expression is left empty.
  std::vector<Binding> ReadBindings(const yaml::Node* node, Role role = Role::kShapesJobs);

  std::optional<Concurrency> ReadConcurrency(const yaml::Node* node);

  // Returns all the expressions of a job.
  std::vector<Expression> ListExpressions(const yaml::Node& job) const;

  // Stores in the workflow its kShapesJobs expressions, and the inputs that any expression reads.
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

// Returns a scalar as text, or an empty string for any other node.
std::string TextOf(const yaml::Node* node);

// Reads one scalar or a list of scalars.
std::vector<Word> WordsOf(const yaml::Node* node);

std::span<const yaml::Node::Entry> EntriesOf(const yaml::Node* node);

// Returns the steps of an item of `steps`: those of its `parallel` group, or else the item itself.
std::vector<const yaml::Node*> StepsOf(const yaml::Node& item);

std::optional<Permissions> ReadPermissions(const yaml::Node* node);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_FIELD_READER_H_
