#include "lib/plan/hosted_runners.h"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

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
    {"macos-latest-xlarge macos-##-xlarge xcode-##-xlarge", {102'000, false}},
}};

}  // namespace

std::optional<HostedRunner> FindHostedRunner(std::span<const std::string> labels) {
  static const absl::NoDestructor<absl::flat_hash_map<std::string_view, HostedRunner>> kByShape([] {
    absl::flat_hash_map<std::string_view, HostedRunner> by_shape;
    for (const Family& family : kFamilies) {
      for (const std::string_view shape : absl::StrSplit(family.labels, ' '))
        by_shape[shape] = family.runner;
    }
    return by_shape;
  }());
  if (labels.size() != 1 || absl::StrContains(labels[0], '#')) return std::nullopt;
  std::string shape = labels[0];
  for (char& c : shape) c = absl::ascii_isdigit(c) ? '#' : absl::ascii_tolower(c);
  const auto found = kByShape->find(shape);
  return found == kByShape->end() ? std::nullopt : std::optional(found->second);
}

}  // namespace muster::plan
