#ifndef MUSTER_LIB_PLAN_HOSTED_RUNNERS_H_
#define MUSTER_LIB_PLAN_HOSTED_RUNNERS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/time/civil_time.h"

namespace muster::plan {

// The day from which GitHub's prices below are in force.
inline constexpr std::string_view kListPriceDate = "2026-01-01";

// A machine that GitHub provides under a label of its own choosing.
struct HostedRunner {
  int64_t usd_micros_per_minute = 0;
  bool standard = true;  // Free in public repositories.
  int max_minutes = 360;
};

// One of GitHub's images, by the label without `-large`, `-arm` or the like.
struct Image {
  std::string_view label;
  std::optional<absl::CivilDay> retired;  // The first day without it, as announced.
};

// Those that exist or did, each system's in the order of their age.
std::span<const Image> HostedImages();

// Nothing for self-hosted runners, and for larger ones that their owners have named.
std::optional<HostedRunner> FindHostedRunner(std::span<const std::string> labels);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_HOSTED_RUNNERS_H_
