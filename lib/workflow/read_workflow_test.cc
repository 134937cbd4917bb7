#include "lib/workflow/read_workflow.h"

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/syntax.h"

namespace muster::workflow {
namespace {

// What each node of a step's expression spans, outermost first.
std::vector<std::string> SpansIn(const std::string& scalar) {
  Diagnostics problems;
  const auto workflow = ReadWorkflow(
      "f", "on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n    - run: " + scalar, problems);
  EXPECT_EQ(problems.ToString(), "");
  std::vector<std::string> spans;
  workflow->jobs[0].steps[0].run->expression->Walk(
      [&](const expr::Node& node) { spans.emplace_back(node.location.text()); });
  return spans;
}

using ::testing::ElementsAre;

TEST(ReadWorkflow, ExpressionsSpanTheirOperatorsAndBrackets) {
  EXPECT_THAT(SpansIn("${{ !(1 || 2) && toJSON(vars['é']) }}"),
              ElementsAre("!(1 || 2) && toJSON(vars['é'])", "!(1 || 2)", "1 || 2", "1", "2",
                          "toJSON(vars['é'])", "vars['é']", "vars", "'é'"));
}

TEST(ReadWorkflow, SpansSeeThroughQuotesAndFolds) {
  EXPECT_THAT(SpansIn("'${{ 1 == ''a'' }}'"), ElementsAre("1 == ''a''", "1", "''a''"));
  EXPECT_THAT(SpansIn(R"("${{ vars.\x41 }}")"), ElementsAre(R"(vars.\x41)", "vars", R"(\x41)"));
  EXPECT_THAT(SpansIn(">\n        é ${{ 1 <\n        22 }}\n\n"),
              ElementsAre("é ${{ 1 <\n        22 }}", "é", "1 <\n        22", "1", "22", ""));
}

TEST(ReadWorkflow, AFileGoesWithItsWorkflowAndItsProblems) {
  auto problems = std::make_unique<Diagnostics>();
  auto workflow = ReadWorkflow("f", "on: push\n", *problems);
  const std::weak_ptr<const SourceFile> file = workflow->source;
  workflow.reset();
  EXPECT_THAT(problems->ToString(), ::testing::HasSubstr("1 | on: push"));
  problems.reset();
  EXPECT_TRUE(file.expired());
}

std::string ProblemsIn(const std::string& text) {
  Diagnostics problems;
  ReadWorkflow("f", text, problems);
  return JoinMapped(problems.all(), "; ", [](const Diagnostic& it) { return it.message; });
}

TEST(ReadWorkflow, RefusesWhatGitHubRefuses) {
  EXPECT_EQ(ProblemsIn("on: push\njobs: {}"), "a workflow needs at least one job");
  EXPECT_EQ(ProblemsIn("on: push\njobs: {a: {<<: {name: x}, runs-on: x, steps: [run: x]}}"),
            "GitHub does not support YAML's merge key");
  EXPECT_EQ(ProblemsIn("on: push\n[a]: b"),
            "a key must be a scalar; inside { } or [ ], put quotes around ${{ }}");
}

TEST(ReadWorkflow, WarnsOfTooManyDispatchInputs) {
  const auto with_inputs = [](int count) {
    std::string text =
        "jobs: {a: {runs-on: x, steps: [run: x]}}\non:\n workflow_dispatch:\n  inputs:\n";
    for (int i = 0; i < count; ++i) absl::StrAppend(&text, "   i", i, ": {type: string}\n");
    return text;
  };
  EXPECT_EQ(ProblemsIn(with_inputs(25)), "");
  EXPECT_EQ(ProblemsIn(with_inputs(26)), "GitHub allows 25 inputs in a dispatch");
}

}  // namespace

}  // namespace muster::workflow
