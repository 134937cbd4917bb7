#ifndef MUSTER_LIB_SHARD_JSON_DURATIONS_H_
#define MUSTER_LIB_SHARD_JSON_DURATIONS_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/base/source.h"
#include "lib/shard/durations.h"

namespace muster::shard {

// Reads pytest-split's file, old or new, or pytest-json-report's output.
absl::Status ReadJsonDurations(const SourceFile& file,
                               absl::FunctionRef<void(std::string_view test, Micros time)> add);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_JSON_DURATIONS_H_
