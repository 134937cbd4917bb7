#ifndef MUSTER_LIB_IMPORTER_FEEDING_H_
#define MUSTER_LIB_IMPORTER_FEEDING_H_

#include <span>
#include <string>

#include "lib/expr/value.h"
#include "lib/importer/source.h"

namespace muster::importer {

// What to write in the workflow, so that it takes these rows from gather and no check is renamed.
std::string FeedingLines(const Source& source, std::span<const expr::Value> gathered);

}  // namespace muster::importer

#endif  // MUSTER_LIB_IMPORTER_FEEDING_H_
