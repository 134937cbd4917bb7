// Tests what each check reports, next to the nearest cases that it must leave alone.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/api/inputs.h"
#include "lib/api/validate_tool.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/checks/finding_list.h"
#include "lib/host/snapshot.h"
#include "tests/support/workflows.h"

namespace muster::checks {
namespace {

using ::testing::ElementsAre;
using testing::If;
using testing::Job;
using testing::Repository;
using testing::Workflow;

// Returns the findings of one check as "LINE SEVERITY SUBJECT".
std::vector<std::string> Findings(const std::string& check, const MemoryTree::Files& files,
                                  const api::ValidateOptions& options = {}) {
  api::Log log;
  const auto result = api::Validate(SnapshotOfFiles(files), options, log).value();
  std::vector<std::string> found;
  for (const Finding& it : result->findings.open) {
    if (it.check == check) {
      found.push_back(absl::StrCat(it.location.line(), " ", NameOf(it.severity), " ",
                                   absl::StrJoin(it.subject, " ", absl::PairFormatter("="))));
    } else {
      EXPECT_FALSE(it.check.starts_with("invalid-")) << it.message;
    }
  }
  return found;
}

struct Case {
  std::string on;
  std::string text;  // What the test puts into its workflow.
  bool is_reported;
};

TEST(UnreachableJob, IsAJobThatTheTriggersRuleOut) {
  const std::string choice =
      "{workflow_dispatch: {inputs: {mode: {type: choice, options: [a, b]}}}}";
  for (const auto& [on, condition, is_reported] : std::vector<Case>{
           {"push", "vars.X == 'a' && vars.X == 'b'", true},
           {"push", "vars.X == 'a' && vars.Y == 'b'", false},
           {"{push: {branches: [main]}}", "github.ref == 'refs/heads/dev'", true},
           {"{push: {branches: [main, 'd*']}}", "github.ref == 'refs/heads/dev'", false},
           {"{push: {branches: [main]}, workflow_dispatch: {}}", "github.ref_name == 'dev'", false},
           {"{push: {branches: ['**']}}", "startsWith(github.ref, 'refs/tags/')", true},
           {"{push: {tags: ['v*']}}", "startsWith(github.ref, 'refs/tags/v2')", false},
           {"{pull_request: {branches: [main]}}", "github.base_ref == 'dev'", true},
           {"{pull_request: {branches: [main, dev]}}", "github.base_ref == 'dev'", false},
           {"pull_request", "github.event.pull_request.merged", true},
           {"{pull_request: {types: [closed]}}", "github.event.pull_request.merged", false},
           {"{issues: {types: [opened]}}", "startsWith(github.event.action, 'label')", true},
           {"issues", "startsWith(github.event.action, 'label')", false},
           {choice, "inputs.mode && inputs.mode != 'a' && inputs.mode != 'b'", true},
           {choice, "inputs.mode != 'a'", false},
           // These are switched off on purpose, or wait for something that plans leave out.
           {"push", "false", false},
           {"push", "cancelled()", false},
       }) {
    EXPECT_EQ(Findings("unreachable-job", Repository(Workflow(on, Job("a", {If(condition)})))),
              std::vector<std::string>(is_reported ? 1 : 0, "4 warning job=a"))
        << on << ": " << condition;
  }
}

TEST(UnreachableJob, IsReportedOnceForAChainOfJobs) {
  const std::string jobs = Job("a", {If("vars.X && !vars.X")}) + Job("b", {"needs: a"});
  EXPECT_THAT(Findings("unreachable-job", Repository(Workflow("push", jobs))),
              ElementsAre("4 warning job=a"));
}

TEST(SharedGroup, JudgesAGroupByWhatItIsMadeOf) {
  for (const auto& [on, group, is_reported] : std::vector<Case>{
           {"pull_request", "shared-deploy", true},
           {"pull_request", "github.ref-run_id-number", true},
           {"pull_request", "${{ github.workflow }}", true},
           {"pull_request", "${{ github.repository }}-${{ github.base_ref }}", true},
           {"pull_request", "${{ github.event_name }}-${{ github.event.action }}", true},
           {"pull_request", "${{ github.ref }}", false},
           {"pull_request", "${{ github.sha }}", false},
           {"pull_request", "${{ github.head_ref || github.run_id }}", false},
           {"pull_request", "${{ github.event.number }}", false},
           {"pull_request", "${{ vars.GROUP }}", true},
           {"pull_request_target", "${{ github.ref }}", true},
           {"pull_request_target", "${{ github.event.pull_request.number }}", false},
           {"push", "shared-deploy", false},
       }) {
    const std::string concurrency =
        absl::StrCat("concurrency: {group: '", group, "', cancel-in-progress: true}");
    EXPECT_EQ(Findings("shared-group", Repository(Workflow(on, Job("a"), concurrency))),
              std::vector<std::string>(is_reported ? 1 : 0, "6 warning group=" + group))
        << on << ": " << group;
  }
}

TEST(SharedGroup, ReportsJobsThatCancelEachOther) {
  const std::string cancels = "concurrency: {group: g, cancel-in-progress: true}";
  const std::string two = "strategy: {matrix: {n: [1, 2]}}";
  for (const auto& [on, jobs, is_reported] : std::vector<Case>{
           {"push", Job("a", {cancels}) + Job("b", {cancels}), true},
           {"push", Job("a", {cancels}) + Job("b", {cancels, "needs: a"}), false},
           {"push", Job("a", {cancels, If("vars.X")}) + Job("b", {cancels, If("!vars.X")}), false},
           {"push", Job("a", {cancels, two}), true},
           {"push", Job("a", {cancels, "strategy: {max-parallel: 1, matrix: {n: [1, 2]}}"}), false},
           // One job runs and one waits, so it takes a third to cancel one.
           {"push", Job("a", {"concurrency: g", two}), false},
           {"push", Job("a", {"concurrency: g", "strategy: {matrix: {n: [1, 2, 3]}}"}), true},
       }) {
    EXPECT_EQ(Findings("shared-group", Repository(Workflow(on, jobs))).size(), is_reported ? 1 : 0)
        << jobs;
  }
}

TEST(ImpossibleComparison, KnowsTheValuesOfAPath) {
  const std::string inputs =
      "{workflow_dispatch: {inputs: {mode: {type: choice, options: [a, b]}, on: {type: boolean}}}}";
  for (const auto& [on, comparison, is_reported] : std::vector<Case>{
           {"push", "github.ref == github.event.repository.default_branch", true},
           {"push", "github.event.repository.default_branch != github.ref", true},
           {"push", "github.ref_name == github.event.repository.default_branch", false},
           {"push", "github.ref == 'main'", true},
           {"push", "github.ref == 'refs/heads/main'", false},
           {"push", "github.ref_name == 'refs/heads/main'", true},
           {"push", "startsWith(github.ref, 'v')", true},
           {"push", "startsWith(github.ref, 'ref')", false},
           {"push", "github.ref_type == 'tags'", true},
           {"push", "github.repository == 'name'", true},
           {"push", "runner.os == 'ubuntu'", true},
           {"push", "runner.os == 'linux'", false},
           {"push", "job.status == 'failed'", true},
           {"pull_request", "github.event.action == 'closed'", true},
           {"repository_dispatch", "github.event.action == 'closed'", false},
           {inputs, "inputs.mode == 'c'", true},
           {inputs, "inputs.mode == 'A'", false},
           {inputs, "inputs.on == 'true'", true},
           {inputs, "github.event.inputs.on == 'true'", false},
           {inputs, "github.event.inputs.on == true", true},
       }) {
    const std::string job = Job("a", {"steps:", "- " + If(comparison), "  run: make"});
    EXPECT_EQ(Findings("impossible-comparison", Repository(Workflow(on, job))),
              std::vector<std::string>(is_reported ? 1 : 0,
                                       absl::StrCat("5 warning comparison=", comparison, " job=a")))
        << on;
  }
}

// Two repositories that differ in one place, of which a check reports only the first.
struct Contrast {
  std::string check;
  MemoryTree::Files files;  // The place is marked with a `%`.
  std::string wrong;
  std::string right;
};

void Expect(const std::vector<Contrast>& contrasts) {
  for (const Contrast& it : contrasts) {
    const auto findings_with = [&](const std::string& text) {
      MemoryTree::Files files = it.files;
      for (auto& [path, content] : files) absl::StrReplaceAll({{"%", text}}, &content);
      return Findings(it.check, files);
    };
    EXPECT_THAT(findings_with(it.wrong), ::testing::SizeIs(1)) << it.check << ": " << it.wrong;
    EXPECT_THAT(findings_with(it.right), ::testing::IsEmpty()) << it.check << ": " << it.right;
  }
}

MemoryTree::Files OnPush(const std::string& jobs, const std::string& other = "") {
  return Repository(Workflow("push", jobs), other);
}

MemoryTree::Files With(MemoryTree::Files files, const std::string& path, const std::string& text) {
  files[path] = text;
  return files;
}

std::string Step(const std::string& keys) { return absl::StrCat("steps: [{", keys, "}]"); }

TEST(Checks, OfExpressions) {
  const std::string matrix = "strategy: {matrix: {os: [linux, mac], fast: [true, false]}}";
  const auto in_step = OnPush(Job("a", {matrix, Step(R"(run: make, if: "%")")}));
  const auto in_name = OnPush(Job("a", {R"(name: "${{ % }}")"}));
  const auto after_call =
      OnPush(Job("a", {testing::kCallsOther}) + Job("b", {"needs: a", If("%")}),
             Workflow("{workflow_call: {outputs: {go: {value: '${{ vars.X == 1 }}'}}}}", Job("c")));
  const auto in_output = Repository(Workflow(
      "{workflow_call: {outputs: {go: {value: '${{ % }}'}}}}", Job("a", {"outputs: {x: '1'}"})));
  Expect({
      {"impossible-comparison", in_step, "matrix.os == 'windows'", "matrix.os == 'mac'"},
      {"impossible-comparison", in_step, "matrix.fast == 'true'", "matrix.fast == true"},
      {"impossible-comparison", in_step, "github.event.forced == 'true'",
       "github.event.client_payload.forced == 'true'"},
      {"impossible-comparison", in_step, "github.event_name == 'workflow_call'",
       "github.event_name == 'push'"},
      {"impossible-event", in_name, "github.event_name == 'workflow_call'",
       "github.event_name != 'workflow_call'"},
      {"impossible-event", OnPush(Job("a", {If("contains(fromJSON('%'), github.event_name)")})),
       R"(["push", "pul_request"])", R"(["push", 1])"},
      {"impossible-event", in_name, "github.event_name == 'release' && 'a' || 'b'",
       "github.event_name == 'release' && github.event.release.name || github.sha"},
      {"text-as-boolean", after_call, "needs.a.outputs.go",
       "needs.a.outputs.go && needs.a.outputs.go != 'false'"},
      {"text-as-boolean",
       Repository(Workflow("{workflow_dispatch: {inputs: {x: {type: string, default: '%'}}}}",
                           Job("a", {If("inputs.x")}))),
       "false", "name"},
      {"undefined-reference", after_call, "needs.a.status", "needs.a.result"},
      {"undefined-reference", in_output, "jobs.b.outputs.x", "jobs.a.outputs.x"},
      {"undefined-reference", in_output, "jobs.a.outputs.y", "jobs.A.outputs.X"},
  });
}

TEST(Checks, OfTriggers) {
  const auto branch = Repository(Workflow("{push: {branches: ['%']}}", Job("a")));
  const auto cron = Repository(Workflow("{schedule: [cron: '%']}", Job("a")));
  Expect({
      {"odd-trigger", branch, "v?.?.x", "v[0-9].x"},
      {"odd-trigger", branch, "^release", "release*"},
      {"odd-trigger", branch, "refs/heads/main", "main"},
      {"odd-trigger", branch, "main dev", "dev"},
      {"odd-trigger", cron, "7 3 1-7 * 1", "7 3 * * 1"},
      {"odd-trigger", cron, "7 3 31 2 *", "7 3 31 3 *"},
      {"odd-trigger", Repository(Workflow("{workflow_run: {%}}", Job("a"))), "types: [completed]",
       "workflows: [Build]"},
      {"missing-activity-type",
       Repository(
           Workflow("{pull_request: {types: [opened, synchronize%]}}",
                    Job("a", {If("contains(github.event.pull_request.labels.*.name, 'x')")}))),
       "", ", labeled"},
  });
}

TEST(Checks, OfJobsAndTheirRows) {
  const auto local_action =
      With(OnPush(Job("a", {"strategy: {matrix: {os: [linux, mac]}}", Step("uses: ./act")})),
           "act/action.yaml", "runs: {using: composite, steps: [{shell: sh, run: 'echo %'}]}");
  Expect({
      {"duplicate-row", OnPush(Job("a", {"strategy: {matrix: {include: [os: a, os: %]}}"})), "a",
       "b"},
      {"name-collision",
       OnPush(Job("a", {"name: Test %", "strategy: {matrix: {a: [1], b: [1, 2]}}"})),
       "${{ matrix.a }}", "${{ matrix.b }}"},
      {"unread-axis", local_action, "hello", "${{ matrix.os }}"},
      {"unread-axis",
       OnPush(Job("a", {"strategy: {matrix: {os: [linux, mac]}}", Step("run: '%'")})), "make",
       "make ${{ toJSON(matrix) }}"},
      // GitHub may have added a version that is newer than all that Muster knows.
      {"retired-runner", OnPush(Job("a", {"runs-on: ubuntu-%"})), "21.04", "98.04"},
  });
}

TEST(Checks, OfTheCatalog) {
  const auto with_catalog = [](const std::string& text) {
    return With(
        {{"sizes.py", "add(a)\nadd(b)\n"}}, ".github/muster.txtpb",
        "version: 1\naxes { name: 'size' values { name: 'a' } values { name: 'b' } }\n" + text);
  };
  const auto pattern = with_catalog("registries { axis: 'size' file: 'sizes.py' pattern: '%' }");
  const std::string all = "add.([a-z])";
  Expect({
      {"registry-drift", pattern, "add.(a)", all},
      {"registry-drift", pattern, "remove.(a)", all},
      {"registry-drift", pattern, "add", all},
      {"registry-drift", pattern, "add.(", all},
      {"registry-drift",
       with_catalog("registries { axis: 'size' file: '%.py' pattern: '" + all + "' }"), "gone",
       "sizes"},
      {"unused-waiver", with_catalog("%"), "waivers { check: 'no-such-check' reason: 'x' }", ""},
  });
}

TEST(Checks, OfWhatGitHubRefusesOrIgnores) {
  const auto on = Repository(Workflow("{%}", Job("a")));
  const auto uses = OnPush(Job("a", {"uses: %"}));
  const auto matrix = OnPush(Job("a", {"strategy: {matrix: {%}}"}));
  const std::string many = "[1, 2, 3, 4, 5, 6, 7]";
  Expect({
      {"invalid-workflow", on, "push: main", "push: {}"},
      {"invalid-workflow", on, "schedule: {cron: '7 3 * * *'}", "schedule: [cron: '7 3 * * *']"},
      {"invalid-workflow", on, "push: {tags: [a], tags-ignore: [b]}", "push: {tags: [a]}"},
      {"invalid-workflow", on, "push: {tags: [[a]]}", "push: {tags: a}"},
      {"invalid-workflow", on, "push: {tags: ['+a']}", "push: {tags: ['a+']}"},
      {"invalid-workflow", on, "workflow_call: {inputs: {x: {}}}",
       "workflow_dispatch: {inputs: {x: {}}}"},
      {"invalid-workflow", on, "workflow_call: {inputs: {x: {type: choice}}}",
       "workflow_call: {inputs: {x: {type: number}}}"},
      {"invalid-workflow", uses, "o/r@v1", "o/r/.github/workflows/w.yml@v1"},
      {"invalid-workflow", uses, "o/r/ci/w.yml@v1", "o/r/.github/workflows/w.yaml@v1"},
      {"invalid-workflow", matrix, absl::StrCat("a: ", many, ", b: ", many, ", c: ", many),
       absl::StrCat("a: ", many, ", b: ", many)},
      {"doubtful-workflow", on, "issues: {types: [open]}", "issues: {types: [opened]}"},
      {"doubtful-workflow", on, "push: {branch: [a]}", "push: {branches: [a]}"},
      {"doubtful-workflow", on, "push: {branches: ['!a']}", "push: {branches: ['*', '!a']}"},
      {"doubtful-workflow", on, "push: {paths: [./a]}", "push: {paths: [a]}"},
  });
}

TEST(Checks, OfCalls) {
  const auto call =
      OnPush(Job("a", {testing::kCallsOther, "%"}),
             Workflow("{workflow_call: {secrets: {key: {required: true}}}}", Job("b")));
  const auto callee = OnPush(Job("a", {testing::kCallsOther}), Workflow("%", Job("b")));
  MemoryTree::Files remote =
      OnPush(Job("a", {"uses: o/r/.github/workflows/w.yml@v1", "with: {x: a}"}));
  remote[".github/muster.txtpb"] = "version: 1 remotes { name: 'o/r' path: '../r' }";
  remote["r/.github/workflows/w.yml"] =
      Workflow("{workflow_call: {inputs: {x: {type: string}}}}", Job("b", {"name: B %"}));
  Expect({
      {"invalid-call", call, "", "secrets: inherit"},
      {"invalid-call", call, "secrets: {key: a, other: b}", "secrets: {KEY: a}"},
      {"invalid-call", callee, "push", "workflow_call"},
      {"invalid-call", callee, "{workflow_call: {inputs: {x: {type: string, required: true}}}}",
       "{workflow_call: {inputs: {x: {type: string}}}}"},
      {"unread-input", remote, "", "${{ inputs.x }}"},
  });
}

}  // namespace

}  // namespace muster::checks
