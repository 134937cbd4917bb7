#include <algorithm>
#include <cstdint>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "lib/base/wording.h"
#include "lib/catalog/facts.h"
#include "lib/catalog/usage.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/limits.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  found.PassOnAll(inspection.usage.refusals);
  absl::flat_hash_map<std::string_view, int> last_part;
  for (const catalog::Feed& feed : inspection.catalog().facts.feeds)
    last_part[feed.matrix] = std::max(last_part[feed.matrix], feed.part);
  for (const auto& [matrix, sizes] : inspection.usage.sizes) {
    const int64_t parts = std::max(last_part[matrix->name], 1);
    const catalog::Usage::Size& largest =
        *std::ranges::max_element(sizes, {}, &catalog::Usage::Size::jobs);
    if (largest.jobs <= parts * plan::kMaxMatrixJobs) continue;
    found.Error(matrix->location, {{"matrix", matrix->name}},
                absl::StrCat("matrix ", Quote(matrix->name), " has ", largest.jobs, " jobs on ",
                             largest.occasion, ", and GitHub allows ", plan::kMaxMatrixJobs,
                             parts > 1 ? absl::StrCat(" in each of its ", parts, " parts") : "",
                             "; add a filter, or use gather --split with a feed for each `part`"));
  }
}

}  // namespace

const Check kOversizedMatrix = {
    "oversized-matrix", "A matrix of the catalog has more jobs than GitHub allows.",
    "Add a filter or lower the shards, or use gather --split with a feed for each `part`.", Run};

}  // namespace muster::checks
