// Tests that the library calls work on files in memory.

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/api/validate_tool.h"
#include "lib/host/snapshot.h"
#include "lib/steps/machine.h"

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

TEST(Api, SaysOnceThatThereIsNoSandbox) {
  struct Notes final : Log {
    void Say(std::string_view message) override { text += message; }
    std::string text;
  } log;
  DiffOptions options;
  options.steps.make = [](const Snapshot&,
                          steps::MachineOptions)  // NOLINT(performance-unnecessary-value-param)
      -> absl::StatusOr<std::unique_ptr<steps::Machine>> {
    return absl::UnavailableError("no Landlock");
  };
  const Snapshot files = WithJobs("  a: {runs-on: x, steps: [run: x]}\n");
  EXPECT_TRUE(Diff({files, files}, options, log).ok());
  EXPECT_EQ(log.text,
            "no step is run, because steps cannot be confined in the sandbox: no Landlock");
}

}  // namespace

}  // namespace muster::api
