// Tests which runs start and which of their jobs run.

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/job_scope.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "tests/support/project.h"
#include "tests/support/workflows.h"

namespace muster::evaluate {
namespace {

using plan::Status;
using testing::If;
using testing::Job;
using testing::Workflow;

planner::Project Load(const std::string& ci, const std::string& other = "") {
  planner::Project project = testing::LoadProject(testing::Repository(ci, other));
  EXPECT_FALSE(project.library.Problems().has_errors()) << project.library.Problems().ToString();
  return project;
}

bool CanRun(const std::string& on, const std::string& condition) {
  const planner::Project project = Load(Workflow(on, Job("a", {If(condition)})));
  const std::vector<plan::Plan> plans =
      planner::MakePlans(project, planner::OpenScenarios(std::array{&project})).value();
  return std::ranges::any_of(
      plans, [](const plan::Plan& plan) { return plan::Tally::Of(plan.jobs).jobs() > 0; });
}

enum Holds { kNever, kSometimes, kAlways };

struct Claim {
  std::string on;
  std::string condition;
  Holds holds;
};

void Expect(const std::vector<Claim>& claims) {
  for (const auto& [on, condition, holds] : claims) {
    SCOPED_TRACE(absl::StrCat("on: ", on, ", if: ", condition));
    EXPECT_EQ(CanRun(on, condition), holds != kNever);
    EXPECT_EQ(CanRun(on, absl::StrCat("!(", condition, ")")), holds != kAlways);
  }
}

TEST(Run, AnUnknownHasOneValue) {
  Expect({
      {"push", "vars.X == 'a' && vars.X == 'b'", kNever},
      {"push", "vars.X == 'a' && vars.Y == 'b'", kSometimes},
      {"push", "vars.X == 'a' && vars.x == 'A'", kSometimes},
      {"push", "vars.X == 'a' && vars.x != 'A'", kNever},
      {"push", "vars.X != 'a' || vars.X != 'b'", kAlways},
      {"push", "vars.X == 'a' && !vars.X", kNever},
      {"push", "vars.X == '1' && vars.X == 1", kSometimes},
      {"push", "vars.X == 'ab' && !startsWith(vars.X, 'a')", kNever},
      {"push", "startsWith(vars.X, 'a') && startsWith(vars.X, 'b')", kNever},
      {"push", "startsWith(vars.X, 'a') && endsWith(vars.X, 'b')", kSometimes},
      {"push", R"(contains(fromJSON('["a", "b"]'), vars.X) && vars.X == 'c')", kNever},
  });
}

TEST(Run, TheRefAgreesWithItsNameAndTypeOnEveryEvent) {
  for (const plan::Event& event : plan::Events()) {
    std::string on = event.name;
    if (on == plan::kSchedule) on = "{schedule: [cron: '0 3 * * *']}";
    if (on == plan::kWorkflowRun) on = "{workflow_run: {workflows: [Build]}}";
    for (const char* condition : {
             "github.ref == 'refs/heads/x' && github.ref_name != 'x'",
             "github.ref == 'refs/heads/x' && github.ref_type != 'branch'",
             "github.ref == 'refs/tags/x' && github.ref_name != 'x'",
             "startsWith(github.ref, 'refs/tags/') && github.ref_type != 'tag'",
             "github.ref_type == 'tag' && github.ref_name == 'x' && github.ref != 'refs/tags/x'",
             "github.ref && !startsWith(github.ref, 'refs/')",
         })
      EXPECT_FALSE(CanRun(on, condition)) << on << ": " << condition;
    EXPECT_TRUE(CanRun(on, "github.ref_name != 'x'")) << on;
  }
}

TEST(Run, AnEventHasItsOwnRefs) {
  Expect({
      {"push", "github.ref_type == 'tag'", kSometimes},
      {"push", "startsWith(github.ref, 'refs/pull/')", kNever},
      {"push", "github.head_ref || github.base_ref", kNever},
      {"pull_request", "startsWith(github.ref, 'refs/pull/')", kAlways},
      {"pull_request", "github.ref == 'refs/heads/main'", kNever},
      {"pull_request", "github.head_ref && github.base_ref", kAlways},
      {"{pull_request: {types: [closed]}}", "github.ref == 'refs/heads/main'", kSometimes},
      {"pull_request_target", "startsWith(github.ref, 'refs/heads/')", kAlways},
      {"merge_group", "startsWith(github.ref, 'refs/heads/gh-readonly-queue/')", kAlways},
      {"release", "startsWith(github.ref, 'refs/tags/')", kAlways},
      {"issues", "github.ref_type == 'branch'", kAlways},
      {"workflow_dispatch", "github.ref_type == 'tag'", kSometimes},
      {"workflow_call", "startsWith(github.ref, 'refs/pull/')", kSometimes},
  });
}

TEST(Run, AnEventHasItsOwnActivityTypes) {
  Expect({
      {"pull_request", "github.event.action == 'opened'", kSometimes},
      {"pull_request", "github.event.action == 'labeled'", kNever},
      {"pull_request", "github.event.pull_request.merged", kNever},
      {"{pull_request: {types: [labeled]}}", "github.event.action == 'labeled'", kAlways},
      {"{pull_request: {types: [opened, closed]}}", "github.event.pull_request.merged", kSometimes},
      {"release", "github.event.action == 'published'", kSometimes},
      {"release", "github.event.action == 'opened'", kNever},
      {"push", "github.event.action == 'opened'", kNever},
      {"repository_dispatch", "github.event.action == 'anything'", kSometimes},
      {"{repository_dispatch: {types: [a]}}", "github.event.action == 'b'", kNever},
  });
}

TEST(Run, AFilterLimitsTheRefs) {
  const std::string main = "{push: {branches: [main]}}";
  const std::string releases = "{push: {branches: ['release/*', '!release/old']}}";
  Expect({
      {main, "github.ref == 'refs/heads/main'", kAlways},
      {main, "github.ref_name == 'dev'", kNever},
      {main, "github.ref_type == 'tag'", kNever},
      {releases, "startsWith(github.ref, 'refs/heads/release/')", kAlways},
      {releases, "github.ref_name == 'release/1'", kSometimes},
      {releases, "github.ref_name == 'release/1/2'", kNever},
      {"{push: {branches-ignore: ['wip/**']}}", "github.ref_name == 'main'", kSometimes},
      {"{push: {tags: ['v*']}}", "startsWith(github.ref, 'refs/tags/v')", kAlways},
      {"{push: {tags: ['v[0-9]+']}}", "github.ref_name == 'v12'", kSometimes},
      {"{pull_request: {branches: [main]}}", "github.base_ref == 'dev'", kNever},
      {"{pull_request: {branches: [main]}}", "github.head_ref == 'dev'", kSometimes},
      {"{merge_group: {branches: [main]}}",
       "github.event.merge_group.base_ref == 'refs/heads/main'", kAlways},
  });
}

TEST(Run, AnInputHasTheValuesOfItsType) {
  const std::string on =
      "{workflow_dispatch: {inputs: {mode: {type: choice, options: [fast, full]}, "
      "flag: {type: boolean}, text: {type: string}}}}";
  Expect({
      {on, "inputs.mode == 'fast'", kSometimes},
      {on, "inputs.mode == 'slow'", kNever},
      // A dispatch through the API can leave it empty.
      {on, "inputs.mode == 'fast' || inputs.mode == 'full'", kSometimes},
      {on, "inputs.mode == 'fast' || inputs.mode == 'full' || !inputs.mode", kAlways},
      {on, "startsWith(inputs.mode, 's')", kNever},
      {on, "github.event.inputs.mode == 'slow'", kNever},
      {on, "inputs.flag", kSometimes},
      {on, "inputs.flag == 'true'", kNever},
      {on, "inputs.text == 'slow'", kSometimes},
  });
}

// Returns the names and statuses of the jobs on a push to the default branch.
std::vector<std::pair<std::string, Status>> OnPush(const std::string& jobs,
                                                   const std::string& other = "") {
  const planner::Project project = Load(Workflow("push", jobs), other);
  const std::vector<plan::Plan> plans =
      planner::MakePlans(project, std::array{plan::Scenario{.event = "push"}}).value();
  std::vector<std::pair<std::string, Status>> statuses;
  for (const plan::Job& job : plans[0].jobs) statuses.emplace_back(job.name, job.status);
  return statuses;
}

TEST(Run, AJobFollowsWhatItNeeds) {
  struct Case {
    std::string first;  // The `if` of the job that is needed.
    std::string second;
    Status status;
  };
  for (const auto& [first, second, status] : std::vector<Case>{
           {"true", "true", Status::kRuns},
           {"false", "true", Status::kSkipped},
           {"vars.X", "true", Status::kDepends},
           {"vars.X == 'a'", "vars.X == 'b'", Status::kSkipped},
           {"false", "always()", Status::kRuns},
           {"vars.X", "!cancelled()", Status::kRuns},
           {"true", "failure()", Status::kSkipped},
           {"false", "always() && needs.a.result == 'skipped'", Status::kRuns},
           {"vars.X", "always() && needs.a.result == 'success' && !vars.X", Status::kSkipped},
       }) {
    EXPECT_EQ(OnPush(Job("a", {If(first)}) + Job("b", {"needs: a", If(second)})).at(1).second,
              status)
        << first << ", then " << second;
  }
}

TEST(Run, ASkipPassesThroughAJobThatAlwaysRuns) {
  using ::testing::Pair;
  EXPECT_THAT(OnPush(Job("a", {If("false")}) + Job("b", {"needs: a", If("always()")}) +
                     Job("c", {"needs: b"})),
              ::testing::ElementsAre(Pair("a", Status::kSkipped), Pair("b", Status::kRuns),
                                     Pair("c", Status::kSkipped)));
}

TEST(Run, EachRowOfACallHasItsOwnInputs) {
  using ::testing::Pair;
  EXPECT_THAT(OnPush(Job("a", {"strategy: {matrix: {os: [linux, mac]}}", testing::kCallsOther,
                               "with: {os: '${{ matrix.os }}'}"}),
                     Workflow("{workflow_call: {inputs: {os: {type: string}}}}",
                              Job("b", {If("inputs.os == 'mac'")}))),
              ::testing::ElementsAre(Pair("a (linux) / b", Status::kSkipped),
                                     Pair("a (mac) / b", Status::kRuns)));
}

TEST(Run, AnInputThatIsNotPassedTakesItsComputedDefault) {
  EXPECT_THAT(
      OnPush(
          Job("a", {testing::kCallsOther}),
          Workflow("{workflow_call: {inputs: {x: {type: string, default: '${{ github.ref }}'}}}}",
                   Job("b", {If("inputs.x == 'refs/heads/main'")}))),
      ::testing::ElementsAre(::testing::Pair("a / b", Status::kRuns)));
}

TEST(Run, StartsIfAnyChangedFilePassesItsFilter) {
  struct Case {
    std::string filter;
    std::vector<std::string> changed;
    bool starts;
  };
  for (const auto& [filter, changed, starts] : std::vector<Case>{
           {"paths: ['src/**']", {"a.md", "src/a.c"}, true},
           {"paths: ['src/**', '!**.md']", {"src/a.md"}, false},
           {"paths-ignore: ['**.md']", {"a.md", "docs/b.md"}, false},
           {"paths-ignore: ['**.md']", {"a.md", "src/a.c"}, true},
       }) {
    const planner::Project project = Load(Workflow("{push: {" + filter + "}}", Job("a")));
    const plan::Scenario scenario{.event = "push", .changed_files = ModifiedFiles(changed)};
    EXPECT_EQ(planner::MakePlans(project, std::array{scenario}).value()[0].runs.size(),
              starts ? 1 : 0)
        << filter;
  }
}

TEST(Run, FailsOnAValueThatGitHubRefuses) {
  for (const char* key : {"strategy: ${{ github.event_name }}",
                          "strategy: {matrix: {include: ['${{ github.event_name }}']}}",
                          "strategy: {matrix: '${{ fromJSON(github.event_name) }}'}",
                          "concurrency: ${{ format('{1}', github.ref) }}"}) {
    const planner::Project project = Load(Workflow("push", Job("a", {key})));
    const std::vector<plan::Plan> plans =
        planner::MakePlans(project, std::array{plan::Scenario{.event = "push"}}).value();
    const Diagnostics& problems = plans[0].runs.at(0).problems;
    ASSERT_TRUE(problems.has_errors()) << key;
    EXPECT_EQ(problems.all()[0].location.line(), 4) << key;
  }
}

// Returns the problems of the run on a push, each with its severity.
std::string ProblemsOnPush(const std::string& jobs, const std::string& rest = "") {
  const planner::Project project = Load(Workflow("push", jobs, rest));
  const std::vector<plan::Plan> plans =
      planner::MakePlans(project, std::array{plan::Scenario{.event = "push"}}).value();
  return JoinMapped(plans[0].runs.at(0).problems.all(), "; ", [](const Diagnostic& it) {
    return absl::StrCat(NameOf(it.severity), ": ", it.message);
  });
}

TEST(Run, SaysWhichValueHasTheWrongType) {
  EXPECT_EQ(ProblemsOnPush(Job("a", {"timeout-minutes: ${{ github.event_name }}"})),
            "error: `timeout-minutes` takes a number, not the string 'push'");
  EXPECT_EQ(ProblemsOnPush(Job("a", {"runs-on: ${{ fromJSON('[]') }}"})),
            "error: `runs-on` takes labels or a group, but this is empty");
  EXPECT_EQ(ProblemsOnPush(
                Job("a", {"strategy: {matrix: {'${{ insert }}': '${{ github.event_name }}'}}"})),
            "error: `insert` takes a mapping, not the string 'push'");
}

TEST(Run, FailsOnTheWorkflowsOwnConcurrency) {
  EXPECT_THAT(ProblemsOnPush(Job("a"), "concurrency: ${{ format('{1}', github.ref) }}"),
              ::testing::HasSubstr("references more arguments than were supplied"));
}

TEST(Run, AnEmptyValueBehindAnUnknownIfIsOnlyAWarning) {
  const std::string matrix = "strategy: {matrix: '${{ github.head_ref }}'}";
  EXPECT_THAT(ProblemsOnPush(Job("a", {matrix})), ::testing::StartsWith("error: "));
  EXPECT_THAT(ProblemsOnPush(Job("a", {If("vars.X"), matrix})),
              ::testing::MatchesRegex("warning: .*, but this is empty, if the job is reached"));
}

std::vector<std::string> NamesWithMatrix(const std::string& matrix) {
  return Mapped(OnPush(Job("a", {"strategy: {matrix: " + matrix + "}"})),
                [](const auto& it) { return it.first; });
}

TEST(Run, AnExpressionIsSplicedIntoAListOrAMapping) {
  using ::testing::ElementsAre;
  EXPECT_THAT(NamesWithMatrix(R"({n: [1, "${{ fromJSON('[2, 3]') }}"]})"),
              ElementsAre("a (1)", "a (2)", "a (3)"));
  EXPECT_THAT(NamesWithMatrix(R"({n: [1], "${{ insert }}": "${{ fromJSON('{\"m\": [2, 3]}') }}"})"),
              ElementsAre("a (1, 2)", "a (1, 3)"));
}

TEST(Run, AnUnknownThatIsSplicedInLeavesTheRowsUnknown) {
  for (const std::string matrix : {"{n: [1, '${{ fromJSON(vars.X) }}']}",
                                   "{n: [1], '${{ insert }}': '${{ fromJSON(vars.X) }}'}"}) {
    const planner::Project project =
        Load(Workflow("push", Job("a", {"strategy: {matrix: " + matrix + "}"})));
    const std::vector<plan::Plan> plans =
        planner::MakePlans(project, std::array{plan::Scenario{.event = "push"}}).value();
    EXPECT_TRUE(plans[0].runs.at(0).visits.at(0)->matrix_is_unknown) << matrix;
  }
}

TEST(Run, ACallThatWasNotReadHasNoScope) {
  const planner::Project project =
      Load(Workflow("push", Job("a", {"uses: o/r/.github/workflows/x.yml@v1"})));
  const std::vector<plan::Plan> plans =
      planner::MakePlans(project, std::array{plan::Scenario{.event = "push"}}).value();
  const ScenarioContexts contexts(plans[0].scenario, project.repository);
  for (const plan::Job& job : plans[0].jobs)
    EXPECT_FALSE(JobScope::Of(job, *project.library.Usable().at(0), contexts));
  EXPECT_EQ(plans[0].jobs.size(), 1);
}

TEST(Run, YamlHasWordsForInfinityAndNan) {
  EXPECT_THAT(NamesWithMatrix("{n: [.inf, -.INF, .NaN]}"),
              ::testing::ElementsAre("a (Infinity)", "a (-Infinity)", "a (NaN)"));
}

}  // namespace

}  // namespace muster::evaluate
