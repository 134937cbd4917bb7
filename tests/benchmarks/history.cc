// usage: history [RECORDS]
// Compares a whole cost report on full REST job records with jq summing their durations.

#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "lib/base/date.h"
#include "tests/benchmarks/measure.h"
#include "tests/support/scratch.h"

namespace muster::testing {
namespace {

// With the members and the typical size of GitHub's: 50 jobs to a run, and 8 steps to a job.
std::string Record(int64_t number) {
  const int64_t id = 80'000'000'000 + number;
  const int64_t run = 28'000'000'000 + number / 50;
  const int64_t created = 1'780'000'000 + number / 50 * 390;
  const std::string start = Timestamp(created + 5 + number % 90);
  const std::string end = Timestamp(created + 120 + number * 7919 % 3000);
  std::vector<std::string> steps;
  for (int step = 1; step <= 8; ++step) {
    steps.push_back(absl::StrFormat(
        R"({"name":"Run the step number %d","status":"completed","conclusion":"success","number":%d,"started_at":"%s","completed_at":"%s"})",
        step, step, start, end));
  }
  const std::string api = "https://api.github.com/repos/octo-org/octo-repo";
  return absl::StrFormat(
      R"({"id":%1$d,"run_id":%2$d,"workflow_name":"workflow %3$d","head_branch":"branch-%4$d","run_url":"%5$s/actions/runs/%2$d",)"
      R"("run_attempt":1,"node_id":"CR_kwDOLT-Zis8AAAAT%1$x","head_sha":"%2$040x","url":"%5$s/actions/jobs/%1$d",)"
      R"("html_url":"https://github.com/octo-org/octo-repo/actions/runs/%2$d/job/%1$d","status":"completed","conclusion":"%6$s",)"
      R"*("created_at":"%7$s","started_at":"%8$s","completed_at":"%9$s","name":"test (model-%10$d, portable)","steps":[%11$s],)*"
      R"("check_run_url":"%5$s/check-runs/%1$d","labels":["ubuntu-latest"],"runner_id":%1$d,"runner_name":"GitHub Actions %1$d",)"
      R"("runner_group_id":0,"runner_group_name":"GitHub Actions"})",
      id, run, run % 20, run % 500, api, number % 23 == 0 ? "cancelled" : "success",
      Timestamp(created), start, end, number % 50, absl::StrJoin(steps, ","));
}

void Run(int64_t records) {
  const Scratch folder;
  std::ofstream file(folder.Path("jobs.jsonl"));
  for (int64_t number = 0; number < records; ++number) file << Record(number) << '\n';
  std::cout << absl::StrFormat("%d records, %d MB\n", records,
                               static_cast<int64_t>(file.tellp()) >> 20);
  file.close();
  const std::vector<Measurement> measured = Measure(
      folder.root(),
      {{Runfile("../muster_test_tools/env/bin/jq"), "-n",
        "reduce inputs as $j (0; . + ($j.completed_at | fromdate) - ($j.started_at | fromdate))",
        "jobs.jsonl"},
       {Runfile("tools/cost"), "--history", "jobs.jsonl", "--format", "json"}},
      /*rounds=*/1);
  PrintRow("jq", measured[0]);
  PrintRow(
      "cost", measured[1],
      absl::StrFormat("%.2f of jq's time", measured[1].milliseconds / measured[0].milliseconds));
}

}  // namespace

}  // namespace muster::testing

int main(int argc, char** argv) {
  muster::testing::Run(argc > 1 ? std::stoll(argv[1]) : 1'000'000);
}
