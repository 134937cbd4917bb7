#include "tests/support/fake_github.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
  const std::pair<std::string, std::string> range = absl::StrSplit(created, "..");
  std::vector<std::string> listed;
  for (size_t id = runs.size(); id > 0; --id) {
    const Run& run = runs[id - 1];
    const std::string stamp = Timestamp(run.created);
    if (run.deleted || stamp < range.first || (!range.second.empty() && stamp > range.second))
      continue;
    listed.push_back(absl::StrFormat(
        R"({"id": %d, "name": "ci", "event": "push", "run_attempt": %d, %s, "created_at": "%s", "repository": {"id": %d}})",
        id, run.attempts, State(run), stamp, repository_id));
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
  return response;
}

FakeGithub::Response FakeGithub::Route(const Request& request) const {
  const std::string by_id = absl::StrCat("/repositories/", repository_id);
  std::string_view path = request.path;
  if (!former_name.empty() && absl::ConsumePrefix(&path, "/repos/" + former_name)) {
    const std::string query = absl::StrJoin(request.query, "&", absl::PairFormatter("="));
    return {301, "", {{"Location", absl::StrCat(url(), by_id, path, "?", query)}}};
  }
  if (!absl::ConsumePrefix(&path, "/repos/" + name) && !absl::ConsumePrefix(&path, by_id))
    return {404};
  if (path.empty()) return {200, absl::StrFormat(R"({"id": %d})", repository_id)};
  if (path == "/actions/runs") {
    const auto& query = request.query;
    if (std::stoi(query.at("page")) * std::stoi(query.at("per_page")) > list_depth) return {422};
    if (!query.contains("created"))
      return Paged(request, "workflow_runs", ListRuns(""), runs.size());
    std::vector<std::string> found = ListRuns(query.at("created"));
    if (stale) stale(found);
    return Paged(request, "workflow_runs", found, 1000);
  }
  if (absl::ConsumePrefix(&path, "/actions/runs/") && request.query.at("filter") == "all") {
    const int64_t id = std::stoll(std::string(path));
    if (!runs.at(id - 1).deleted) return Paged(request, "jobs", ListJobs(id), kJobIdsPerRun);
  } else if (absl::ConsumePrefix(&path, "/check-runs/")) {
    const Run& run = runs.at(std::stoll(std::string(path)) / kJobIdsPerRun - 1);
    return {200, absl::StrFormat(R"([{"message": "%s"}])", run.annotation)};
  }
  return {404};
}

FakeGithub::Response FakeGithub::Answer(const Request& request) {
  Response response{200, "{}"};
  if (request.path != "/rate_limit") {
    requests.push_back(request);
    --remaining;
    response = Route(request);
    if (fault) fault(static_cast<int>(requests.size()), response);
  }
  response.headers.insert({{"X-RateLimit-Limit", absl::StrCat(limit)},
                           {"X-RateLimit-Remaining", absl::StrCat(remaining)},
                           {"X-RateLimit-Reset", absl::StrCat(reset)}});
  return response;
}

}  // namespace muster::testing
