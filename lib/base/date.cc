#include "lib/base/date.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "lib/base/csv.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster {

std::optional<absl::CivilDay> ParseDate(std::string_view text) {
  constexpr std::string_view kForm = "YYYY-MM-DD";
  absl::CivilDay day;
  if (text.size() != kForm.size() || !absl::ParseCivilTime(text, &day) ||
      absl::FormatCivilTime(day) != text) {
    return std::nullopt;
  }
  return day;
}

absl::StatusOr<absl::CivilDay> ReadTypedDate(std::string_view text) {
  static constexpr LazyRE2 kDate = {R"(\d{4}([-/. ]\w+){2}|(([a-zA-Z]+|\d\d?)[-/., ]+){2}\d{4})"};
  text = absl::StripAsciiWhitespace(text);
  if (!RE2::FullMatch(text, *kDate)) return absl::InvalidArgumentError(NotADate(text));
  return SheetDates().Read(text);
}

std::string Timestamp(int64_t unix_seconds) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(unix_seconds),
                          absl::UTCTimeZone());
}

std::string NotADate(std::string_view text) {
  return absl::StrCat(Quote(text), " is not a date of the form YYYY-MM-DD");
}

}  // namespace muster
