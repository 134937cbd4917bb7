// Writes the rules of a catalog that are about one row, and adds and removes rules.

#ifndef MUSTER_LIB_CATALOG_RULE_TEXT_H_
#define MUSTER_LIB_CATALOG_RULE_TEXT_H_

#include <span>
#include <string>
#include <string_view>

#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/plan/job.h"

namespace muster::catalog {

// Returns the fields of a selector for a row's matrix and system, and those for its values.
std::string MatrixFields(const plan::CatalogKey& key);
std::string ValueFields(const plan::CatalogKey& key);

// Returns a rule such as `excludes { ... }`, with each field on a line of its own.
std::string RuleText(std::string_view kind, std::span<const std::string> fields);

// Adds a rule at the end of a file. Removing it gives the same bytes as before.
TextEdit AppendRule(const SourceFile& file, std::string_view rule);
TextEdit RemoveRule(const Location& rule);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_RULE_TEXT_H_
