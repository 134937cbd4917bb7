#include "lib/history/records.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"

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

int LimitIn(std::string_view annotations) {
  constexpr std::string_view kPhrase = "maximum execution time of ";
  const size_t found = annotations.find(kPhrase);
  if (found == std::string_view::npos) return 0;
  // "1h30m0s", and formerly "90 minutes".
  const std::string_view rest = annotations.substr(found + kPhrase.size());
  const std::string_view word = rest.substr(0, rest.find_first_of(" .\n"));
  int64_t minutes = 0;
  if (absl::Duration limit; !absl::SimpleAtoi(word, &minutes) && absl::ParseDuration(word, &limit))
    minutes = limit / absl::Minutes(1);
  return minutes > 0 && std::in_range<uint16_t>(minutes) ? static_cast<int>(minutes) : 0;
}

Time StartOf(absl::CivilDay day) { return (day - absl::CivilDay(1970)) * kDay; }

absl::CivilDay DayOf(Time time) { return absl::CivilDay(absl::CivilSecond(1970) + time); }

}  // namespace muster::history
