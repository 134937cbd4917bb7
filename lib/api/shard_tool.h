// The library call behind `shard`: an even split of a test suite.

#ifndef MUSTER_LIB_API_SHARD_TOOL_H_
#define MUSTER_LIB_API_SHARD_TOOL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/shard/sizing.h"
#include "lib/shard/suite.h"

namespace muster::api {

struct ShardOptions {
  std::vector<std::string> durations;  // These and `tests` are file paths.
  std::optional<std::string> tests;
  std::optional<int> shards;
  std::optional<int> index;  // A shard that must exist, counted from 1.
  std::optional<int> workers;
  std::optional<double> target_minutes;
  std::optional<double> setup_minutes;
  bool by_file = false;
};

struct ShardResult {
  shard::Suite suite;
  shard::Budget budget;
  shard::Sizing sizing;
};

absl::StatusOr<std::unique_ptr<ShardResult>> Shard(const ShardOptions& options, Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_SHARD_TOOL_H_
