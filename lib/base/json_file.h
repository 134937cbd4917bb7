// Parses a small JSON file. An error has the place of the mistake.

#ifndef MUSTER_LIB_BASE_JSON_FILE_H_
#define MUSTER_LIB_BASE_JSON_FILE_H_

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "nlohmann/json.hpp"

namespace muster {

absl::StatusOr<nlohmann::json> ParseJsonFile(const SourceFile& file);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_JSON_FILE_H_
