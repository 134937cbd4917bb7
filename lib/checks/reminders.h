// Finds the exclusions of workflows whose comment says `review by DATE`, and how to undo each. It
// also writes such a comment.

#ifndef MUSTER_LIB_CHECKS_REMINDERS_H_
#define MUSTER_LIB_CHECKS_REMINDERS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// Follows the lines of an exclusion where their end would not be clear.
inline constexpr std::string_view kEndOfExclusion = "# End of the exclusion.";

struct Reminder {
  enum class Kind { kMatrixExclude, kDisabledJob };

  Kind kind = Kind::kMatrixExclude;
  std::string job;   // The id of the job that it is written in.
  std::string what;  // The row, or the job's name.
  std::string comment;
  absl::StatusOr<absl::CivilDay> review_by;  // An error if it reads two ways, or is no day.
  Location location;  // Of what excludes, or of the comment if that is commented out.
  TextEdits undo;     // Empty if a later exclusion has to be undone first.
};

// One exclusion may take edits in several files, which then have the same comment.
std::vector<Reminder> FindReminders(std::span<const workflow::Workflow* const> workflows);

// Returns a comment of one line, without its `#`.
std::string ReminderComment(std::string_view job_name, std::string_view reason,
                            std::string_view issue, absl::CivilDay review_by);

// Returns a user's text as it can stand in a comment.
std::string CommentText(std::string_view text);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_REMINDERS_H_
