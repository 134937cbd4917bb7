#include "lib/cron/cron.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/civil_time.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"

namespace muster::cron {
namespace {

struct Range {
  std::string_view noun;
  int least;
  int most;
  std::string_view names;  // Three letters for each value, from `least` on.
};

constexpr auto kRanges = std::to_array<Range>({
    {"minute", 0, 59},
    {"hour", 0, 23},
    {"day", 1, 31},
    {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {"weekday", 0, 6, "sunmontuewedthufrisat"},
});

std::optional<int> ParseDigits(std::string_view text) {
  int number = 0;
  if (!std::ranges::all_of(text, absl::ascii_isdigit) || !absl::SimpleAtoi(text, &number))
    return std::nullopt;
  return number;
}

absl::StatusOr<int> ParseValue(std::string_view text, const Range& range) {
  for (size_t i = 0; i < range.names.size(); i += 3) {
    if (absl::EqualsIgnoreCase(text, range.names.substr(i, 3)))
      return range.least + static_cast<int>(i / 3);
  }
  const std::optional<int> value = ParseDigits(text);
  if (value && *value >= range.least && *value <= range.most) return *value;
  return absl::InvalidArgumentError(absl::StrCat("the ", range.noun, " must be from ", range.least,
                                                 " to ", range.most, ", not ", Quote(text)));
}

absl::Status AddValues(std::string_view item, const Range& range, std::bitset<60>& values) {
  const size_t slash = item.find('/');
  const bool stepped = slash != std::string_view::npos;
  const int step = stepped ? ParseDigits(item.substr(slash + 1)).value_or(0) : 1;
  if (step == 0)
    return absl::InvalidArgumentError(
        absl::StrCat("the step in ", Quote(item), " must be a positive number"));
  const std::string_view span = item.substr(0, slash);
  int first = range.least;
  int last = range.most;
  if (span != "*") {
    const size_t dash = span.find('-');
    ASSIGN_OR_RETURN(first, ParseValue(span.substr(0, dash), range));
    if (dash != std::string_view::npos) {
      ASSIGN_OR_RETURN(last, ParseValue(span.substr(dash + 1), range));
    } else if (!stepped) {
      last = first;
    }
  }
  if (first > last)
    return absl::InvalidArgumentError(absl::StrCat("the range ", Quote(span), " runs backwards"));
  for (int64_t value = first; value <= last; value += step) values.set(value);
  return absl::OkStatus();
}

}  // namespace

std::string Normalize(std::string_view text) {
  return absl::StrJoin(absl::StrSplit(text, absl::ByAsciiWhitespace(), absl::SkipEmpty()), " ");
}

absl::StatusOr<Cron> Cron::Parse(std::string_view text) {
  Cron cron;
  cron.text_ = Normalize(text);
  const std::string context = absl::StrCat("invalid cron ", Quote(text));
  const std::vector<std::string_view> fields = absl::StrSplit(cron.text_, ' ');
  if (fields.size() != kFields) {
    return absl::InvalidArgumentError(
        context + ": it needs five fields: minute, hour, day, month and weekday");
  }
  for (int field = 0; field < kFields; ++field) {
    for (const std::string_view item : absl::StrSplit(fields[field], ',')) {
      RETURN_IF_ERROR(Prefixed(context, AddValues(item, kRanges[field], cron.values_[field])));
    }
  }
  cron.either_day_ = !fields[kDay].starts_with('*') && !fields[kWeekday].starts_with('*');
  return cron;
}

bool Cron::FiresOn(absl::CivilDay day) const {
  const bool by_date = values_[kDay][day.day()];
  const bool by_weekday = values_[kWeekday][(static_cast<int>(absl::GetWeekday(day)) + 1) % 7];
  return values_[kMonth][day.month()] &&
         (either_day_ ? by_date || by_weekday : by_date && by_weekday);
}

double Cron::RunsPerDay() const {
  constexpr int kShortestInterval = 5;
  int times = 0;
  for (int minute = 0; minute < 24 * 60; ++minute) {
    if (!values_[kHour][minute / 60] || !values_[kMinute][minute % 60]) continue;
    ++times;
    minute += kShortestInterval - 1;
  }
  if (values_[kDay].count() == 31 && values_[kMonth].count() == 12) {
    return times * (either_day_ ? 1 : static_cast<double>(values_[kWeekday].count()) / 7);
  }
  // Dates and weekdays repeat after 28 years.
  const absl::CivilDay start(2001);
  const absl::CivilDay end(2029);
  int days = 0;
  for (absl::CivilDay day = start; day < end; ++day) days += FiresOn(day);
  return static_cast<double>(times) * days / static_cast<double>(end - start);
}

}  // namespace muster::cron
