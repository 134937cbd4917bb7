#include "lib/evaluate/job_scope.h"

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "lib/base/diagnostics.h"
#include "lib/workflow/read_workflow.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

constexpr size_t kBuild = 0;
constexpr size_t kLint = 2;

// Tells whether a job with this `if`, which needs test and lint, runs after the given result.
std::string Runs(std::string_view condition, size_t ended, std::string_view result) {
  Diagnostics problems;
  const std::unique_ptr<workflow::Workflow> workflow =
      workflow::ReadWorkflow("ci.yml",
                             absl::StrCat(R"(on: push
jobs:
  build: {runs-on: x, steps: [run: x]}
  test: {needs: build, runs-on: x, steps: [run: x]}
  lint: {runs-on: x, steps: [run: x]}
  gate:
    needs: [test, lint]
    runs-on: x
    steps: [run: x]
    if: )",
                                          condition),
                             problems);
  JobScope gate(*workflow, workflow->jobs.back());
  gate.AssumeResult(ended, result);
  return gate.Runs().ToString();
}

TEST(JobScopeTest, AFailureSkipsTheJobsAfterIt) {
  EXPECT_EQ(Runs("true", kBuild, "failure"), "false");
  EXPECT_EQ(Runs("failure()", kBuild, "failure"), "true");
  EXPECT_EQ(Runs("always() && needs.test.result == 'skipped' && needs.lint.result == 'success'",
                 kBuild, "failure"),
            "true");
}

TEST(JobScopeTest, ACancelledJobIsNeitherASuccessNorAFailure) {
  EXPECT_EQ(Runs("success() || failure()", kLint, "cancelled"), "false");
  EXPECT_EQ(Runs("always() && contains(needs.*.result, 'cancelled')", kLint, "cancelled"), "true");
}

}  // namespace
}  // namespace muster::evaluate
