#ifndef MUSTER_LIB_SHARD_JUNIT_H_
#define MUSTER_LIB_SHARD_JUNIT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/shard/durations.h"

namespace muster::shard {

struct JunitCase {
  std::string name;  // As JunitName gives it.
  std::string
      likely_id;  // Right unless a folder has a dot in its name, or a class is in lower case.
  Micros time = 0;
};

// Each case once. Errors have the place.
absl::StatusOr<std::vector<JunitCase>> ReadJunit(const SourceFile& file);

// What pytest calls a test in JUnit XML: "tests/a.py::B::c[d]" is "tests.a.B.c[d]".
std::string JunitName(std::string_view id);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_JUNIT_H_
