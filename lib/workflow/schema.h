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

// What GitHub accepts in a workflow file, as data.

// What the expressions in a field may read.
struct Place {
  std::string_view contexts;                // Empty where an expression is refused.
  std::string_view subject = "this field";  // For messages.
  bool status_functions = false;
  bool hash_files = false;
};

struct Shape;

struct Key {
  std::string_view name;
  const Shape* shape = nullptr;
  const Place* place = nullptr;  // Null for that of the mapping. Where there is none, ${{ is text.
  bool required = false;
};

// The forms that a value may take. In a place, an expression may stand for any of them.
struct Shape {
  enum class Scalar { kNone, kText, kLine, kCondition, kBoolean, kNumber };

  Scalar scalar = Scalar::kNone;  // A line is text that loses the break after a block.
  std::string_view words;         // If given, the texts that are known, with spaces between them.
  const Shape* items = nullptr;   // Of a list.
  std::span<const Key> keys;      // Of a mapping with fixed keys.
  const Shape* values = nullptr;  // Of a mapping whose keys are the user's.
  const Shape* (*variant)(const yaml::Node&) = nullptr;  // Picks another shape by the keys at hand.
  std::string_view noun;                                 // For messages.
  std::string_view missing;                              // The error for any value of this shape.
  bool lenient = false;  // GitHub is not known to refuse anything in it.
};

const Shape& WorkflowShape();

// A local action's `action.yml`.
const Shape& ActionShape();

// Whether a key has a meaning at the top of a workflow, in a job or in a step.
bool IsWorkflowKey(std::string_view key);

// The expressions of a document, by their scalar and whether that is an `if`. Null for a broken
// one.
using Expressions =
    absl::flat_hash_map<std::pair<const yaml::Node*, bool>, std::shared_ptr<const expr::Node>>;

// Holds a document against its shape, and parses its expressions on the way. GitHub adds keys
// before any schema lists them, so an unknown one is only a warning unless it looks like a slip.
Expressions Conform(const yaml::Node& root, const Shape& shape, Diagnostics& diagnostics);

// The known word that `word` is a slip for, or an empty string.
std::string NearMiss(std::string_view word, std::span<const std::string> known);

// Whether a key is `${{ insert }}`, which merges its value into the mapping.
bool IsInsert(const yaml::Node::Entry& entry);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_SCHEMA_H_
