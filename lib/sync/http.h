#ifndef MUSTER_LIB_SYNC_HTTP_H_
#define MUSTER_LIB_SYNC_HTTP_H_

#include <map>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"

namespace muster::sync {

struct Response {
  // Empty if there is no such header. `name` is in lower case.
  std::string Header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }

  int status = 0;
  std::map<std::string, std::string> headers;
  std::string body;
};

// GET requests over one reused connection. Redirects are left to the caller, who holds the token.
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

// "https://host:443", or nothing unless it is an HTTP or HTTPS URL.
std::optional<std::string> OriginOf(const std::string& url);

// Where a link in the page at `base` leads.
std::string ResolveUrl(const std::string& base, const std::string& link);

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_HTTP_H_
