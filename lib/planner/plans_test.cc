// Tests which scenarios a project has, which settings they take, and what their plans hold.

#include "lib/planner/plans.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/file_tree.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/planner/why.h"
#include "tests/support/project.h"
#include "tests/support/workflows.h"

namespace muster::planner {
namespace {

using plan::Scenario;
using plan::Status;
using ::testing::ElementsAre;
using testing::If;
using testing::Job;
using testing::Workflow;

Project Load(const std::string& ci, const std::string& other = "") {
  return testing::LoadProject(testing::Repository(ci, other));
}

plan::Plan PlanOf(const Project& project, const Scenario& scenario = {.event = "push"}) {
  return MakePlans(project, std::array{scenario}).value().at(0);
}

TEST(Scenarios, FollowFromTheTriggers) {
  struct Case {
    std::string on;
    std::vector<std::string> names;  // As `--scenario` takes them.
  };
  for (const auto& [on, expected] : std::vector<Case>{
           {"push", {"push main"}},
           {"{push: {branches: [main, 'rel/*', '!rel/old']}}", {"push main", "push rel/*"}},
           {"{push: {branches-ignore: [main]}}", {"push another branch"}},
           {"{push: {tags: ['v*']}}", {"push tag v*"}},
           {"{push: {tags-ignore: ['v*']}}", {"push another tag"}},
           {"{pull_request: {types: [opened, labeled]}}", {"pull_request"}},
           {"{pull_request: {types: [closed]}}", {"pull_request closed"}},
           {"{pull_request: {branches: [dev]}}", {"pull_request into dev"}},
           {"{pull_request: {branches-ignore: [main]}}", {"pull_request into another branch"}},
           {"{schedule: [cron: '0 3 * * *']}", {"schedule 0 3 * * *"}},
           {"workflow_call", {}},
       }) {
    const Project project = Load(Workflow(on, Job("a")));
    std::vector<std::string> names;
    for (const Scenario& scenario : OrdinaryScenarios(std::array{&project})) {
      names.push_back(scenario.name);
      EXPECT_EQ(plan::Tally::Of(PlanOf(project, scenario).jobs).runs, 1) << scenario.name;
    }
    EXPECT_EQ(names, expected) << on;
  }
}

TEST(Scenarios, TakeOnlySettingsThatAWorkflowDeclares) {
  const Project project =
      Load(Workflow("{workflow_dispatch: {inputs: {mode: {type: choice, options: [a, b]}}}}",
                    Job("own", {"outputs: {x: '1'}"}) + Job("call", {testing::kCallsOther}) +
                        Job("far", {"uses: o/r/.github/workflows/w.yml@v1"})),
           Workflow("{workflow_call: {outputs: {y: {value: '1'}}}}", Job("b")));
  struct Case {
    Scenario scenario;
    bool is_accepted;
  };
  for (int row = 0; const auto& [scenario, is_accepted] : std::vector<Case>{
                        {{.inputs = {{"MODE", "a"}}}, true},
                        {{.inputs = {{"mode", "c"}}}, false},
                        {{.inputs = {{"other", "a"}}}, false},
                        {{.assumptions = {{.job = "own", .name = "x"}}}, true},
                        {{.assumptions = {{.job = "own", .name = "y"}}}, false},
                        {{.assumptions = {{.job = "call", .name = "y"}}}, true},
                        {{.assumptions = {{.job = "call", .name = "x"}}}, false},
                        {{.assumptions = {{.job = "far", .name = "any"}}}, true},
                        {{.assumptions = {{.job = "none", .name = "x"}}}, false},
                        {{.assumptions = {{"none.yml", "own", "x"}}}, false},
                    })
    EXPECT_EQ(CheckSettings(std::array{&project}, scenario).ok(), is_accepted) << "row " << row++;
}

TEST(Plans, ABrokenFileHidesNoOtherWorkflow) {
  const Project project =
      Load(Workflow("push", Job("a")), Workflow("push", Job("b", {"needs: missing"})));
  const plan::Plan plan = PlanOf(project);
  EXPECT_EQ(plan::Tally::Of(plan.jobs).runs, 1);
  ASSERT_EQ(plan.broken.size(), 1);
  EXPECT_EQ(plan.broken[0].workflow, ".github/workflows/other.yml");
  EXPECT_EQ(plan.broken[0].cause.location.line(), 4);
}

TEST(Plans, AnOutputIsKnownOnlyIfItsStepCanBeReadOrItIsAssumed) {
  struct Case {
    std::string script;
    std::vector<plan::AssumedOutput> assumptions;
    Status status;
  };
  for (const auto& [script, assumptions, status] : std::vector<Case>{
           {"echo go=yes >> $GITHUB_OUTPUT", {}, Status::kRuns},
           {"echo go=no >> $GITHUB_OUTPUT", {}, Status::kSkipped},
           {"./decide", {}, Status::kDepends},
           {"./decide", {{"", "a", "go", "yes"}}, Status::kRuns},
           {"./decide", {{"other.yml", "a", "go", "yes"}}, Status::kDepends},
       }) {
    const Project project =
        Load(Workflow("push", Job("a", {"outputs: {go: '${{ steps.s.outputs.go }}'}",
                                        "steps:", "- id: s", "  run: " + script}) +
                                  Job("b", {"needs: a", If("needs.a.outputs.go == 'yes'")})));
    const plan::Plan plan = PlanOf(project, {.event = "push", .assumptions = assumptions});
    EXPECT_EQ(plan.jobs.at(1).get().status, status) << script;
  }
}

TEST(Why, ExplainsJobsThatAreSkippedOrExcluded) {
  const Project project = Load(Workflow(
      "push", Job("off", {If("false")}) +
                  Job("rows", {"strategy: {matrix: {os: [linux, mac], exclude: [os: mac]}}"})));
  struct Case {
    std::string text;
    std::string name;
    std::optional<Status> status;
  };
  for (const auto& [text, name, status] : std::vector<Case>{
           {"OFF", "off", Status::kSkipped},
           {"linux", "rows (linux)", Status::kRuns},
           {"mac", "rows (mac)", std::nullopt},
       }) {
    const std::vector<Answer> answers =
        ExplainJobs(project, OrdinaryScenarios(std::array{&project}), text).value();
    ASSERT_EQ(answers.size(), 1) << text;
    EXPECT_THAT(answers[0].names, ElementsAre(name));
    EXPECT_EQ(answers[0].status, status) << text;
  }
}

TEST(Why, PointsAtWhatKeepsARowOutOfAScenario) {
  const Project project = Load(R"(on:
  pull_request:
  workflow_dispatch:
  push:
    branches: [dev]
jobs:
  a:
    if: github.event_name != 'workflow_dispatch'
    strategy:
      matrix:
        os: ${{ fromJSON(github.event_name == 'push' && '["linux", "mac"]' || '["linux"]') }}
    runs-on: x
    steps: [run: make]
)");
  struct Case {
    Scenario scenario;
    std::optional<Status> status;
    int line;
  };
  const Scenario has_row{.name = "has the row", .event = "push", .ref = "refs/heads/dev"};
  for (const auto& [scenario, status, line] : std::vector<Case>{
           {{.name = "filter", .event = "push"}, std::nullopt, 5},
           {{.name = "if", .event = "workflow_dispatch"}, Status::kSkipped, 8},
           {{.name = "matrix", .event = "pull_request"}, std::nullopt, 11},
       }) {
    SCOPED_TRACE(scenario.name);
    const std::vector<Answer> answers =
        ExplainJobs(project, std::array{has_row, scenario}, "mac").value();
    ASSERT_EQ(answers.size(), 2);
    EXPECT_EQ(answers[1].status, status);
    EXPECT_EQ(answers[1].reasons.back().location.line(), line);
  }
}

TEST(Plans, TakeAnOutputFromTheCatalog) {
  MemoryTree::Files files = testing::Repository(Workflow(
      "[push, pull_request]",
      Job("a", {"outputs: {go: '${{ steps.s.outputs.go }}'}", "steps: [{id: s, run: ./x}]"}) +
          Job("b", {"needs: a", If("needs.a.outputs.go == 'push'")})));
  files[".github/muster.txtpb"] = R"(version: 1
      assumptions { workflow: "ci.yml" job: "a" output: "go" value: "${{ github.event_name }}" })";
  const Project project = testing::LoadProject(files);
  EXPECT_EQ(plan::Tally::Of(PlanOf(project).jobs).runs, 2);
  EXPECT_EQ(plan::Tally::Of(PlanOf(project, {.event = "pull_request"}).jobs).skipped, 1);
}

TEST(Project, ReadsARemoteFromAFolderUnlessThatPosesAsAClone) {
  MemoryTree::Files files =
      testing::Repository(Workflow("push", Job("a", {"uses: o/r/.github/workflows/w.yml@v1"})));
  files[".github/muster.txtpb"] = R"(version: 1 remotes { name: "o/r" path: "../vendor" })";
  files["vendor/HEAD"] = "ref: refs/heads/main\n";
  const Project posing = testing::LoadProject(files);
  EXPECT_TRUE(PlanOf(posing).jobs.at(0).get().unresolved);

  files["vendor/.github/workflows/w.yml"] = Workflow("workflow_call", Job("b"));
  const Project vendored = testing::LoadProject(files);
  EXPECT_EQ(PlanOf(vendored).jobs.at(0).get().name, "a / b");
}

TEST(Project, KnowsAWorkflowByItsNameOrItsPath) {
  const Project project = Load(Workflow("push", Job("a")));
  const auto knows = [&](const std::string& name) {
    return CheckWorkflowNames(std::array{name}, std::array{&project}).ok();
  };
  EXPECT_TRUE(knows("ci.yml"));
  EXPECT_TRUE(knows(".github/workflows/ci.yml"));
  EXPECT_FALSE(knows("cd.yml"));
}

TEST(Why, GivesTheLineOfAMatrixThatAddsOrHidesARow) {
  for (const char* matrix :
       {"${{ fromJSON(vars.M) }}", "{os: [a], include: [os: b]}", "{os: [a], exclude: [os: a]}",
        "{os: [a, b], exclude: [os: '${{ vars.OS }}']}"}) {
    const Project project =
        Load(Workflow("push", Job("rows", {"strategy:", std::string("  matrix: ") + matrix})));
    const std::vector<Answer> answers =
        ExplainJobs(project, OrdinaryScenarios(std::array{&project}), "rows").value();
    std::vector<int> lines;
    for (const Answer& answer : answers) {
      if (!answer.status) continue;
      for (const plan::Reason& reason : answer.reasons) lines.push_back(reason.location.line());
    }
    EXPECT_THAT(lines, ::testing::Contains(5)) << matrix;
  }
}

}  // namespace

}  // namespace muster::planner
