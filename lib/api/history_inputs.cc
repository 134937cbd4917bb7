#include "lib/api/history_inputs.h"

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/history/history.h"

namespace muster::api {

absl::StatusOr<history::History> ReadHistory(const HistoryOptions& options, Log& log,
                                             history::HistoryBuilder builder) {
  if (options.since && options.until && *options.until <= *options.since)
    return absl::InvalidArgumentError("--until is exclusive, so it must come after --since");
  for (const std::string& path : options.paths) {
    ASSIGN_OR_RETURN(const history::Listing listing, history::ListHistory(path));
    if (!listing.left_out.empty())
      log.Say("warning: --history leaves out what does not look like a history: " +
              Enumerate(listing.left_out, 3));
    for (const std::string& file : listing.files)
      RETURN_IF_ERROR(history::ReadRecords(file, builder));
  }
  return std::move(builder).Finish(options.since, options.until);
}

}  // namespace muster::api
