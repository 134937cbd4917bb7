#include "lib/workflow/read_workflow.h"

#include <memory>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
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

}  // namespace

}  // namespace muster::workflow
