#include "lib/workflow/matrix.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/expr/json.h"
#include "lib/plan/definition.h"
#include "lib/workflow/job_fields.h"

namespace muster::workflow {
namespace {

// Each row as it shows in a check name, or else the error.
std::string Expand(std::string_view json) {
  Location blame;
  const auto matrix = ExpandMatrix(expr::ParseJson(json).value(), {}, blame);
  if (!matrix.ok()) return "error: " + std::string(matrix.status().message());
  return JoinMapped((*matrix)->rows, " ",
                    [](const plan::MatrixRow& row) { return NameWithValues("j", row.shown); });
}

using ::testing::StartsWith;

TEST(MatrixTest, TheLastAxisChangesFastest) {
  EXPECT_EQ(Expand("{a: [1, 2], b: ['x', 'y']}"), "j (1, x) j (1, y) j (2, x) j (2, y)");
}

TEST(MatrixTest, ExcludesCompareLooselyAndMatchPartsOfObjects) {
  EXPECT_EQ(Expand("{n: ['18', 20], exclude: [{N: 18}]}"), "j (20)");
  EXPECT_EQ(Expand("{n: ['true', 1], exclude: [{n: true}]}"), "j (true)");
  EXPECT_EQ(Expand("{o: [{id: 'a', cpu: 2}, {id: 'b', cpu: 4}], exclude: [{o: {id: 'A'}}]}"),
            "j (b, 4)");
}

TEST(MatrixTest, OnlyAnAppendedIncludeShowsItsExtras) {
  EXPECT_EQ(Expand("{os: ['l'], include: [{os: 'l', x: 1}, {x: 2, os: 'm'}]}"), "j (l) j (m, 2)");
}

TEST(MatrixTest, AnIncludeBringsBackAnExcludedRow) {
  EXPECT_EQ(Expand("{os: ['l', 'm'], exclude: [{os: 'm'}], include: [{os: 'm', x: 1}]}"),
            "j (l) j (m, 1)");
}

TEST(MatrixTest, WithEveryRowExcludedOneBareJobRuns) {
  EXPECT_EQ(Expand("{os: ['l'], exclude: [{os: 'l'}]}"), "j");
}

TEST(MatrixTest, RefusesWhatGitHubRefuses) {
  for (const char* json : {"{}", "{a: []}", "{a: 1}", "{include: []}", "{include: [{}]}",
                           "{a: [1], exclude: [{}]}", "{a: [1], exclude: [{b: 1}]}"})
    EXPECT_THAT(Expand(json), StartsWith("error: ")) << json;
}

TEST(MatrixTest, AnExcludeMatchesTheStartOfAList) {
  EXPECT_EQ(Expand("{l: [['a', 'b'], ['b', 'a']], exclude: [{l: ['a']}]}"), "j (b, a)");
}

// Returns `count` axes, a0 and so on, that each have the values 0 to 9.
std::string Axes(int count) {
  std::string axes;
  for (int i = 0; i < count; ++i) absl::StrAppend(&axes, "a", i, ": [0,1,2,3,4,5,6,7,8,9], ");
  return axes;
}

TEST(MatrixTest, CountsTheRowsThatExcludesLeave) {
  EXPECT_THAT(Expand("{" + Axes(3) + "exclude: [{a0: 0}]}"), ::testing::HasSubstr("900"));
}

TEST(MatrixTest, GivesUpOnTooManyExcludedRows) {
  std::string excludes;
  for (int i = 0; i < 1000; ++i) absl::StrAppend(&excludes, "{a4: ", i % 10, "}, ");
  EXPECT_EQ(Expand(absl::StrCat("{", Axes(5), "exclude: [", excludes, "]}")),
            "error: expanding this matrix takes more than 20000000 steps");
}

}  // namespace
}  // namespace muster::workflow
