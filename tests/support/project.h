#ifndef MUSTER_TESTS_SUPPORT_PROJECT_H_
#define MUSTER_TESTS_SUPPORT_PROJECT_H_

#include "lib/base/file_tree.h"
#include "lib/planner/project.h"

namespace muster::testing {

// The workflows and the catalog among some files. Remote workflows are not available.
planner::Project LoadProject(const MemoryTree::Files& files,
                             const planner::LoadOptions& options = {});

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_PROJECT_H_
