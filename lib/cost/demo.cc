#include "lib/cost/demo.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/file_tree.h"
#include "lib/base/status_macros.h"
#include "lib/history/records.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::cost {
namespace {

constexpr std::string_view kWorkflow = R"(name: models
on:
  pull_request:
  schedule: [{cron: 0 2 * * *}]
jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps: [{run: make lint}]
  unit:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps: [{run: make unit}]
  test:
    if: github.event_name == 'schedule'
    strategy:
      matrix:
        model: [tagger, ranker, detector, segmenter, upscaler]
        backend: [portable, vector, gpu, neural]
        exclude: [{model: tagger, backend: neural}]
    runs-on: ${{ matrix.backend == 'neural' && 'macos-latest' || 'ubuntu-latest' }}
    timeout-minutes: 90
    steps: [{run: make test}]
  sanitizers:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps: [{run: make sanitize}]
)";

constexpr int kDays = 28;
constexpr absl::CivilDay kFirstDay(2026, 3, 2);

double UsualMinutes(const plan::Job& job, int day) {
  const std::map<std::string, double> factors = {{"tagger", 7},
                                                 {"ranker", 12},
                                                 {"detector", 24},
                                                 {"segmenter", 39},
                                                 {"upscaler", day < 9 ? 40 : 62},
                                                 {"portable", 1.9},
                                                 {"vector", 1},
                                                 {"gpu", 0.6},
                                                 {"neural", 0.4}};
  double minutes = job.name == "unit" ? 26 : 1;
  if (job.name == "lint") minutes = 6;
  if (job.name == "sanitizers") minutes = 38;
  for (const auto& [axis, value] : job.AxisValues()) minutes *= factors.at(value);
  return minutes;
}

// Some pull requests have a mistake. The sanitizers find nearly only what the unit tests find too.
bool FindsMistake(const plan::Job& job, int64_t id) {
  if (job.name == "lint") return id % 17 == 3;
  if (job.name == "unit") return id % 11 == 5;
  return id % 22 == 5 || id == 2304;
}

// Pull requests come in two pushes. Their unit job sometimes hangs, and is sometimes flaky.
absl::Status AddRun(const plan::Plan& plan, int day, int64_t id, std::mt19937& random,
                    history::Sink& sink) {
  const bool nightly = plan.scenario.event == plan::kSchedule;
  const history::Time created = history::StartOf(kFirstDay + day) + 7200 +
                                (nightly ? 0 : 21'600 + id % 100 / 2 * 3000 + id % 2 * 1100);
  history::RunRecord run{.id = id,
                         .attempt = 1,
                         .name = "models",
                         .path = plan.jobs[0].get().workflow,
                         .event = plan.scenario.event,
                         .branch = nightly ? "main" : absl::StrCat("topic-", id / 2),
                         .status = "completed",
                         .conclusion = "success",
                         .created = created,
                         .commit = absl::StrCat(id),
                         .head_repository = "example/models"};
  for (int64_t position = 0; position < std::ssize(plan.jobs); ++position) {
    const plan::Job& job = plan.jobs[position];
    if (!job.counts()) continue;
    const history::Time limit = history::Time{*job.timeout_minutes} * 60;
    auto seconds = static_cast<history::Time>(UsualMinutes(job, day) *
                                              static_cast<double>(55 + random() % 10));
    if (job.name == "unit" && random() % 40 == 0) seconds = 2 * limit;
    const history::Time started = created + static_cast<history::Time>(5 + random() % 90);
    history::JobRecord record{id * 100 + position,
                              id,
                              1,
                              job.name,
                              run.name,
                              run.branch,
                              "completed",
                              "success",
                              created,
                              started,
                              started + std::min(seconds, limit + 20),
                              job.runner->front()};
    if (seconds > limit) run.conclusion = record.conclusion = "cancelled";
    if (!nightly && seconds < limit && FindsMistake(job, id)) {
      run.conclusion = record.conclusion = "failure";
    } else if (job.name == "unit" && seconds < limit && random() % 13 == 0) {
      history::JobRecord retry = record;
      retry.id += 50;
      run.attempt = retry.attempt = 2;
      retry.created = retry.started = record.completed + 600;
      retry.completed = retry.started + seconds;
      record.conclusion = "failure";
      RETURN_IF_ERROR(sink.Add(retry));
    }
    RETURN_IF_ERROR(sink.Add(record));
  }
  return sink.Add(run);
}

}  // namespace

MemoryTree::Files DemoFiles() { return {{".github/workflows/models.yml", std::string(kWorkflow)}}; }

absl::Status AddDemoHistory(std::span<const plan::Plan> plans, history::Sink& sink) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the demo is always the same.
  for (int day = 0; day < kDays; ++day) {
    int64_t id = int64_t{day + 1} * 100;
    for (const plan::Plan& plan : plans) {
      const size_t pull_requests = day % 7 < 5 ? 12 + random() % 14 : random() % 4;
      const size_t runs = plan.scenario.event == plan::kSchedule ? 1 : pull_requests;
      for (size_t i = 0; i < runs && !plan.scenario.open; ++i)
        RETURN_IF_ERROR(AddRun(plan, day, id++, random, sink));
    }
  }
  return absl::OkStatus();
}

}  // namespace muster::cost
