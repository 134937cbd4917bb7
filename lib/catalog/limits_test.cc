#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/explain.h"
#include "lib/catalog/load.h"
#include "lib/catalog/rows.h"
#include "lib/catalog/usage.h"
#include "lib/host/snapshot.h"

namespace muster::catalog {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

constexpr std::string_view kModels = "models { name: 'm$0' }";
constexpr std::string_view kOneMatrix = "matrices { name: 'all' axes: 'model' }";

// `count` lines, with their number for $0.
std::string Repeat(int count, std::string_view line) {
  std::string text;
  for (int i = 0; i < count; ++i) absl::StrAppend(&text, absl::Substitute(line, i), "\n");
  return text;
}

std::shared_ptr<const Catalog> Read(const std::string& text, Diagnostics& problems) {
  return LoadCatalog(SnapshotOfFiles({{std::string(kCatalogPath), text}}), problems).value();
}

template <typename... Parts>
std::shared_ptr<const Catalog> Load(const Parts&... parts) {
  Diagnostics problems;
  return Read(absl::StrCat(parts...), problems);
}

template <typename... Parts>
std::vector<Diagnostic> Mistakes(const Parts&... parts) {
  Diagnostics problems;
  EXPECT_EQ(Read(absl::StrCat(parts...), problems), nullptr);
  return problems.all();
}

TEST(Limits, RulesThatNameTheirValuesMeetNone) {
  const auto catalog =
      Load(kOneMatrix, Repeat(6000, kModels), Repeat(5990, "filters { drop { model: 'm$0' } }"));
  EXPECT_EQ(GatherRows(*catalog, catalog->matrices[0], {"push"}, 0).value().count, 10);
}

TEST(Limits, AMatrixTriesOnlyWhatItsWhereLeaves) {
  const auto catalog =
      Load(Repeat(50, "models { name: 'm$0' tags: 't$0' } backends { name: 'b$0' }"),
           Repeat(50, "flows { name: 'f$0' backend: 'b$0' } flows { name: 'g$0' backend: 'b$0' }"),
           "matrices { name: 'a' axes: ['model', 'flow'] where { tag: 't1*' backend: 'b7' } }",
           "matrices { name: 'b' axes: ['backend', 'flow', 'model'] where { flow: 'g7' } }");
  EXPECT_EQ(Expansion(*catalog, catalog->matrices[0], {"push"}).CountTries(), 11 * 2);
  EXPECT_EQ(Expansion(*catalog, catalog->matrices[1], {"push"}).CountTries(), 2 * 50);
  EXPECT_EQ(GatherRows(*catalog, catalog->matrices[0], {"push"}, 0).value().count, 11 * 2);
  EXPECT_EQ(GatherRows(*catalog, catalog->matrices[1], {"push"}, 0).value().count, 50);
}

TEST(Limits, ManyRulesForEveryRowAreRefused) {
  const auto catalog =
      Load(Repeat(200, "matrices { name: 'x$0' axes: 'model' }"), Repeat(1000, kModels),
           Repeat(1000, "filters { keep { model: '!m$0' } }"));
  EXPECT_THAT(CountJobs(*catalog, {}).status().message(), HasSubstr("more than 2000 steps"));
  const Usage usage = UsageOf(*catalog);
  EXPECT_FALSE(usage.complete);
  EXPECT_EQ(usage.refusals.all().size(), 1);
}

TEST(Limits, MatricesCountTogether) {
  const auto catalog = Load(Repeat(400, "models { name: 'm$0' } suites { name: 's$0' }"),
                            Repeat(700, "matrices { name: 'x$0' axes: ['model', 'suite'] }"));
  EXPECT_THAT(CountJobs(*catalog, {}).status().message(),
              HasSubstr("'x625', the matrices and their systems make more than 100000000"));
  EXPECT_THAT(UsageOf(*catalog).refusals.ToString(), HasSubstr("make more than 100000000"));
  EXPECT_FALSE(RefuseTogether(*catalog, {{&catalog->matrices.back()}}));
}

TEST(Limits, ConflictsAreNotListedWithoutEnd) {
  const Usage usage = UsageOf(
      *Load(kOneMatrix, Repeat(1, kModels), Repeat(500, "overrides { timeout_minutes: 1$0 }")));
  EXPECT_THAT(usage.refusals.ToString(), HasSubstr("more than 100000 pairs"));
  EXPECT_TRUE(usage.clashes.empty());
}

TEST(Limits, LongTextIsNotCopiedWithoutEnd) {
  const std::string text(1 << 20, 'x');
  const auto catalog =
      Load(Repeat(200, kModels), "matrices { name: 'all' axes: 'model' columns { name: 'c' text: '",
           text, "' } }");
  EXPECT_THAT(GatherRows(*catalog, catalog->matrices[0], {"push"}, 256).status().message(),
              HasSubstr("more than 128 MiB"));
  EXPECT_THAT(ExplainRows(*catalog, catalog->matrices[0], {{{"push"}}}, {}).status().message(),
              HasSubstr("more than 128 MiB"));
}

TEST(Limits, ListsAndNamesHaveALength) {
  const auto only = [](const std::vector<Diagnostic>& mistakes) {
    return mistakes.size() == 1 ? mistakes[0].message : "not one mistake";
  };
  EXPECT_EQ(
      only(Mistakes("matrices { name: 'a' axes: 'model' ", Repeat(101, "target_os: 'o$0'"), "}")),
      "`target_os` has 101 entries, and the limit is 100");
  EXPECT_EQ(only(Mistakes(Repeat(101, "axes { name: 'a$0' }"), "matrices { name: 'a' ",
                          Repeat(101, "axes: 'a$0'"), "rows { axis { name: 'a100' } } }")),
            "`axes` has 101 entries, and the limit is 100");
  EXPECT_EQ(
      only(Mistakes("matrices { name: 'a' axes: 'model' ", Repeat(101, "columns { name: 'c$0' }"),
                    "} overrides { columns { name: 'c1' flag: true } }")),
      "`columns` has 101 entries, and the limit is 100");
  EXPECT_EQ(only(Mistakes(Repeat(102, "registries { axis: 'model' file: 'f$0' pattern: '(.)' }"))),
            "a catalog may have at most 100 registries");
  EXPECT_EQ(only(Mistakes("models { name: '", std::string(1001, 'm'), "' }")),
            "this name has 1001 bytes, and the limit is 1000");
  EXPECT_THAT(
      only(Mistakes(
          Repeat(300,
                 "matrices { name: 'x$0' axes: 'model' columns { name: 'shard' flag: true } }"),
          Repeat(300, "overrides { where { matrix: 'y*' } shards: 1 } # $0"))),
      HasSubstr("more than 100000 comparisons"));
}

TEST(Limits, EveryUnknownNameIsReportedButOnlyTheFirstGetSuggestions) {
  const std::string stem(60, 'm');
  const std::vector<Diagnostic> mistakes =
      Mistakes("models { name: '", stem, "' }", Repeat(999, kModels),
               Repeat(50, absl::StrCat("filters { drop { model: '", stem, "$0' } }")));
  ASSERT_EQ(mistakes.size(), 50);
  EXPECT_THAT(mistakes.front().message, HasSubstr("did you mean"));
  EXPECT_THAT(mistakes.back().message, EndsWith("m49'"));
}

TEST(Limits, AMatrixThatIsTooLargeIsRefusedAlone) {
  const auto catalog =
      Load(Repeat(500, "models { name: 'm$0' } suites { name: 's$0' } backends { name: 'b$0' }"),
           "matrices { name: 'large' axes: ['model', 'suite', 'backend'] }", kOneMatrix);
  const Usage usage = UsageOf(*catalog);
  EXPECT_FALSE(usage.complete);
  EXPECT_EQ(usage.refusals.all().size(), 1);
  EXPECT_EQ(usage.most_jobs, 500);
}

TEST(Limits, ASampleHasAtMostAMillionCombinations) {
  const auto catalog =
      Load(Repeat(1001, "models { name: 'm$0' } suites { name: 's$0' }"), "backends { name: 'b' }",
           "samples { strength: 2 } matrices { name: 'a' axes: ['model', 'suite', 'backend'] ",
           Repeat(1001, "rows { model: 'm$0' suite: 's$0' backend: 'b' }"), "}");
  EXPECT_THAT(GatherRows(*catalog, catalog->matrices[0], {"push"}, 0).status().message(),
              HasSubstr("lower its `strength`"));
}

TEST(Limits, OnlySoManyRowsAreExplained) {
  const auto catalog =
      Load(Repeat(101, "models { name: 'm$0' } suites { name: 's$0' }"), "backends { name: 'b' }",
           "matrices { name: 'a' axes: ['model', 'suite', 'backend'] }");
  EXPECT_EQ(ExplainRows(*catalog, catalog->matrices[0], {{{"push"}}}, {{"backend", "b"}})
                .status()
                .message(),
            "more than 10000 rows have backend=b; name more axes");
}

}  // namespace

}  // namespace muster::catalog
