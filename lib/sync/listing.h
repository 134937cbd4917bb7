#ifndef MUSTER_LIB_SYNC_LISTING_H_
#define MUSTER_LIB_SYNC_LISTING_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace muster::sync {

// A page of runs or jobs, cut into its records. They are not looked into, so that a fault in one
// spoils no other.
struct Listing {
  static absl::StatusOr<Listing> Of(std::string_view page, std::string_view key);

  std::vector<std::string> records;
};

// Whether it is an object or an array that is closed, whatever it holds.
bool IsWholeJson(std::string_view text);

// The number at a JSON pointer such as /repository/id, or zero.
int64_t NumberAt(std::string_view json, std::string_view pointer);

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_LISTING_H_
