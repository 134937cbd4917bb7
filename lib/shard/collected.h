// Reads the list of tests that a test runner prints.

#ifndef MUSTER_LIB_SHARD_COLLECTED_H_
#define MUSTER_LIB_SHARD_COLLECTED_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/source.h"

namespace muster::shard {

// Reads ids, files or packages, one to a line, or all that `pytest --collect-only -q` printed. A
// list of Playwright or Vitest gives its files, and what a package manager prints around a list is
// left out. Fails if the list may be incomplete, since some tests would then be on no shard.
absl::StatusOr<std::vector<std::string>> ReadCollected(const SourceFile& file);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_COLLECTED_H_
