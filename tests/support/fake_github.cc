#include "tests/support/fake_github.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/date.h"

namespace muster::testing {
namespace {

constexpr int64_t kJobIdsPerRun = 100'000;

std::string State(const FakeGithub::Run& run) {
  return run.conclusion.empty()
             ? R"("status": "in_progress", "conclusion": null)"
             : absl::StrFormat(R"("status": "completed", "conclusion": "%s")", run.conclusion);
}

}  // namespace

std::vector<std::string> FakeGithub::ListRuns(const std::string& created) const {
  const std::pair<std::string, std::string> range =
      absl::StrSplit(absl::StripPrefix(created, "%3E%3D"), "..");
  std::vector<std::string> listed;
  for (size_t id = runs.size(); id > 0; --id) {
    const Run& run = runs[id - 1];
    const std::string stamp = Timestamp(run.created);
    if (stamp < range.first || (!range.second.empty() && stamp > range.second)) continue;
    listed.push_back(absl::StrFormat(
        R"({"id": %d, "name": "ci", "event": "push", "run_attempt": %d, %s, "created_at": "%s"})",
        id, run.attempts, State(run), stamp));
  }
  return listed;
}

std::vector<std::string> FakeGithub::ListJobs(int64_t id) const {
  const Run& run = runs.at(id - 1);
  std::vector<std::string> listed;
  for (int i = 0; i < run.jobs * run.attempts; ++i) {
    const int attempt = i / run.jobs + 1;
    const int64_t start = run.created + int64_t{attempt} * 600;
    listed.push_back(absl::StrFormat(
        R"({"id": %d, "run_id": %d, "run_attempt": %d, "name": "job %d", %s, "runner_id": 1, "started_at": "%s", "completed_at": %s})",
        id * kJobIdsPerRun + i, id, attempt, i % run.jobs, State(run), Timestamp(start),
        run.conclusion.empty() ? "null" : absl::StrCat("\"", Timestamp(start + 60), "\"")));
  }
  return listed;
}

FakeGithub::Response FakeGithub::Paged(const Request& request, std::string_view key,
                                       std::span<const std::string> items, size_t cap) const {
  std::map<std::string, std::string> query = request.query;
  const size_t size = std::stoul(query.try_emplace("per_page", "30").first->second);
  const size_t page = std::stoul(query.try_emplace("page", "1").first->second);
  const size_t reachable = std::min(items.size(), cap);
  const size_t first = std::min((page - 1) * size, reachable);
  Response response{
      .body = absl::StrFormat(
          R"({"total_count": %d, "%s": [%s]})", items.size(), key,
          absl::StrJoin(items.subspan(first, std::min(size, reachable - first)), ","))};
  query["page"] = absl::StrCat(page + 1);
  if (first + size < reachable)
    response.headers["Link"] = absl::StrFormat(R"(<%s%s?%s>; rel="next")", url(), request.path,
                                               absl::StrJoin(query, "&", absl::PairFormatter("=")));
  response.headers["ETag"] = absl::StrCat("\"", std::hash<std::string>()(response.body), "\"");
  const auto known = request.headers.find("if-none-match");
  return known != request.headers.end() && known->second == response.headers["ETag"] ? Response{304}
                                                                                     : response;
}

FakeGithub::Response FakeGithub::Answer(const Request& request) {
  requests.push_back(request);
  Response response{404, R"({"message": "Not Found"})"};
  std::string_view path = request.path;
  if (path == "/repos/o/r/actions/runs") {
    response = Paged(request, "workflow_runs", ListRuns(request.query.at("created")), 1000);
  } else if (absl::ConsumePrefix(&path, "/repos/o/r/actions/runs/") &&
             request.query.at("filter") == "all") {
    response = Paged(request, "jobs", ListJobs(std::stoll(std::string(path))), kJobIdsPerRun);
  } else if (absl::ConsumePrefix(&path, "/repos/o/r/check-runs/")) {
    response = {200, absl::StrFormat(
                         R"([{"message": "%s"}])",
                         runs.at(std::stoll(std::string(path)) / kJobIdsPerRun - 1).annotation)};
  }
  if (fault) fault(static_cast<int>(requests.size()), response);
  return response;
}

}  // namespace muster::testing
