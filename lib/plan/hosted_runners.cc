#include "lib/plan/hosted_runners.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"

namespace muster::plan {
namespace {

struct Family {
  std::string_view labels;  // Apart by spaces. # stands for a digit.
  HostedRunner runner;
};

constexpr std::array<Family, 7> kFamilies = {{
    {"ubuntu-slim", {2'000, true, 15}},
    {"ubuntu-latest ubuntu-##.##", {6'000}},
    {"ubuntu-##.##-arm", {5'000}},
    {"windows-latest windows-#### windows-####-vs#### windows-##-arm windows-##-vs####-arm",
     {10'000}},
    {"macos-latest macos-## macos-##-intel xcode-##", {62'000}},
    {"macos-latest-large macos-##-large", {77'000, false}},
    {"macos-latest-xlarge macos-##-xlarge", {102'000, false}},
}};

}  // namespace

std::optional<HostedRunner> FindHostedRunner(std::span<const std::string> labels) {
  if (labels.size() != 1 || absl::StrContains(labels[0], '#')) return std::nullopt;
  std::string shape = absl::AsciiStrToLower(labels[0]);
  std::ranges::replace_if(shape, absl::ascii_isdigit, '#');
  for (const Family& family : kFamilies) {
    if (Contains(absl::StrSplit(family.labels, ' '), shape)) return family.runner;
  }
  return std::nullopt;
}

}  // namespace muster::plan
