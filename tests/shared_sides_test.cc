// A workflow whose own file is the same on both sides of a diff can still come out differently.

#include <array>
#include <map>
#include <string>

#include "gtest/gtest.h"
#include "lib/base/file_tree.h"
#include "lib/plan/job.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "tests/support/project.h"
#include "tests/support/same_plans.h"

namespace muster::testing {
namespace {

MemoryTree::Files Base() {
  return {
      {".github/workflows/ci.yml", R"(
on: {push: {}, workflow_run: {workflows: [Build]}}
jobs:
  plan:
    runs-on: x
    outputs: {runner: "${{ steps.pick.outputs.runner }}", go: "${{ steps.script.outputs.go }}", m: x}
    steps:
      - uses: actions/checkout@v4
      - {id: pick, uses: ./.github/actions/pick}
      - {id: script, run: bash plan.sh later.sh}
  test:
    needs: plan
    if: needs.plan.outputs.go
    strategy: {matrix: "${{ fromJSON(needs.plan.outputs.m) }}"}
    runs-on: ${{ needs.plan.outputs.runner }}
    steps: [run: x]
  call: {uses: ./.github/workflows/called.yml}
)"},
      {".github/workflows/called.yml",
       "{on: workflow_call, jobs: {inner: {uses: ./.github/workflows/innermost.yml}}}"},
      {".github/workflows/innermost.yml",
       "{on: workflow_call, jobs: {a: {runs-on: x, steps: []}}}"},
      {".github/workflows/build.yml",
       "{name: Build, on: push, jobs: {a: {runs-on: x, steps: []}}}"},
      {".github/actions/pick/action.yml", R"(
outputs: {runner: {value: small}}
runs: {using: composite, steps: []}
)"},
      {".github/muster.txtpb", R"(
models { name: "a" }
matrices { name: "m" axes: "model" }
feeds { matrix: "m" workflow: "ci.yml" job: "plan" }
)"},
      {"plan.sh", "date"},
  };
}

TEST(SharedSides, AnEditToAnythingThatAWorkflowDependsOnIsSeen) {
  const std::map<std::string, std::string> edits = {
      {".github/workflows/innermost.yml",
       "{on: workflow_call, jobs: {b: {runs-on: x, steps: []}}}"},
      {".github/workflows/called.yml", "not a workflow"},
      {".github/workflows/build.yml", "{name: Make, on: push, jobs: {a: {runs-on: x, steps: []}}}"},
      {".github/actions/pick/action.yml",
       "{outputs: {runner: {value: large}}, runs: {using: composite, steps: []}}"},
      {".github/muster.txtpb", R"(
models { name: "b" }
matrices { name: "m" axes: "model" }
feeds { matrix: "m" workflow: "ci.yml" job: "plan" }
)"},
      {"plan.sh", "hostname"},
      {"later.sh", "date"},
  };
  for (const auto& [path, text] : edits) {
    MemoryTree::Files edited = Base();
    edited[path] = text;
    EXPECT_EQ(DifferenceFromSharing(Base(), edited), "") << path;
    EXPECT_EQ(DifferenceFromSharing(edited, Base()), "") << path;
  }
}

TEST(SharedSides, AnEditElsewhereLeavesTheVerySameJobs) {
  MemoryTree::Files edited = Base();
  edited["README.md"] = "x";
  const planner::Project base = LoadProject(Base());
  const planner::Project head = LoadProject(edited, {.earlier = &base});
  ASSERT_EQ(head.library.Problems().ToString(), "");
  const std::array both = {&base, &head};
  const auto plans = planner::MakePlans(both, AllScenarios(both), {.trace = true}).value();
  const plan::Job& before = plans[0].front().jobs.at(0);
  const plan::Job& after = plans[1].front().jobs.at(0);
  EXPECT_EQ(&before, &after);
}

}  // namespace
}  // namespace muster::testing
