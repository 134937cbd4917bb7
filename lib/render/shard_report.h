// Renders how `shard` splits a test suite.

#ifndef MUSTER_LIB_RENDER_SHARD_REPORT_H_
#define MUSTER_LIB_RENDER_SHARD_REPORT_H_

#include <optional>
#include <string>

#include "lib/render/document.h"
#include "lib/shard/sizing.h"
#include "lib/shard/suite.h"

namespace muster::render {

// `budget` has a target of zero if none was given.
Document SplitDocument(const shard::Suite& suite, const shard::Sizing& sizing,
                       const shard::Budget& budget);

// With an `index`, which counts from 1, only that shard is listed.
std::string SplitJson(const shard::Suite& suite, const shard::Sizing& sizing,
                      const shard::Budget& budget, std::optional<int> index);

// Returns a sentence on how far the longest shard is from the best that any split could do.
std::string DistanceToBound(const shard::Suite& suite, const shard::Split& split);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_SHARD_REPORT_H_
