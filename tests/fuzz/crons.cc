#include <string>

#include "absl/status/statusor.h"
#include "lib/cron/cron.h"
#include "tests/fuzz/target.h"  // What this defines.

namespace muster::testing {

bool HoldsFor(const std::string& input) {
  const absl::StatusOr<cron::Cron> parsed = cron::Cron::Parse(input);
  if (!parsed.ok()) return !parsed.status().message().empty();
  const double runs = parsed->RunsPerDay();
  return runs >= 0 && runs <= 288 && cron::Cron::Parse(parsed->text()).ok();
}

}  // namespace muster::testing
