#ifndef MUSTER_LIB_SHARD_JUNIT_H_
#define MUSTER_LIB_SHARD_JUNIT_H_

#include <map>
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

// Other runners than pytest are split by file or package.
struct JunitReport {
  std::vector<JunitCase> cases;  // Of pytest, each once.
  std::map<std::string, Micros> units;
  // What may be a --junit-prefix, since the names of all cases start with it.
  std::vector<std::string> prefixes;
  bool has_nameless = false;  // Some cases tell no file, so nothing can be run by them.
};

// Errors have the place.
absl::StatusOr<JunitReport> ReadJunit(const SourceFile& file);

// What pytest calls a test in JUnit XML: "tests/a.py::B::c[d]" is "tests.a.B.c[d]".
std::string JunitName(std::string_view id);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_JUNIT_H_
