#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "tests/support/project.h"
#include "tests/support/same_plans.h"

namespace muster::testing {
namespace {

constexpr int kSeeds = 200;

// A random repository, as choices that can be changed one at a time and written in any order.
class Repository {
 public:
  explicit Repository(std::mt19937& random) : choices_(80) {
    std::ranges::generate(choices_, std::ref(random));
  }

  void Mutate(std::mt19937& random) {
    for (size_t edits = 1 + random() % 6; edits > 0; --edits)
      choices_[random() % choices_.size()] = random();
  }

  MemoryTree::Files Files(bool reversed = false) {
    next_ = 0;
    reversed_ = reversed;
    MemoryTree::Files files;
    files[".github/workflows/called.yml"] = absl::StrCat(
        "on: {workflow_call: {inputs: {minutes: {type: number}, ref: {type: string}}, "
        "outputs: {o: {value: '${{ jobs.inner.outputs.o }}'}}}}\njobs: "
        "{inner: {runs-on: x, steps: [], timeout-minutes: '${{ inputs.minutes }}', ",
        Outputs("inputs.ref"), ", if: \"", MergeStage(),
        "\"}, alert: {needs: inner, runs-on: x, steps: [], if: \"",
        Pick({"true", "failure()", "always()", "vars.C || !vars.C"}), "\"}}");
    for (const char* name : {"a", "b"}) {
      const std::string on = List({"pull_request: {paths: [src/**]}",
                                   "push: {branches: [main, v*]}", "schedule: [{cron: 0 2 * * *}]"},
                                  "workflow_dispatch: {}");
      files[absl::StrCat(".github/workflows/", name, ".yml")] =
          absl::StrCat("on: {", on, "}\njobs: {",
                       Joined({Job("one"), Job("two"), Job("three"), Follower()}), "}");
    }
    return files;
  }

  planner::Project Load(bool reversed = false) { return LoadProject(Files(reversed)); }

 private:
  uint32_t Next() { return choices_[next_++ % choices_.size()]; }

  std::string Pick(const std::vector<std::string>& options) {
    return options[Next() % options.size()];
  }

  std::string Joined(std::vector<std::string> items) const {
    if (reversed_) std::ranges::reverse(items);
    return absl::StrJoin(items, ", ");
  }

  std::string List(std::vector<std::string> optional, const std::string& always) {
    std::erase_if(optional,
                  [bits = Next()](const std::string&) mutable { return (bits >>= 1) % 2 == 0; });
    optional.push_back(always);
    return Joined(optional);
  }

  std::string MergeStage() {
    return Pick({"true", "true", "github.event_name != 'push'", "vars.A == 'x'",
                 "vars.A == 'x' || vars.B", "github.ref_name == 'main'",
                 "contains(github.event.pull_request.labels.*.name, 'x')"});
  }

  std::string Outputs(const std::string& read) {
    return absl::StrCat("outputs: {o: '${{ ",
                        Pick({read, "github.event_name", "steps.s.outputs.o", "vars.A"}), " }}'}");
  }

  std::string Follower() {
    return absl::StrCat(
        "last: {needs: one, if: \"",
        Pick({"true", "always()", "needs.one.outputs.o == 'push'", "!failure() && vars.B"}),
        "\", name: 'after ${{ needs.one.outputs.o }} ${{ needs.one.result }}', ",
        Pick({"runs-on: x, steps: []",
              "uses: o/n/.github/workflows/w.yml@v1, with: {a: '${{ github.ref }}'}"}),
        "}");
  }

  std::string Job(const std::string& id) {
    const std::string product =
        absl::StrCat("{os: [", List({"mac", "win"}, "lin"), "], v: [", List({"1", "2"}, "3"), "]}");
    const std::string rows = absl::StrCat(
        "{include: [",
        List({"{m: a, t: 5}", "{m: a, t: 6}", "{m: b, t: 5}", "{m: b, t: 5}", "{m: c, k: 1}"},
             "{m: d, t: 7}"),
        "]}");
    const std::string matrix = Pick({product, rows, rows, "'${{ fromJSON(vars.M) }}'"});
    const std::string minutes = Pick({"10", "'${{ matrix.t || 20 }}'",
                                      "\"${{ github.event_name == 'schedule' && 90 || 30 }}\""});
    const std::string work = Pick(
        {absl::StrCat("runs-on: [", List({"big"}, "x"), "], steps: [], ", Outputs("github.ref"),
                      ", timeout-minutes: ", minutes),
         absl::StrCat(
             "uses: ./.github/workflows/called.yml, with: {ref: '${{ github.ref }}', minutes: ",
             minutes, "}")});
    return absl::StrCat(id, ": {if: \"", MergeStage(), "\", strategy: {matrix: ", matrix, "}, ",
                        work, "}");
  }

  std::vector<uint32_t> choices_;
  size_t next_ = 0;
  bool reversed_ = false;
};

std::unique_ptr<diff::Report> Compare(const planner::Project& base, const planner::Project& head) {
  const std::vector<plan::Scenario> scenarios = AllScenarios(std::array{&base, &head});
  return diff::Compare(
      {planner::MakePlans(base, scenarios).value(), planner::MakePlans(head, scenarios).value()});
}

// Each change as "scenario: old id > new id", or the other way round.
std::multiset<std::string> Changes(const diff::Report& report, bool mirrored) {
  std::multiset<std::string> changes;
  for (const diff::ScenarioDiff& diff : report.scenarios) {
    const auto add = [&](const std::string& from, const std::string& to) {
      changes.insert(absl::StrCat(diff.scenario.name, ": ", mirrored ? to : from, " > ",
                                  mirrored ? from : to));
    };
    for (const plan::Job* job : diff.added) add("", job->Id());
    for (const plan::Job* job : diff.removed) add(job->Id(), "");
    for (const diff::Change& change : diff.changed) add(change.before->Id(), change.after->Id());
  }
  return changes;
}

TEST(DiffProperty, ASelfDiffIsEmptyInAnyOrder) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    Repository repository(random);
    const planner::Project project = repository.Load();
    ASSERT_EQ(project.library.Problems().ToString(), "");
    EXPECT_FALSE(Compare(project, project)->has_changes()) << seed;
    const planner::Project reordered = repository.Load(/*reversed=*/true);
    EXPECT_THAT(Changes(*Compare(project, reordered), false), ::testing::IsEmpty()) << seed;
  }
}

TEST(DiffProperty, AReversedDiffMirrors) {
  int with_changes = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    Repository repository(random);
    const planner::Project one = repository.Load();
    repository.Mutate(random);
    const planner::Project other = repository.Load();
    const std::unique_ptr<diff::Report> forward = Compare(one, other);
    EXPECT_EQ(Changes(*forward, false), Changes(*Compare(other, one), true)) << seed;
    with_changes += forward->has_changes() ? 1 : 0;
    for (const diff::ScenarioDiff& diff : forward->scenarios) {
      if (diff.scenario.open) continue;
      EXPECT_EQ(
          diff.before.jobs() + diff.before.unexpanded + diff.added.size() - diff.removed.size(),
          diff.after.jobs() + diff.after.unexpanded)
          << seed;
    }
  }
  EXPECT_GT(with_changes, kSeeds / 2);
}

TEST(DiffProperty, TheMemoAndThreadsChangeNoPlan) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    const planner::Project project = Repository(random).Load();
    EXPECT_EQ(DifferenceFromShortCuts(project), "") << seed;
  }
}

TEST(DiffProperty, SharingChangesNoPlan) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    Repository repository(random);
    const MemoryTree::Files base = repository.Files();
    repository.Mutate(random);
    EXPECT_EQ(DifferenceFromSharing(base, repository.Files()), "") << seed;
  }
}

}  // namespace
}  // namespace muster::testing
