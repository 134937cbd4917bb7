#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_split.h"
#include "lib/base/unicode.h"
#include "lib/filter/keys.h"
#include "lib/glob/glob.h"
#include "tests/fuzz/target.h"  // What this defines.

namespace muster::testing {

// The first line is a pattern, and the rest a name.
bool HoldsFor(const std::string& input) {
  const std::pair<std::string, std::string> halves =
      absl::StrSplit(input, absl::MaxSplits('\n', 1));
  const filter::Pattern pattern = filter::Pattern::Parse(halves.first);
  if (!pattern.has_wildcard() && pattern.Fits(halves.second) != (pattern.glob == halves.second))
    return false;
  if (pattern.has_wildcard()) pattern.Fits(halves.second);
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(halves.first);
  if (!glob.ok()) return !glob.status().message().empty();
  glob->Fits(halves.second);
  return ValidUtf8Length(halves.first) < halves.first.size() || glob->Fits(glob->Sample());
}

}  // namespace muster::testing
