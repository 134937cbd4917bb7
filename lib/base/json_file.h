#ifndef MUSTER_LIB_BASE_JSON_FILE_H_
#define MUSTER_LIB_BASE_JSON_FILE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "nlohmann/json.hpp"

namespace muster {

// Parses a small JSON file. An error has the place of the mistake.
absl::StatusOr<nlohmann::json> ParseJsonFile(const std::shared_ptr<const SourceFile>& file);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_JSON_FILE_H_
