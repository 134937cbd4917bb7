// Seeded random workflows, small edits of them, and scenarios that give every value that they read.

#ifndef MUSTER_TESTS_SUPPORT_RANDOM_WORKFLOWS_H_
#define MUSTER_TESTS_SUPPORT_RANDOM_WORKFLOWS_H_

#include <cstdint>
#include <vector>

#include "lib/base/file_tree.h"
#include "lib/plan/scenario.h"

namespace muster::testing {

// A workflow and one that it may call. With `edit` 0 they are the seed's own, and each other number
// makes one small edit, which may or may not keep the meaning.
MemoryTree::Files RandomWorkflows(uint32_t seed, uint32_t edit = 0);

// Pushes, pull requests and dispatches in which nothing that those workflows read is unknown.
std::vector<plan::Scenario> ConcreteScenarios(uint32_t seed, int count);

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_RANDOM_WORKFLOWS_H_
