#include "lib/api/shard_tool.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/inputs.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/host/file_io.h"
#include "lib/shard/collected.h"
#include "lib/shard/durations.h"
#include "lib/shard/sizing.h"
#include "lib/shard/suite.h"

namespace muster::api {
namespace {

absl::Status BadIndex(int index, int64_t count) {
  return absl::InvalidArgumentError(
      absl::StrCat("--index counts from 1 to ", count, ", so it cannot be ", index));
}

absl::Status Check(const ShardOptions& options, const shard::Budget& budget) {
  if (!options.shards && !options.target_minutes)
    return absl::InvalidArgumentError("give --shards N, or --target-minutes M to choose it");
  if (options.durations.empty() && !options.tests)
    return absl::InvalidArgumentError("give --durations FILE, --tests FILE or both");
  if (options.shards && options.index > options.shards)
    return BadIndex(*options.index, *options.shards);
  if (!options.target_minutes && (options.setup_minutes || options.workers))
    return absl::InvalidArgumentError("--setup-minutes and --workers need --target-minutes");
  if (options.target_minutes && budget.target_seconds <= budget.setup_seconds)
    return absl::InvalidArgumentError("--target-minutes must be more than --setup-minutes");
  return absl::OkStatus();
}

absl::StatusOr<shard::Suite> ReadSuite(const ShardOptions& options, Log& log) {
  shard::Durations durations;
  for (const std::string& path : options.durations) {
    ASSIGN_OR_RETURN(const SourceFile file, ReadText(path));
    RETURN_IF_ERROR(durations.Add(file));
  }
  std::vector<std::string> tests;
  if (options.tests) {
    ASSIGN_OR_RETURN(const SourceFile file, ReadText(*options.tests));
    ASSIGN_OR_RETURN(tests, shard::ReadCollected(file));
  } else {
    RETURN_IF_ERROR(durations.CheckNamed());
    tests = durations.Tests(Exists);
    if (options.by_file) std::ranges::sort(tests);
  }
  // An empty list is an error, or every shard would pass after test collection crashed.
  if (tests.empty())
    return absl::InvalidArgumentError(
        options.tests ? "--tests lists no test"
                      : "the files of durations list no test; list the tests with --tests FILE");
  if (const absl::Status named = durations.CheckNamed(); !named.ok())
    log.Say(absl::StrCat("warning: ", named.message()));
  return shard::Suite(std::move(tests), durations, options.by_file);
}

}  // namespace

absl::StatusOr<std::unique_ptr<ShardResult>> Shard(const ShardOptions& options, Log& log) {
  const shard::Budget budget{60 * options.target_minutes.value_or(0),
                             60 * options.setup_minutes.value_or(0), options.workers.value_or(1)};
  RETURN_IF_ERROR(Check(options, budget));
  ASSIGN_OR_RETURN(shard::Suite suite, ReadSuite(options, log));
  if (options.target_minutes && !suite.is_timed())
    return absl::InvalidArgumentError(
        "--target-minutes needs timings, and none of these tests has one");
  auto result = std::make_unique<ShardResult>(std::move(suite), budget);
  if (!options.shards) {
    result->sizing = shard::ChooseShards(result->suite, budget);
  } else if (options.target_minutes) {
    result->sizing = shard::TryShards(result->suite, *options.shards, budget);
  } else {
    result->sizing.split = result->suite.SplitInto(*options.shards);
  }
  const int64_t count = std::ssize(result->sizing.split.shards);
  if (options.index > count) return BadIndex(*options.index, count);
  return result;
}

}  // namespace muster::api
