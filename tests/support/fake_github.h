#ifndef MUSTER_TESTS_SUPPORT_FAKE_GITHUB_H_
#define MUSTER_TESTS_SUPPORT_FAKE_GITHUB_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/loopback_server.h"

namespace muster::testing {

// The part of GitHub's REST API that a sync uses, for one repository: pages, the cap of 1,000
// results, the hourly quota, former names, and re-runs that keep their place in the list.
class FakeGithub {
 public:
  using Request = LoopbackServer::Request;
  using Response = LoopbackServer::Response;

  struct Run {
    int64_t created = 0;
    int jobs = 1;  // In each attempt. Each takes a minute.
    int attempts = 1;
    std::string conclusion = "success";  // Also of its jobs. Empty while it runs.
    std::string annotation;
    bool deleted = false;
  };

  const std::string& url() const { return server_.url(); }
  void BetweenRequests(const std::function<void()>& work) const { server_.BetweenRequests(work); }

  int64_t repository_id = 7;
  std::string name = "o/r";
  std::string former_name;
  int limit = 5000;
  int remaining = 5000;
  int64_t reset = 0;
  // A run's id is its position, from 1.
  std::vector<Run> runs;
  // May spoil the answer to a request, which it is given with its number, from 1.
  std::function<void(int, Response&)> fault;
  // May drop runs from a list that is filtered by date, as a stale search index does.
  std::function<void(std::vector<std::string>&)> stale;
  int list_depth = 40'000;        // A page beyond so many runs is refused.
  std::vector<Request> requests;  // Those that cost quota.

 private:
  Response Answer(const Request& request);
  Response Route(const Request& request) const;
  std::vector<std::string> ListRuns(const std::string& created) const;
  std::vector<std::string> ListJobs(int64_t id) const;
  Response Paged(const Request& request, std::string_view key, std::span<const std::string> items,
                 size_t cap) const;

  LoopbackServer server_{[this](const Request& request) { return Answer(request); }};
};

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_FAKE_GITHUB_H_
