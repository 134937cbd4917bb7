// Reads test times from the JUnit XML of pytest, Jest, Vitest, Playwright, RSpec and Go.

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

// pytest is split by test (`cases`), and the other runners by file or package (`units`).
struct JunitReport {
  std::vector<JunitCase> cases;  // Of pytest, each once.
  std::map<std::string, Micros> units;
  // The prefixes that all case names share. Any of them may be a --junit-prefix.
  std::vector<std::string> prefixes;
  bool has_nameless = false;  // Some cases name no file, so they cannot be selected to run.
};

absl::StatusOr<JunitReport> ReadJunit(const SourceFile& file);

// Returns pytest's name for a test in JUnit XML: "tests/a.py::B::c[d]" is "tests.a.B.c[d]".
std::string JunitName(std::string_view id);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_JUNIT_H_
