// Parses the five-field `cron` of a schedule as GitHub does, and tells how often it fires.

#ifndef MUSTER_LIB_CRON_CRON_H_
#define MUSTER_LIB_CRON_CRON_H_

#include <array>
#include <bitset>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"

namespace muster::cron {

class Cron {
 public:
  static absl::StatusOr<Cron> Parse(std::string_view text);

  // Returns the expression with single spaces between its fields.
  const std::string& text() const { return text_; }

  bool FiresEveryMinute() const { return values_[kMinute].all(); }

  // Whether both day fields are restricted, so that a day needs to match only one of them.
  bool JoinsDays() const { return either_day_; }

  // Returns the average over the calendar. GitHub starts no two runs within five minutes.
  double RunsPerDay() const;

 private:
  enum Field { kMinute, kHour, kDay, kMonth, kWeekday, kFields };

  bool FiresOn(absl::CivilDay day) const;

  std::string text_;
  std::array<std::bitset<60>, kFields> values_;
  bool either_day_ = false;
};

// Returns the text with single spaces between its words.
std::string Normalize(std::string_view text);

}  // namespace muster::cron

#endif  // MUSTER_LIB_CRON_CRON_H_
