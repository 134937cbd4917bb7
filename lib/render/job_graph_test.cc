// Tests which nodes and edges the graph of a plan has, and that of a change to `needs`.

#include "lib/render/job_graph.h"

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/plan/job_group.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/render/job_drawing.h"
#include "lib/render/markdown.h"
#include "tests/support/project.h"
#include "tests/support/workflows.h"

namespace muster::render {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::If;
using ::testing::IsEmpty;
using testing::Job;
using testing::kCallsOther;
using ::testing::UnorderedElementsAre;
using testing::Workflow;

constexpr const char* kTwoRows = "strategy: {matrix: {x: [1, 2]}}";

class JobGraphTest : public ::testing::Test {
 protected:
  // Returns the plans of a push and of a pull request. `called` are the jobs of other.yml.
  std::span<const plan::Plan> Plans(const std::string& jobs, const std::string& called = Job("x")) {
    const planner::Project& project =
        projects_.emplace_back(testing::LoadProject(testing::Repository(
            Workflow("[push, pull_request]", jobs), Workflow("workflow_call", called))));
    const std::array scenarios = {plan::Scenario{.event = "push"},
                                  plan::Scenario{.event = "pull_request"}};
    return plans_.emplace_back(planner::MakePlans(project, scenarios).value());
  }

 private:
  std::deque<planner::Project> projects_;
  std::deque<std::vector<plan::Plan>> plans_;
};

std::vector<std::string> Nodes(const JobGraph& graph) {
  return Mapped(graph.nodes, [](const JobGraph::Node& it) {
    return absl::StrCat(it.group.Name(), NoteOf(it).empty() ? "" : ": ", NoteOf(it));
  });
}

// An added edge starts with + and a removed one with -.
std::vector<std::string> Edges(const JobGraph& graph) {
  return Mapped(graph.edges, [&](const JobGraph::Edge& it) {
    return absl::StrCat(it.mark == JobGraph::Mark::kAdded ? "+" : "",
                        it.mark == JobGraph::Mark::kRemoved ? "-" : "",
                        graph.nodes[it.from].group.job_ids, ">", graph.nodes[it.to].group.job_ids);
  });
}

TEST_F(JobGraphTest, ANodeSaysHowManyJobsItIsAndWhetherTheyRun) {
  const std::string jobs = Job("a", {"name: Same", kTwoRows}) +
                           Job("b", {"name: On ${{ matrix.x }}", kTwoRows, If("vars.B")}) +
                           Job("c", {"name: On ${{ matrix.x }}", kTwoRows, If("false")}) +
                           Job("d", {"strategy: {matrix: '${{ fromJSON(vars.M) }}'}"}) +
                           Job("e", {"name: Alone"});
  EXPECT_THAT(Nodes(GraphOf(Plans(jobs)[0])),
              ElementsAre("Same: 2 jobs", "b: 2 jobs, may run", "c: skipped", "d: matrix not known",
                          "Alone"));
}

TEST_F(JobGraphTest, CalledJobsAreFoldedThroughTheRowsOfTheirCaller) {
  const plan::Plan& plan =
      Plans(Job("a") + Job("b", {"needs: a", kTwoRows, kCallsOther}) + Job("c", {"needs: [a, b]"}),
            Job("x", {kTwoRows}) + Job("y", {"needs: x"}))[0];
  EXPECT_THAT(Nodes(GraphOf(plan)), ElementsAre("a", "b / x: 4 jobs", "b / y: 2 jobs", "c"));
  EXPECT_THAT(Edges(GraphOf(plan)), ElementsAre("a>b/x", "b/x>b/y", "b/y>c"));
  EXPECT_EQ(GraphOf(plan, plan::Grouping::kByRow).nodes.size(), 8);
  EXPECT_THAT(
      Mapped(GroupJobs(plan.jobs, plan::Grouping::kByDefinition),
             [](const plan::JobGroup& it) { return absl::StrCat(it.job_ids, " ", it.tally.runs); }),
      ElementsAre("a 1", "b 6", "b/x 4", "b/y 2", "c 1"));
}

TEST_F(JobGraphTest, AnEdgeThatALongPathImpliesIsLeftOut) {
  const std::string jobs = Job("d", {"needs: [a, c, e]"}) + Job("a") + Job("b", {"needs: a"}) +
                           Job("c", {"needs: b"}) + Job("e");
  EXPECT_THAT(Edges(GraphOf(Plans(jobs)[0])), UnorderedElementsAre("a>b", "b>c", "c>d", "e>d"));
}

TEST_F(JobGraphTest, AChangeShowsTheEditedNeedsAndTheirNeighbours) {
  const std::string rest = Job("lint") + Job("gate", {"needs: test"}) + Job("far", {"needs: gate"});
  const JobGraph graph =
      NeedsChangeGraph(Plans(Job("old") + Job("test", {"needs: [old, lint]", kTwoRows}) + rest),
                       Plans(Job("new") + Job("test", {"needs: [new, lint]", kTwoRows}) + rest));
  EXPECT_EQ(ToMarkdown(NeedsChangeDocument(graph), kCommentBytes),
            R"(<details><summary>The change to <code>needs</code></summary>

```mermaid
flowchart LR
  subgraph w0["ci.yml"]
    direction LR
    j0["new<br>added"]:::added
    j1["test<br>2 jobs"]
    j2["old<br>removed"]:::removed
    j3["lint"]
    j4["gate"]
  end
  j1 --> j4
  j2 -. removed .-> j1
  j3 --> j1
  j0 == added ==> j1
  classDef added fill:#dff5e3,color:#1f2630,stroke:#1a7f37,stroke-width:3px
  classDef removed fill:#fde7e5,color:#1f2630,stroke:#c8372d,stroke-dasharray:2 3
```

</details>
)");
  EXPECT_THAT(ToDot(graph), HasSubstr("j2 -> j1 [label=removed, style=dotted]\n"));
}

TEST_F(JobGraphTest, AnEditedEdgeIsShownThoughOthersImplyIt) {
  const std::string chain = Job("a") + Job("b", {"needs: a"});
  EXPECT_THAT(Edges(NeedsChangeGraph(Plans(chain + Job("c", {"needs: b"})),
                                     Plans(chain + Job("c", {"needs: [a, b]"})))),
              UnorderedElementsAre("a>b", "b>c", "+a>c"));
}

TEST_F(JobGraphTest, OtherEditsHaveNoPicture) {
  const std::string rest = Job("a") + Job("b", {"needs: [a, call]"});
  const auto before = Plans(Job("call", {kCallsOther}) + rest);
  for (const auto after :
       {Plans(Job("call", {kCallsOther, If("false")}) + rest),
        Plans(Job("call", {kCallsOther}) + rest, Job("x") + Job("y", {"needs: x"})),
        Plans(Job("call", {kCallsOther}) + Job("a") + Job("b", {"needs: [call, a]"})),
        Plans(Job("call", {kCallsOther}) + rest + Job("new", {"needs: a"}))})
    EXPECT_THAT(NeedsChangeDocument(NeedsChangeGraph(before, after)), IsEmpty());
}

TEST_F(JobGraphTest, AnEditToACalledWorkflowIsDrawnOnceWhicheverScenarioReachesIt) {
  const std::string only = If("github.event_name == 'pull_request'");
  const std::string callers = Job("a", {kCallsOther, only}) + Job("b", {kCallsOther, only});
  EXPECT_THAT(Edges(NeedsChangeGraph(Plans(callers, Job("x") + Job("y")),
                                     Plans(callers, Job("x") + Job("y", {"needs: x"})))),
              ElementsAre("+a/x>a/y"));
}

TEST_F(JobGraphTest, ALargeChangeCountsWhatItLeavesOut) {
  std::string jobs;
  std::string ids;
  for (int i = 0; i < 60; ++i) {
    jobs += Job(absl::StrCat("j", i));
    absl::StrAppend(&ids, "j", i, ", ");
  }
  const auto all = Plans(jobs + Job("new") + Job("gate", {"needs: [" + ids + "new]"}));
  const JobGraph one_more =
      NeedsChangeGraph(Plans(jobs + Job("gate", {"needs: [" + ids + "]"})), all);
  EXPECT_EQ(one_more.nodes.size(), 12);
  EXPECT_THAT(Nodes(one_more), ::testing::Contains("gate: 50 needs not shown"));
  const JobGraph many = NeedsChangeGraph(Plans(jobs + Job("gate")), all);
  EXPECT_EQ(many.edges.size() + many.hidden_changes, 61);
  EXPECT_THAT(ToMarkdown(NeedsChangeDocument(many), kCommentBytes),
              HasSubstr("without 23 more edits"));
}

}  // namespace

}  // namespace muster::render
