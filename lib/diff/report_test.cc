// Tests what counts as a change, and which jobs are taken to be the same on both sides.

#include "lib/diff/report.h"

#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/base/file_tree.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/omissions.h"
#include "lib/diff/replay.h"
#include "lib/diff/scenario_diff.h"
#include "lib/host/snapshot.h"
#include "lib/plan/job.h"
#include "tests/support/workflows.h"

namespace muster::diff {
namespace {

using testing::If;
using testing::Job;
using testing::Repository;
using testing::Workflow;
using Aspect = Edit::Aspect;

std::unique_ptr<api::DiffResult> Diff(const MemoryTree::Files& before,
                                      const MemoryTree::Files& after,
                                      const api::DiffOptions& options = {}) {
  api::Log log;
  return api::Diff({SnapshotOfFiles(before), SnapshotOfFiles(after)}, options, log).value();
}

MemoryTree::Files OnPush(const std::string& jobs) { return Repository(Workflow("push", jobs)); }

bool Changes(const MemoryTree::Files& before, const MemoryTree::Files& after) {
  const auto result = Diff(before, after);
  EXPECT_TRUE(result->report->omissions.empty());
  return result->report->has_changes();
}

TEST(Diff, TheCaseOfAVariableIsNoChangeButItsNameIs) {
  const auto with = [](const std::vector<std::string>& keys, const std::string& variable) {
    return Repository(Workflow("push", absl::StrReplaceAll(Job("a", keys), {{"VAR", variable}})),
                      Workflow("{workflow_call: {inputs: {mode: {type: string}}}}",
                               Job("b", {"runs-on: ${{ inputs.mode }}"})));
  };
  for (const std::vector<std::string>& keys : std::vector<std::vector<std::string>>{
           {If("VAR == 'a'")},
           {"runs-on: ${{ VAR }}"},
           {"runs-on: [self-hosted, '${{ VAR }}']"},
           {"name: Test ${{ VAR }}"},
           {"timeout-minutes: ${{ fromJSON(VAR) }}"},

           {"strategy: {matrix: {mode: ['${{ VAR }}']}}"},
           {"concurrency: ${{ VAR }}"},
           {"environment: ${{ VAR }}"},

           {testing::kCallsOther, "with: {mode: '${{ VAR }}'}"},
       }) {
    SCOPED_TRACE(keys.back());
    EXPECT_FALSE(Changes(with(keys, "vars.MODE"), with(keys, "vars.mode")));
    EXPECT_TRUE(Changes(with(keys, "vars.MODE"), with(keys, "vars.OTHER")));
  }
}

TEST(Diff, AConditionChangesOnlyIfItsMeaningDoes) {
  struct Case {
    std::string before;
    std::string after;
    bool changes;
  };
  for (const auto& [before, after, changes] : std::vector<Case>{
           {"vars.A && vars.B", "vars.B && vars.A", false},
           {"!(vars.A || vars.B)", "!vars.A && !vars.B", false},
           {"vars.A && (vars.B || vars.C)", "vars.A && vars.B || vars.A && vars.C", false},
           {"vars.A == 'x'", "'X' == vars.A", false},
           {"vars.A == 'x'", "vars.A == 'x' && vars.A != 'y'", false},
           {"vars.A == 'x'", "success() && vars['A'] == 'x'", false},
           {"vars.A == 'x' || vars.A == 'y'", R"(contains(fromJSON('["y", "x"]'), vars.A))", false},
           {"startsWith(github.ref, 'refs/tags/')", "github.ref_type == 'tag'", false},
           {"github.ref == 'refs/tags/v1'", "github.ref_type == 'tag' && github.ref_name == 'v1'",
            false},
           {"vars.A && vars.B", "vars.A || vars.B", true},
           {"vars.A && (vars.B || vars.C)", "vars.A && vars.B || vars.C", true},
           {"vars.A == 'x'", "vars.A == 'y'", true},
           {"vars.A == 'x'", "startsWith(vars.A, 'x')", true},
           {"vars.A", "vars.A == 'true'", true},
           // A tag can be named main too.
           {"github.ref == 'refs/heads/main'", "github.ref_name == 'main'", true},
       }) {
    EXPECT_EQ(Changes(OnPush(Job("a", {If(before)})), OnPush(Job("a", {If(after)}))), changes)
        << before << " to " << after;
  }
}

TEST(Diff, ListsTheTermsThatCameAndWent) {
  const auto result =
      Diff(OnPush(Job("a", {If("vars.A && vars.B")})), OnPush(Job("a", {If("vars.C && vars.A")})));
  const Edit& edit = result->report->scenarios.at(0).changed.at(0).edits.at(0);
  EXPECT_EQ(edit.aspect, Aspect::kCondition);
  EXPECT_THAT(edit.added_items, ::testing::ElementsAre("vars.C"));
  EXPECT_THAT(edit.removed_items, ::testing::ElementsAre("vars.B"));
}

TEST(Diff, TellsWhichAspectOfAJobChanged) {
  struct Case {
    std::vector<std::string> before;
    std::vector<std::string> after;
    std::set<Aspect> aspects;
  };
  for (const auto& [before, after, aspects] : std::vector<Case>{
           {{"runs-on: [a, b]"}, {"runs-on: [B, a]"}, {}},
           {{"runs-on: a"}, {"runs-on: b"}, {Aspect::kRunner}},
           {{"runs-on: {group: a}"}, {"runs-on: {group: b}"}, {Aspect::kRunner}},
           {{"name: Test"}, {"name: test"}, {Aspect::kName}},
           {{}, {"timeout-minutes: 5"}, {Aspect::kTimeout}},
           {{}, {If("vars.A")}, {Aspect::kStatus, Aspect::kCondition}},
           {{}, {"needs: x"}, {Aspect::kList}},
           {{"needs: [x, y]"}, {"needs: [y, x]"}, {}},
           {{}, {"continue-on-error: true"}, {Aspect::kSetting}},
           {{}, {"continue-on-error: false"}, {}},
           {{"concurrency: a"}, {}, {Aspect::kSetting}},
       }) {
    const std::string others = Job("x") + Job("y");
    const auto result = Diff(OnPush(others + Job("a", before)), OnPush(others + Job("a", after)));
    std::set<Aspect> found;
    for (const Change& change : result->report->scenarios.at(0).changed) {
      for (const Edit& edit : change.edits) found.insert(edit.aspect);
    }
    EXPECT_EQ(found, aspects) << Job("a", before) << Job("a", after);
  }
}

// Returns the names of the jobs of the first scenario after a mark: + added, - removed, ~ changed.
std::set<std::string> Marked(const Report& report) {
  std::set<std::string> names;
  const ScenarioDiff& scenario = report.scenarios.at(0);
  for (const plan::Job* job : scenario.added) names.insert("+" + job->name);
  for (const plan::Job* job : scenario.removed) names.insert("-" + job->name);
  for (const Change& change : scenario.changed) names.insert("~" + change.job().name);
  return names;
}

std::string Matrix(const std::string& matrix) {
  return Job("a", {absl::StrCat("strategy: {matrix: {", matrix, "}}")});
}

TEST(Diff, PairsTheJobsThatAreTheSame) {
  struct Case {
    std::string before;
    std::string after;
    std::set<std::string> marked;
  };
  for (const auto& [before, after, marked] : std::vector<Case>{
           {Job("a") + Job("b"), Job("b") + Job("a"), {}},
           {Job("a"), Job("b"), {"-a", "+b"}},
           {Job("a", {"name: Test"}), Job("b", {"name: Test"}), {"~Test"}},
           {Job("a"), Job("a", {If("false")}), {"-a"}},
           {Matrix("os: [x, y]"), Matrix("os: [y, x]"), {}},
           {Matrix("os: [x, y]"), Matrix("os: [x, z]"), {"-a (y)", "+a (z)"}},
           {Matrix("os: [x, y]"), Matrix("os: [x, y], exclude: [os: y]"), {"-a (y)"}},
           {Matrix("include: [{os: x, v: 1}, os: y]"),
            Matrix("include: [os: x, os: y]"),
            {"~a (x)"}},
           {Matrix("include: [{os: x, v: 1}, {os: y, v: 2}]"),
            Matrix("include: [{os: x, v: 3}, {os: y, v: 2}]"),
            {"~a (x, 3)"}},
       }) {
    EXPECT_EQ(Marked(*Diff(OnPush(before), OnPush(after))->report), marked) << before << after;
  }
}

TEST(Diff, TouchesOnlyTheEventsThatDiffer) {
  struct Case {
    std::string before;
    std::string after;
    std::set<std::string> events;
  };
  for (const auto& [before, after, events] : std::vector<Case>{
           {"[push, pull_request]", "[pull_request, push]", {}},
           {"push", "[push, pull_request]", {"pull_request"}},
           {"pull_request", "{pull_request: {types: [opened, reopened, synchronize]}}", {}},
           {"pull_request", "{pull_request: {types: [opened]}}", {"pull_request"}},
           {"{push: {branches: [a, b]}}", "{push: {branches: [b, a]}}", {}},
           {"push", "{push: {branches: ['**']}}", {"push"}},
           {"{push: {paths: [a]}}", "{push: {paths: [a, b]}}", {"push"}},
       }) {
    const auto result =
        Diff(Repository(Workflow(before, Job("a"))), Repository(Workflow(after, Job("a"))));
    EXPECT_EQ(result->report->touched_events, events) << before << " to " << after;
  }
}

TEST(Diff, ABrokenWorkflowIsOmittedAndItsJobsAreNotRemoved) {
  struct Case {
    std::string before;
    std::string after;
    Omission::Kind kind;
  };
  const std::string broken = Job("a", {"needs: missing"});
  const std::string fails = Job("a", {"strategy: {matrix: '${{ fromJSON(github.event_name) }}'}"});
  for (const auto& [before, after, kind] : std::vector<Case>{
           {Job("a"), broken, Omission::Kind::kWouldNotStart},
           {broken, broken + Job("b"), Omission::Kind::kWouldNotStart},
           {Job("a"), fails, Omission::Kind::kWouldFail},
           {broken, Job("a"), Omission::Kind::kDidNotLoad},
           {broken, broken, Omission::Kind::kBrokenAsBefore},
       }) {
    SCOPED_TRACE(before + after);
    const std::string sound = Workflow("push", Job("c"));
    const auto result = Diff(Repository(Workflow("push", before), sound),
                             Repository(Workflow("push", after), sound));
    EXPECT_THAT(result->report->omissions,
                ::testing::ElementsAre(::testing::Field(&Omission::kind, kind)));
    for (const ScenarioDiff& scenario : result->report->scenarios)
      EXPECT_FALSE(scenario.lists_changes());
  }
}

TEST(Diff, ARenamedJobPutsItsRequiredCheckAtRisk) {
  const auto result = Diff(Repository(Workflow("pull_request", Job("a") + Job("b"))),
                           Repository(Workflow("pull_request", Job("a", {"name: A"}) + Job("b"))),
                           {.required = {.names = {"a", "b", "never reported"}}});
  ASSERT_EQ(result->report->at_risk.size(), 1);
  EXPECT_EQ(result->report->at_risk[0].check, "a");
  EXPECT_TRUE(result->report->at_risk[0].blocks());
  EXPECT_THAT(result->report->at_risk[0].new_names, ::testing::ElementsAre("A"));
}

TEST(Diff, SeesIntoACallWhoseMatrixIsNotKnown) {
  const auto calling = [](const std::vector<std::string>& keys) {
    return Repository(Workflow("push", Job("a", {"strategy: {matrix: '${{ fromJSON(vars.M) }}'}",
                                                 testing::kCallsOther})),
                      Workflow("workflow_call", Job("b") + Job("c", keys)));
  };
  for (const char* key : {"name: C", "runs-on: x", "timeout-minutes: 5", "needs: b", "if: vars.X",
                          "continue-on-error: true", "runs-on: ${{ vars.X }}"}) {
    EXPECT_TRUE(Changes(calling({}), calling({key}))) << key;
    EXPECT_FALSE(Changes(calling({key}), calling({key, "# A comment."}))) << key;
  }
}

TEST(Diff, AJobCanMoveToAnotherWorkflowAndEvent) {
  const auto result =
      Diff(Repository(Workflow("push", Job("a") + Job("b")), Workflow("pull_request", Job("c"))),
           Repository(Workflow("push", Job("a")), Workflow("pull_request", Job("c") + Job("b"))));
  ASSERT_EQ(result->report->groups.size(), 1);
  EXPECT_TRUE(std::holds_alternative<Move>(result->report->groups[0].cause));
  EXPECT_THAT(result->report->groups[0].added.scenarios(), ::testing::ElementsAre("pull_request"));
}

TEST(Diff, ListsTheOptionsOfAChoiceThatIsRemoved) {
  const auto result =
      Diff(Repository(Workflow(
               "{workflow_dispatch: {inputs: {x: {type: choice, options: [a, b]}}}}", Job("a"))),
           Repository(Workflow("workflow_dispatch", Job("a"))));
  const Edit& edit = result->report->scenarios.at(0).changed.at(0).edits.at(0);
  EXPECT_TRUE(edit.of_run);
  EXPECT_THAT(edit.removed_items, ::testing::ElementsAre("a", "b"));
}

TEST(Replay, GivesSharesOnlyIfTheFilesDecide) {
  const plan::Job job{.workflow = "ci.yml", .levels = {{.job_id = "a"}}};
  Replay replay{.before = {.commits = 4}, .after = {.commits = 4}};
  replay.before.jobs[job.Id()].runs = 3;
  EXPECT_THAT(replay.SharesOf(job, job), ::testing::Optional(::testing::FieldsAre(0.75, 0.0)));
  replay.after.jobs[job.Id()].depends = 1;
  EXPECT_FALSE(replay.SharesOf(job, job));
}

}  // namespace

}  // namespace muster::diff
