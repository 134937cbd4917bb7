// Describes what GitHub accepts in a workflow file, and checks a document against that.

#ifndef MUSTER_LIB_WORKFLOW_SCHEMA_H_
#define MUSTER_LIB_WORKFLOW_SCHEMA_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/base/diagnostics.h"
#include "lib/expr/syntax.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// What the expressions in a field may read.
struct Place {
  std::string_view contexts;                // Empty if expressions are not allowed.
  std::string_view subject = "this field";  // For messages.
  bool status_functions = false;
  bool hash_files = false;
};

struct Shape;

struct Key {
  std::string_view name;
  const Shape* shape = nullptr;
  const Place* place = nullptr;  // Null inherits the mapping's. With none at all, ${{ is text.
  bool required = false;
};

// The forms that a value may take. Where a Place applies, an expression may stand for any of them.
struct Shape {
  enum class Scalar { kNone, kText, kLine, kCondition, kBoolean, kNumber };

  Scalar scalar = Scalar::kNone;  // kLine is text without its trailing line break.
  std::string_view words;         // The allowed values, separated by spaces. Empty allows any.
  const Shape* items = nullptr;   // Of a list.
  std::span<const Key> keys;      // Of a mapping with fixed keys.
  const Shape* values = nullptr;  // Of a mapping whose keys are the user's.
  const Shape* (*variant)(const yaml::Node&) = nullptr;  // Picks a shape by the node's keys.
  std::string_view noun;                                 // For messages.
  std::string_view missing;                              // The error for any value of this shape.
  bool lenient = false;  // Problems in it are only warnings, as GitHub may accept them.
};

const Shape& WorkflowShape();

// Returns the shape of a local action's `action.yml`.
const Shape& ActionShape();

// Whether a key has a meaning at the top of a workflow, in a job or in a step.
bool IsWorkflowKey(std::string_view key);

// Maps a scalar, and whether it is an `if`, to its expression. A broken expression is null.
using Expressions =
    absl::flat_hash_map<std::pair<const yaml::Node*, bool>, std::shared_ptr<const expr::Node>>;

// Checks a document against its shape, and parses its expressions on the way. GitHub adds keys
// before any schema lists them, so an unknown key is only a warning unless it looks misspelt.
Expressions Conform(const yaml::Node& root, const Shape& shape, Diagnostics& diagnostics);

// Returns the known word that `word` is a misspelling of, or an empty string.
std::string NearMiss(std::string_view word, std::span<const std::string> known);

// Whether a key is `${{ insert }}`, which merges its value into the mapping.
bool IsInsert(const yaml::Node::Entry& entry);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_SCHEMA_H_
