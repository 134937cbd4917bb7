// Writes the job `name` that keeps the check names of an imported matrix.

#ifndef MUSTER_LIB_IMPORTER_CHECK_NAMES_H_
#define MUSTER_LIB_IMPORTER_CHECK_NAMES_H_

#include <optional>
#include <span>
#include <string>

#include "lib/expr/value.h"
#include "lib/importer/source.h"

namespace muster::importer {

// GitHub names a gathered row by all of its values. If that would rename a check, returns a
// template for the job's `name` that gives every row the name that it had.
std::optional<std::string> NameThatKeepsChecks(const Source& source,
                                               std::span<const expr::Value> gathered);

}  // namespace muster::importer

#endif  // MUSTER_LIB_IMPORTER_CHECK_NAMES_H_
