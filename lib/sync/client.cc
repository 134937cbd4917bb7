#include "lib/sync/client.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "curl/curl.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/sync/listing.h"
#include "nlohmann/json.hpp"

namespace muster::sync {
namespace {

// An answer is kept in memory, and no real page comes near this size.
constexpr size_t kMaxBodyBytes = size_t{128} << 20;

using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

std::string PartOf(const Url& url, CURLUPart part, unsigned flags) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const absl::Cleanup release = [text] { curl_free(text); };
  return text == nullptr ? "" : text;
}

// NOLINTBEGIN(readability-non-const-parameter): libcurl decides the types of its callbacks.
size_t OnBody(char* bytes, size_t /*one*/, size_t count, void* target) {
  auto* response = static_cast<Response*>(target);
  if (response->body.size() > kMaxBodyBytes) return 0;
  response->body.append(bytes, count);
  return count;
}

size_t OnHeader(char* bytes, size_t /*one*/, size_t count, void* target) {
  auto* response = static_cast<Response*>(target);
  const std::pair<std::string_view, std::string_view> header =
      absl::StrSplit(std::string_view(bytes, count), absl::MaxSplits(':', 1));
  response->headers[absl::AsciiStrToLower(header.first)] =
      absl::StripAsciiWhitespace(header.second);
  return count;
}

// NOLINTEND(readability-non-const-parameter)

// Finds the CA certificates, since the bundled libcurl does not know where the host keeps them.
std::optional<std::string> Certificates() {
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (auto path = Environment(name)) return path;
  }
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (IsReadable(path)) return path;
  }
  return std::nullopt;
}

}  // namespace

// NOLINTBEGIN(google-runtime-int): libcurl's options and results are longs.
Http::Http() : curl_(curl_easy_init()) {
  curl_easy_setopt(curl_, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl_, CURLOPT_ACCEPT_ENCODING, "");
  // A server that stalls must not hang the sync.
  curl_easy_setopt(curl_, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl_, CURLOPT_TIMEOUT, 120L);
  curl_easy_setopt(curl_, CURLOPT_WRITEFUNCTION, OnBody);
  curl_easy_setopt(curl_, CURLOPT_HEADERFUNCTION, OnHeader);
  if (const std::optional<std::string> certificates = Certificates())
    curl_easy_setopt(curl_, CURLOPT_CAINFO, certificates->c_str());
}

Http::~Http() { curl_easy_cleanup(curl_); }

absl::StatusOr<Response> Http::Get(const std::string& url, std::span<const std::string> headers) {
  curl_slist* list = nullptr;
  for (const std::string& header : headers) list = curl_slist_append(list, header.c_str());
  const absl::Cleanup release = [list] { curl_slist_free_all(list); };
  Response response;
  curl_easy_setopt(curl_, CURLOPT_URL, url.c_str());
  // A proxy could read the token of a request that is not encrypted.
  curl_easy_setopt(curl_, CURLOPT_NOPROXY,
                   absl::StartsWithIgnoreCase(url, "https:") ? nullptr : "*");
  curl_easy_setopt(curl_, CURLOPT_HTTPHEADER, list);
  curl_easy_setopt(curl_, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(curl_, CURLOPT_HEADERDATA, &response);
  if (const CURLcode result = curl_easy_perform(curl_); result != CURLE_OK)
    return absl::UnavailableError(curl_easy_strerror(result));
  long status = 0;
  curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &status);
  response.status = static_cast<int>(status);
  return response;
}
// NOLINTEND(google-runtime-int)

std::optional<std::string> OriginOf(const std::string& url) {
  const Url parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_DISALLOW_USER) != CURLUE_OK)
    return std::nullopt;
  const std::string scheme = PartOf(parsed, CURLUPART_SCHEME, 0);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  return absl::AsciiStrToLower(absl::StrCat(scheme, "://", PartOf(parsed, CURLUPART_HOST, 0), ":",
                                            PartOf(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT)));
}

std::string ResolveUrl(const std::string& base, const std::string& link) {
  const Url parsed(curl_url(), curl_url_cleanup);
  curl_url_set(parsed.get(), CURLUPART_URL, base.c_str(), 0);
  return curl_url_set(parsed.get(), CURLUPART_URL, link.c_str(), 0) == CURLUE_OK
             ? PartOf(parsed, CURLUPART_URL, 0)
             : link;
}

namespace {

// These keep an outage or a loop of redirects from using up the quota.
constexpr int kMaxTries = 5;
constexpr int kMaxRedirects = 5;

std::optional<int64_t> NumberIn(const Response& response, const std::string& header) {
  uint32_t number = 0;
  return absl::SimpleAtoi(response.Header(header), &number) ? std::optional<int64_t>(number)
                                                            : std::nullopt;
}

std::string NextLink(const Response& response) {
  const std::string links = response.Header("link");
  for (const std::string_view link : absl::StrSplit(links, '<')) {
    if (absl::StrContains(link, R"(rel="next")"))
      return std::string(link.substr(0, link.find('>')));
  }
  return "";
}

}  // namespace

Client::Client(Access access, std::string_view repository, ClockAndConsole& clock)
    : access_(std::move(access)), clock_(clock) {
  access_.api_url = std::string(absl::StripSuffix(access_.api_url, "/"));
  repository_url_ = UrlOf(repository);
}

std::string Client::UrlOf(std::string_view repository) const {
  return absl::StrCat(access_.api_url, "/repos/", repository);
}

std::string Client::Redacted(std::string_view text) const {
  return access_.token.empty() ? std::string(text)
                               : absl::StrReplaceAll(text, {{access_.token, "***"}});
}

absl::Status Client::Wait(int64_t seconds, std::string_view reason) {
  if (seconds <= 0) return absl::OkStatus();
  if (seconds > access_.max_wait_seconds) {
    return absl::ResourceExhaustedError(
        absl::StrCat(reason, " for another ", Count((seconds + 59) / 60, "minute")));
  }
  clock_.Say(absl::StrCat(reason, "; waiting ", Count(seconds, "second")));
  clock_.Sleep(seconds);
  return absl::OkStatus();
}

absl::StatusOr<Response> Client::Exchange(const std::string& url) {
  std::vector<std::string> headers = {"Accept: application/vnd.github+json",
                                      "X-GitHub-Api-Version: 2022-11-28",
                                      absl::StrCat("User-Agent: muster/", kVersion)};
  if (!access_.token.empty() && OriginOf(url) == OriginOf(access_.api_url))
    headers.push_back("Authorization: Bearer " + access_.token);
  ASSIGN_OR_RETURN(Response response, http_.Get(url, headers));
  if (const std::optional<int64_t> remaining = NumberIn(response, "x-ratelimit-remaining")) {
    const int64_t reserve = (NumberIn(response, "x-ratelimit-limit").value_or(0) + 9) / 10;
    refill_.reset();
    if (*remaining <= reserve) refill_ = NumberIn(response, "x-ratelimit-reset").value_or(0) + 1;
  }
  return response;
}

// This request does not count against the quota. A server with no rate limit answers 404.
void Client::AskForQuota() {
  refill_.reset();
  Exchange(access_.api_url + "/rate_limit").IgnoreError();
}

absl::Status Client::AwaitQuota() {
  constexpr std::string_view kReason = "the last tenth of GitHub's hourly quota is left to others";
  if (requests_ == 0) AskForQuota();
  if (!refill_) return absl::OkStatus();
  RETURN_IF_ERROR(Wait(*refill_ - clock_.Now(), kReason));
  AskForQuota();  // Our clock may be ahead of GitHub's.
  return refill_ ? absl::ResourceExhaustedError(kReason) : absl::OkStatus();
}

absl::StatusOr<Response> Client::Send(const std::string& url) {
  if (requests_ >= access_.max_requests)
    return absl::ResourceExhaustedError(
        absl::StrCat("the budget of ", Count(access_.max_requests, "request"), " is spent"));
  RETURN_IF_ERROR(AwaitQuota());
  ++requests_;
  return Exchange(url);
}

void Client::NoteMove(std::string_view from, const std::string& to) {
  from = from.substr(0, from.find('?'));
  std::string_view moved = std::string_view(to).substr(0, to.find('?'));
  if (absl::ConsumePrefix(&from, repository_url_) && from.starts_with('/') &&
      absl::ConsumeSuffix(&moved, from) && OriginOf(to) == OriginOf(access_.api_url))
    repository_url_ = moved;
}

absl::StatusOr<Response> Client::FollowRedirects(std::string& url) {
  for (int hops = 0; hops <= kMaxRedirects; ++hops) {
    ASSIGN_OR_RETURN(Response response, Send(url));
    if (!Contains(std::array{301, 302, 303, 307, 308}, response.status)) return response;
    std::string target = ResolveUrl(url, response.Header("location"));
    if (response.status == 301) NoteMove(url, target);
    url = std::move(target);
  }
  return absl::FailedPreconditionError(Redacted("too many redirects, the last to " + url));
}

std::optional<int64_t> Client::RateLimit(const Response& response, int earlier_failures) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const std::optional<int64_t> seconds = NumberIn(response, "retry-after")) return seconds;
  const std::optional<int64_t> reset = NumberIn(response, "x-ratelimit-reset");
  if (reset && NumberIn(response, "x-ratelimit-remaining") == 0)
    return std::max<int64_t>(*reset - clock_.Now(), 0) + 1;
  if (response.status == 429 || absl::StrContainsIgnoreCase(response.body, "rate limit"))
    return int64_t{60} << earlier_failures;
  return std::nullopt;
}

absl::Status Client::Refusal(const std::string& url, const Response& response) const {
  const nlohmann::json body =
      nlohmann::json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  const std::string said = body.contains("message") && body["message"].is_string()
                               ? ": " + body["message"].get<std::string>()
                               : "";
  const std::string message =
      Ellipsize(Redacted(absl::StrCat(url, " answered ", response.status, said)), 400);
  if (response.status == 404 || response.status == 410) return absl::NotFoundError(message);
  if (response.status == 403) return absl::PermissionDeniedError(message);
  if (response.status == 401)
    return absl::UnauthenticatedError(message + "; check GH_TOKEN or GITHUB_TOKEN");
  return response.status >= 500 ? absl::UnavailableError(message)
                                : absl::FailedPreconditionError(message);
}

absl::StatusOr<Page> Client::Get(const std::string& url) {
  absl::Status failure;
  for (int tries = 0; tries < kMaxTries; ++tries) {
    if (absl::IsUnavailable(failure)) {
      clock_.Say(absl::StrCat(failure.message(), "; trying again"));
      clock_.Sleep(int64_t{1} << (tries - 1));
    }
    std::string last_url = url;
    absl::StatusOr<Response> response = FollowRedirects(last_url);
    if (!response.ok()) {
      failure = absl::IsUnavailable(response.status())
                    ? Prefixed(Redacted(last_url), response.status())
                    : response.status();
    } else if (const std::optional<int64_t> seconds = RateLimit(*response, tries)) {
      RETURN_IF_ERROR(Wait(*seconds, "GitHub's rate limit applies"));
      failure = absl::ResourceExhaustedError("GitHub keeps answering with a rate limit");
      continue;
    } else if (response->status != 200) {
      failure = Refusal(last_url, *response);
    } else if (IsWholeJson(response->body)) {
      const std::string next = NextLink(*response);
      return Page{std::move(response->body), next.empty() ? "" : ResolveUrl(last_url, next)};
    } else {
      failure = absl::UnavailableError(Redacted(last_url) +
                                       " sent a response that is cut off, or is not JSON");
    }
    if (!absl::IsUnavailable(failure)) break;
  }
  return failure;
}

}  // namespace muster::sync
