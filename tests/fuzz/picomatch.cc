#include "lib/glob/picomatch.h"

#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "tests/fuzz/target.h"  // What this defines.

namespace muster::testing {
namespace {

using glob::Picomatch;

// Whether it is of the part of the dialect that POSIX has too.
bool IsPosix(const std::string& pattern) {
  return Picomatch::CanJudge(pattern) && !absl::StrContains(pattern, "**") &&
         std::ranges::all_of(pattern, [](char c) {
           return absl::ascii_isalnum(c) || absl::StrContains("/*?_-", c);
         });
}

}  // namespace

// The first line is a pattern, and the rest a path.
bool HoldsFor(const std::string& input) {
  const std::pair<std::string, std::string> halves =
      absl::StrSplit(input, absl::MaxSplits('\n', 1));
  const auto& [pattern, path] = halves;
  const std::optional<Picomatch> glob = Picomatch::Parse(pattern, Picomatch::Extglobs::kOn);
  const std::optional<Picomatch> plain = Picomatch::Parse(pattern, Picomatch::Extglobs::kOff);
  if (!glob || !Picomatch::CanJudge(path)) return true;
  const bool matches = glob->Matches(path);
  if (matches && !glob->negated() && !path.ends_with(glob->End())) return false;
  if (plain && plain->Matches(path) != matches && !absl::StrContains(pattern, '(')) return false;
  return !IsPosix(pattern) || !std::ranges::all_of(path, absl::ascii_isprint) ||
         matches == (fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0);
}

}  // namespace muster::testing
