#include "lib/cli/records_flags.h"

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/status_macros.h"
#include "lib/cli/flags.h"
#include "lib/history/history.h"

namespace muster::cli {

void RecordsFlags::Declare(Flags& flags) {
  flags.Heading("History");
  flags.List("--history", "FILE", paths_, "A history file or an export; - is stdin");
  flags.Date("--since", since_, "The first day, in UTC");
  flags.Date("--until", until_, "The day after the last");
  flags.Switch("--public", public_, "The repository is public, so standard runners are free");
}

absl::StatusOr<history::History> RecordsFlags::Read(history::HistoryBuilder builder) const {
  if (since_ && until_ && *until_ <= *since_)
    return absl::InvalidArgumentError("--until is exclusive, so it must come after --since");
  for (const std::string& path : paths_) RETURN_IF_ERROR(history::ReadRecords(path, builder));
  return std::move(builder).Finish(since_, until_);
}

}  // namespace muster::cli
