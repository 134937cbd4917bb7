// The main promise, on random workflows: "no change" and an open plan hold for every payload.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "lib/base/file_tree.h"
#include "lib/diff/omissions.h"
#include "lib/diff/report.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/planner/sides.h"
#include "tests/support/project.h"
#include "tests/support/random_workflows.h"
#include "tests/support/same_plans.h"

namespace muster::testing {
namespace {

using plan::Job;
using plan::Plan;
using plan::Status;

constexpr int kScenarios = 60;
constexpr uint32_t kEdits = 6;

// MUSTER_SEEDS asks for a longer search.
uint32_t Seeds() {
  const char* text = std::getenv("MUSTER_SEEDS");
  uint32_t seeds = 0;
  return text != nullptr && absl::SimpleAtoi(text, &seeds) ? seeds : 100;
}

std::string Text(const MemoryTree::Files& files) {
  return absl::StrJoin(files, "\n", absl::PairFormatter(":\n"));
}

std::vector<Plan> ConcretePlans(const planner::Project& project, uint32_t seed) {
  return planner::MakePlans(project, ConcreteScenarios(seed, kScenarios)).value();
}

// The jobs that run, and how.
std::set<std::string> Lines(const Plan& plan) {
  std::set<std::string> lines;
  for (const Job& job : plan.jobs) {
    if (job.status == Status::kSkipped) continue;
    std::string line = absl::StrCat(job.Id(), " ", plan::NameOf(job.status), " as ", job.name,
                                    " on ", job.RunnerText());
    for (const plan::Level& level : job.levels)
      absl::StrAppend(&line, " after ", absl::StrJoin(level.needs(), ","));
    lines.insert(line);
  }
  return lines;
}

std::unique_ptr<diff::Report> Diff(const planner::Project& base, const planner::Project& head) {
  const std::array both = {&base, &head};
  auto plans = planner::PlanBothSides(both, AllScenarios(both)).value();
  return diff::Compare({std::move(plans[0]), std::move(plans[1])});
}

// Empty if the plans are equal for each event that diff does not name.
std::string MissedChange(const diff::Report& report, const std::vector<Plan>& before,
                         const std::vector<Plan>& after) {
  for (size_t i = 0; i < before.size(); ++i) {
    if (report.touched_events.contains(before[i].scenario.event)) continue;
    if (Lines(before[i]) == Lines(after[i])) continue;
    return absl::StrCat("on ", before[i].scenario.name, "\n", absl::StrJoin(Lines(before[i]), "\n"),
                        "\nbecomes\n", absl::StrJoin(Lines(after[i]), "\n"));
  }
  return "";
}

TEST(Promise, NoChangeMeansEqualPlansInEveryScenario) {
  uint32_t unchanged = 0;
  uint32_t differing = 0;
  for (uint32_t seed = 1; seed <= Seeds(); ++seed) {
    const MemoryTree::Files files = RandomWorkflows(seed);
    const planner::Project base = LoadProject(files);
    const std::vector<Plan> before = ConcretePlans(base, seed);
    for (uint32_t edit = 1; edit <= kEdits; ++edit) {
      const MemoryTree::Files edited = RandomWorkflows(seed, edit);
      const planner::Project head = LoadProject(edited, {.earlier = &base});
      const std::unique_ptr<diff::Report> report = Diff(base, head);
      if (std::ranges::any_of(report->omissions, [](const diff::Omission& it) {
            return it.kind != diff::Omission::Kind::kBrokenAsBefore;
          }))
        continue;
      const planner::Project alone = LoadProject(edited);
      const std::vector<Plan> after = ConcretePlans(alone, seed);
      EXPECT_EQ(MissedChange(*report, before, after), "")
          << "seed " << seed << ", edit " << edit << "\n"
          << Text(files) << "\nedited:\n"
          << Text(edited);
      unchanged += report->has_changes() ? 0 : 1;
      differing += std::ranges::equal(before, after, {}, Lines, Lines) ? 0 : 1;
    }
  }
  EXPECT_GT(unchanged, Seeds() * kEdits / 5);
  EXPECT_GT(differing, Seeds() * kEdits / 5);
}

// Whether a job of an open plan stands for one of a concrete plan, with all that it claims to know.
bool StandsFor(const Job& open, const Job& concrete) {
  if (open.levels.size() > concrete.levels.size()) return false;
  for (size_t i = 0; i < open.levels.size(); ++i) {
    const plan::Level& level = open.levels[i];
    if (level.job_id != concrete.levels[i].job_id) return false;
    if (!level.row.is_null() && level.row_key != concrete.levels[i].row_key) return false;
  }
  return open.unexpanded || ((!open.name_is_known || open.name == concrete.name) &&
                             (!open.runner || open.runner == concrete.runner));
}

// Empty if the open plan covers the concrete one.
std::string Uncovered(const plan::SharedJobs& open, const Plan& concrete) {
  for (const Job& job : concrete.jobs) {
    if (job.status == Status::kDepends) return job.Id() + " depends, though all values are given";
    if (job.status == Status::kRuns && std::ranges::none_of(open, [&](const Job& it) {
          return it.status != Status::kSkipped && StandsFor(it, job);
        }))
      return job.Id() + " runs, but not so in the open plan";
  }
  for (const Job& job : open) {
    if (job.status == Status::kRuns && !job.unexpanded &&
        std::ranges::none_of(concrete.jobs, [&](const Job& it) {
          return it.status == Status::kRuns && StandsFor(job, it);
        }))
      return job.Id() + " surely runs in the open plan, but not here";
  }
  return "";
}

plan::SharedJobs OpenJobsFor(const plan::Scenario& concrete, const std::vector<Plan>& open) {
  const auto found = std::ranges::find_if(open, [&](const Plan& it) {
    return it.scenario.event == concrete.event &&
           concrete.ref.value_or("").starts_with(it.scenario.ref.value_or(""));
  });
  return found == open.end() ? plan::SharedJobs() : found->jobs;
}

TEST(Promise, AnOpenPlanCoversEveryConcreteOne) {
  std::array<uint32_t, 3> by_status = {};
  for (uint32_t seed = 1; seed <= Seeds() * 3; ++seed) {
    const MemoryTree::Files files = RandomWorkflows(seed);
    const planner::Project project = LoadProject(files);
    const std::vector<Plan> open =
        planner::MakePlans(project, planner::OpenScenarios(std::array{&project})).value();
    for (const Plan& plan : open) {
      ASSERT_TRUE(plan.broken.empty()) << plan.broken[0].cause.message << "\n" << Text(files);
      for (const Job& job : plan.jobs) ++by_status.at(static_cast<size_t>(job.status));
    }
    for (const Plan& concrete : ConcretePlans(project, seed)) {
      const std::string fault = Uncovered(OpenJobsFor(concrete.scenario, open), concrete);
      if (fault.empty()) continue;
      ADD_FAILURE() << fault << "\nseed " << seed << ", on " << concrete.scenario.name << "\n"
                    << Text(files);
      break;
    }
  }
  for (const uint32_t count : by_status) EXPECT_GT(count, Seeds());
}

}  // namespace
}  // namespace muster::testing
