// Fixed facts about GitHub, such as its limits, hosted runners and prices, and Muster's own limits
// on the size of plans.

#ifndef MUSTER_LIB_PLAN_LIMITS_H_
#define MUSTER_LIB_PLAN_LIMITS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/time/civil_time.h"

namespace muster::plan {

// The names of the branches that a merge queue makes start with this.
inline constexpr std::string_view kQueuePrefix = "gh-readonly-queue/";

// GitHub refuses a matrix of more jobs than this.
inline constexpr int kMaxMatrixJobs = 256;

inline constexpr int kDefaultTimeoutMinutes = 360;

// These limits are Muster's own. Nested matrices multiply, and so do scenarios and jobs.
inline constexpr int kMaxJobsPerRun = 100'000;
inline constexpr int kMaxJobsPerFile = 2000;
inline constexpr int64_t kMaxJobsListed = 5'000'000;   // Over all plans.
inline constexpr int64_t kMaxJobsEvaluated = 500'000;  // Those of them that are not shared.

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

// Returns current and retired images, the oldest of each system first.
std::span<const Image> HostedImages();

// Returns nullopt for self-hosted runners, and for larger ones that their owners have named.
std::optional<HostedRunner> FindHostedRunner(std::span<const std::string> labels);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_LIMITS_H_
