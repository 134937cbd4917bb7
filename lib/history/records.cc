#include "lib/history/records.h"

#include <array>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/time/civil_time.h"

namespace muster::history {

Cause CauseIn(std::string_view annotations) {
  // A job that ran out of time can be cancelled again while it winds down, so that comes first.
  constexpr std::array<std::pair<std::string_view, Cause>, 7> kPhrases = {{
      {"has exceeded the maximum execution time", Cause::kTimeout},
      {"Canceling since a higher priority waiting request", Cause::kSuperseded},
      {"The strategy configuration was canceled because", Cause::kFailFast},
      {"The job was canceled because", Cause::kFailFast},
      {"The run was canceled by", Cause::kManual},
      {"The job was not acquired by Runner", Cause::kRunnerLost},
      {"The runner has received a shutdown signal", Cause::kRunnerLost},
  }};
  for (const auto& [phrase, cause] : kPhrases) {
    if (absl::StrContains(annotations, phrase)) return cause;
  }
  return Cause::kUnknown;
}

Time StartOf(absl::CivilDay day) { return (day - absl::CivilDay(1970)) * kDay; }

absl::CivilDay DayOf(Time time) { return absl::CivilDay(absl::CivilSecond(1970) + time); }

}  // namespace muster::history
