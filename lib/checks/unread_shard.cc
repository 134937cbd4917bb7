#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/matrix_reads.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/plan/job.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  absl::flat_hash_set<const WrittenJob*> seen;
  for (const plan::Job& job : inspection.jobs) {
    for (const plan::Level& level : job.levels) {
      if (!level.catalog_key || level.catalog_key->shards < 2) continue;
      const WrittenJob* written = inspection.written.Of(level.visit.get());
      if (written == nullptr || !seen.insert(written).second) continue;
      const auto keys = KeysRead(*written, *inspection.project.files);
      if (!keys || keys->contains(std::string(catalog::kShard))) continue;
      found.Warning(
          level.location, written->About("matrix", level.catalog_key->matrix),
          absl::StrCat("matrix ", Quote(level.catalog_key->matrix), " splits rows into ",
                       level.catalog_key->shards, " shards, but job ", Quote(level.job_id),
                       " never reads matrix.shard, so each runs the whole suite; pass "
                       "matrix.shard and matrix.shards to its tests"));
    }
  }
}

}  // namespace

const Check kUnreadShard = {"unread-shard", "A job is fed shards, and never reads which one it is.",
                            "Pass matrix.shard and matrix.shards to muster-shard or to the test "
                            "runner, or remove `shards` from the override.",
                            Run};

}  // namespace muster::checks
