#ifndef MUSTER_LIB_WORKFLOW_SCHEMA_H_
#define MUSTER_LIB_WORKFLOW_SCHEMA_H_

#include <span>
#include <string_view>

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

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_SCHEMA_H_
