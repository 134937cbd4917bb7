// Parses and prints dates and times.

#ifndef MUSTER_LIB_BASE_DATE_H_
#define MUSTER_LIB_BASE_DATE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"

namespace muster {

// Takes exactly YYYY-MM-DD, and only days that exist.
std::optional<absl::CivilDay> ParseDate(std::string_view text);

// Also takes other spellings with the year in full, such as 2026/3/1, 31.3.2026 and March 1, 2026.
// One that may start with the day or the month is an error.
absl::StatusOr<absl::CivilDay> ReadTypedDate(std::string_view text);

// The message for text that is no date.
std::string NotADate(std::string_view text);

// Formats a time as GitHub does: 2026-01-31T09:30:00Z.
std::string Timestamp(int64_t unix_seconds);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_DATE_H_
