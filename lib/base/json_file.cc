#include "lib/base/json_file.h"

#include <algorithm>
#include <cstddef>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/source.h"

namespace muster {

absl::StatusOr<nlohmann::json> ParseJsonFile(const SourceFile& file) {
  try {
    return absl::StatusOr<nlohmann::json>(std::in_place, nlohmann::json::parse(file.text()));
  } catch (const nlohmann::json::exception& error) {
    const auto* placed = dynamic_cast<const nlohmann::json::parse_error*>(&error);
    const size_t offset = placed == nullptr ? 0 : std::min(placed->byte - 1, file.text().size());
    return absl::InvalidArgumentError(Location::AtOffset(file, offset).ToString() +
                                      ": this is not valid JSON");
  }
}

}  // namespace muster
