#include "lib/sync/http.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "curl/curl.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"

namespace muster::sync {
namespace {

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

// Our libcurl does not know where the host keeps them.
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

}  // namespace muster::sync
