// A client for GitHub's REST API, and the HTTP layer under it.

#ifndef MUSTER_LIB_SYNC_CLIENT_H_
#define MUSTER_LIB_SYNC_CLIENT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/records.h"

namespace muster::sync {

struct Response {
  // Returns an empty string if there is no such header. `name` must be in lower case.
  std::string Header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }

  int status = 0;
  std::map<std::string, std::string> headers;
  std::string body;
};

// Sends GET requests over one reused connection. The caller, who has the token, follows redirects.
class Http {
 public:
  Http();
  Http(const Http&) = delete;
  Http& operator=(const Http&) = delete;
  ~Http();

  // Fails if no whole answer arrives.
  absl::StatusOr<Response> Get(const std::string& url, std::span<const std::string> headers);

 private:
  void* curl_;
};

// Returns an origin such as "https://host:443", or nullopt unless `url` is HTTP or HTTPS.
std::optional<std::string> OriginOf(const std::string& url);

// Returns where a link in the page at `base` leads.
std::string ResolveUrl(const std::string& base, const std::string& link);

// The clock and the progress output, which tests replace so that they need not wait.
class ClockAndConsole {
 public:
  virtual ~ClockAndConsole() = default;
  virtual history::Time Now() = 0;
  virtual void Sleep(int64_t seconds) = 0;
  virtual void Say(std::string_view progress) = 0;
};

struct Access {
  std::string api_url;
  std::string token;  // May be empty.
  int max_requests = 900;
  int max_wait_seconds = 300;  // For a rate limit to pass.
};

// A successful answer.
struct Page {
  std::string body;
  std::string next;  // The URL of the next page. Empty for the last one.
};

// Sends one request at a time, follows redirects, waits out rate limits and retries temporary
// failures. It leaves a tenth of the hourly quota to others.
class Client {
 public:
  // `repository` is OWNER/NAME.
  Client(Access access, std::string_view repository, ClockAndConsole& clock);

  // Fails with ResourceExhausted if the budget or a rate limit says to continue later, NotFound for
  // what is gone and PermissionDenied for what the token may not read. No error shows the token.
  absl::StatusOr<Page> Get(const std::string& url);

  std::string UrlOf(std::string_view repository) const;
  // This URL changes once the repository is known to have moved, since a redirect costs a request.
  const std::string& repository_url() const { return repository_url_; }

  // Returns the number of requests so far that count against GitHub's limit.
  int requests() const { return requests_; }

 private:
  absl::StatusOr<Response> Exchange(const std::string& url);
  void AskForQuota();
  absl::Status AwaitQuota();
  absl::StatusOr<Response> Send(const std::string& url);
  void NoteMove(std::string_view from, const std::string& to);
  absl::StatusOr<Response> FollowRedirects(std::string& url);
  // Returns how long a response says to wait, if it is a rate limit.
  std::optional<int64_t> RateLimit(const Response& response, int earlier_failures);
  absl::Status Wait(int64_t seconds, std::string_view reason);
  absl::Status Refusal(const std::string& url, const Response& response) const;
  std::string Redacted(std::string_view text) const;

  Access access_;
  ClockAndConsole& clock_;
  std::string repository_url_;
  Http http_;
  int requests_ = 0;
  std::optional<history::Time> refill_;  // When the quota resets, if our share is spent.
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_CLIENT_H_
