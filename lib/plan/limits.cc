#include "lib/plan/limits.h"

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
#include "absl/time/civil_time.h"

namespace muster::plan {
namespace {

struct Family {
  std::string_view labels;  // Separated by spaces. # stands for a digit.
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

std::span<const Image> HostedImages() {
  using Day = absl::CivilDay;
  static constexpr auto kImages = std::to_array<Image>({
      {"ubuntu-16.04", Day(2021, 9, 20)},
      {"ubuntu-18.04", Day(2023, 4, 3)},
      {"ubuntu-20.04", Day(2025, 4, 15)},
      {"ubuntu-22.04", Day(2027, 4, 17)},
      {"ubuntu-24.04"},
      {"ubuntu-26.04"},
      {"windows-11"},
      {"windows-2016", Day(2022, 3, 15)},
      {"windows-2019", Day(2025, 6, 30)},
      {"windows-2022"},
      {"windows-2025"},
      {"macos-10.15", Day(2022, 12, 1)},
      {"macos-11", Day(2024, 6, 28)},
      {"macos-12", Day(2024, 12, 3)},
      {"macos-13", Day(2025, 12, 4)},
      {"macos-14", Day(2026, 11, 2)},
      {"macos-15"},
      {"macos-26"},
  });
  return kImages;
}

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
