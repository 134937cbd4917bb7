// What `muster edit` is asked to do.

#ifndef MUSTER_LIB_EDIT_REQUEST_H_
#define MUSTER_LIB_EDIT_REQUEST_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/time/civil_time.h"

namespace muster::edit {

struct Request {
  // Whether the job is to go until a date, and not as a policy.
  bool is_temporary() const { return review_by.has_value(); }

  std::string job;                     // A check name, or a part of one.
  std::vector<std::string> workflows;  // If there are any, the job is in one of these.
  std::optional<std::string> event;    // The edit holds only on this event.
  std::optional<int> timeout_minutes;  // Without this, the job is to be excluded.
  std::string reason;
  std::string issue;
  std::optional<absl::CivilDay> review_by;
};

// Returns the command line that asks for it, quoted for a shell.
std::string CommandFor(const Request& request);

}  // namespace muster::edit

#endif  // MUSTER_LIB_EDIT_REQUEST_H_
