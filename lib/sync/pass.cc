#include "lib/sync/pass.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/status_macros.h"
#include "lib/history/database.h"
#include "lib/history/records.h"
#include "lib/sync/context.h"
#include "lib/sync/run_lister.h"

namespace muster::sync {
namespace {

using history::kDay;
using history::Time;

// A run can be re-run for 30 days, and last for 35. It keeps its place in the list meanwhile, so
// only listing it again shows that. A full pass does, and the others look back over a weekend.
constexpr Time kFullLookBack = 35 * kDay;
constexpr Time kFullPassEvery = 7 * kDay;
constexpr Time kQuickLookBack = 3 * kDay;
// A page costs the same however full it is. This many leave room on it for new runs.
constexpr int64_t kRunsAlwaysListed = 90;

// Runs from `horizon` on that have not ended. Those before `listed_from` get a window each.
absl::Status QueueUnfinished(history::Database& database, RunLister& lister, Time horizon,
                             Time listed_from) {
  // A run's status does not say which of its jobs have ended since.
  RETURN_IF_ERROR(database.Run(R"(
      UPDATE runs SET jobs_fetched = 0 WHERE ifnull(created, ?1) >= ?1 AND jobs_fetched = 1
        AND (status != 'completed' OR id IN (SELECT run_id FROM jobs WHERE status != 'completed')))",
                               {horizon}));
  return database.Query(R"(
      SELECT created FROM runs
      WHERE created >= ? AND created < ? AND status != 'completed' AND jobs_fetched < 3)",
                        {horizon, listed_from}, [&](const history::Database::Row& row) {
                          return lister.Queue(row.Number(0), row.Number(0));
                        });
}

}  // namespace

absl::Status ReachBack(Context& context, RunLister& lister, std::optional<Time> since) {
  // Muster 0.1 kept a date in the future, and then listed nothing.
  RETURN_IF_ERROR(context.database().Run(R"(
      DELETE FROM sync_state WHERE name IN ('since', 'last_pass', 'last_full_pass')
        AND (SELECT value FROM sync_state WHERE name = 'since') > ?)",
                                         {context.surroundings.Now()}));
  ASSIGN_OR_RETURN(const Time reach, context.State("since"));
  ASSIGN_OR_RETURN(const Time last_pass, context.State("last_pass"));
  context.since = std::max<Time>(since.value_or(reach), 0);
  // Muster 0.1 and 0.2 listed runs by date, so their files may have gaps anywhere.
  ASSIGN_OR_RETURN(const int64_t is_unfiltered, context.State("unfiltered"));
  if (is_unfiltered == 0) {
    if (last_pass != 0) RETURN_IF_ERROR(lister.Queue(reach, RunLister::kNoEnd));
    RETURN_IF_ERROR(context.SetState("unfiltered", int64_t{1}));
  }
  if (last_pass != 0) {
    if (context.since >= reach) return absl::OkStatus();
    RETURN_IF_ERROR(lister.Queue(context.since, reach - 1));
  }
  return context.SetState("since", context.since);
}

absl::StatusOr<Time> StartPass(const Context& context, RunLister& lister) {
  history::Database& database = context.database();
  const Time now = context.surroundings.Now();
  ASSIGN_OR_RETURN(const Time reach, context.State("since"));
  ASSIGN_OR_RETURN(const Time last_pass, context.State("last_pass"));
  ASSIGN_OR_RETURN(Time last_full, context.State("last_full_pass"));
  if (last_full == 0) last_full = last_pass;  // Muster 0.1 made no others.
  // The newest run bounds those times, in case the clock was ahead.
  ASSIGN_OR_RETURN(const Time newest, database.Number("SELECT max(created) FROM runs"));
  const Time may_change = std::max<Time>(std::min(newest, last_full) - kFullLookBack, 0);
  const Time horizon = std::max(reach, may_change);

  const bool is_full = now - last_full >= kFullPassEvery || now < last_full;
  Time first = horizon;
  if (is_full) {
    // A search may have missed runs.
    ASSIGN_OR_RETURN(const Time searched_to, context.State(RunLister::kSearchedTo));
    RETURN_IF_ERROR(lister.Queue(reach, searched_to));
  } else {
    ASSIGN_OR_RETURN(const Time page_back,
                     database.Number("SELECT created FROM runs ORDER BY 1 DESC LIMIT 1 OFFSET ?",
                                     {kRunsAlwaysListed}));
    first = std::max(reach, std::min(std::min(newest, last_pass) - kQuickLookBack, page_back));
  }
  RETURN_IF_ERROR(QueueUnfinished(database, lister, is_full ? reach : horizon, first));
  RETURN_IF_ERROR(lister.Queue(first, RunLister::kNoEnd));
  RETURN_IF_ERROR(context.SetState("last_full_pass", is_full ? now : last_full));
  RETURN_IF_ERROR(context.SetState("last_pass", now));
  return may_change;
}

}  // namespace muster::sync
