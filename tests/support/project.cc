#include "tests/support/project.h"

#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/catalog/load.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"

namespace muster::testing {

planner::Project LoadProject(const MemoryTree::Files& files, const planner::LoadOptions& options) {
  const Snapshot snapshot = SnapshotOfFiles(files);
  Diagnostics ignored;
  return planner::LoadProject(snapshot, catalog::LoadCatalog(snapshot, ignored).value_or(nullptr),
                              options, ignored)
      .value();
}

}  // namespace muster::testing
