// Tests that the library calls work on files in memory.

#include <string>

#include "gtest/gtest.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/api/validate_tool.h"
#include "lib/host/snapshot.h"

namespace muster::api {
namespace {

Snapshot WithJobs(const std::string& jobs) {
  return SnapshotOfFiles({{".github/workflows/ci.yml", "on: push\njobs:\n" + jobs}});
}

TEST(Api, ComparesFilesInMemory) {
  const std::string job = "  a: {runs-on: x, steps: [run: x]}\n";
  Log log;
  const auto result =
      Diff({WithJobs(job), WithJobs(job + "  b: {runs-on: x, steps: [run: x]}\n")}, {}, log)
          .value();
  ASSERT_FALSE(result->report->scenarios.empty());
  ASSERT_EQ(result->report->scenarios[0].added.size(), 1);
  EXPECT_EQ(result->report->scenarios[0].added[0]->name, "b");
}

TEST(Api, ValidatesFilesInMemory) {
  Log log;
  const auto result =
      Validate(WithJobs("  a: {needs: b, runs-on: x, steps: [run: x]}\n"), {}, log).value();
  ASSERT_EQ(result->findings.open.size(), 1);
  EXPECT_EQ(result->findings.open[0].check, "invalid-workflow");
  EXPECT_EQ(result->findings.open[0].location.line(), 3);
}

}  // namespace

}  // namespace muster::api
