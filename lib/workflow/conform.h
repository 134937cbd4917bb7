#ifndef MUSTER_LIB_WORKFLOW_CONFORM_H_
#define MUSTER_LIB_WORKFLOW_CONFORM_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/base/diagnostics.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/schema.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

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

#endif  // MUSTER_LIB_WORKFLOW_CONFORM_H_
