#ifndef MUSTER_LIB_HISTORY_SCHEMA_H_
#define MUSTER_LIB_HISTORY_SCHEMA_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/database.h"

namespace muster::history {

// The version of a history file. Fails for another program's database, and for a newer version.
absl::StatusOr<int64_t> VersionOf(Database& database);

// Creates the tables in an empty database, or migrates older ones, in one transaction.
absl::Status BringUpToDate(Database& database);

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_SCHEMA_H_
