#include "lib/render/validate_sarif.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/version.h"
#include "lib/checks/check.h"
#include "lib/checks/findings.h"
#include "lib/checks/sink.h"
#include "lib/render/json.h"

namespace muster::render {
namespace {

std::string Uri(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    if (absl::ascii_isalnum(c) || absl::StrContains("/-._~", c)) {
      uri += c;
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return uri;
}

// Single braces would mark a placeholder, and brackets would make a link of users' text.
Json MessageJson(std::string_view text) {
  return {{"text", absl::StrReplaceAll(text, {{"{", "{{"}, {"}", "}}"}, {"](", "\\]("}})}};
}

Json RuleJson(const checks::Check* check) {
  return {{"id", check->name},
          {"shortDescription", MessageJson(check->summary)},
          {"fullDescription", MessageJson(absl::StrCat(check->summary, " ", check->help))},
          {"help", MessageJson(check->help)}};
}

// Tells a finding from the others of its check and file, wherever its line moves.
class Fingerprints {
 public:
  std::string Next(const checks::Finding& finding) {
    const std::string subject =
        Json(finding.subject).dump(-1, ' ', false, Json::error_handler_t::replace);
    return absl::StrCat(subject, ":", ++counts_[{finding.check, finding.location.path(), subject}]);
  }

 private:
  std::map<std::tuple<std::string_view, std::string_view, std::string>, int> counts_;
};

Json ResultJson(const checks::Finding& finding, const std::string& fingerprint) {
  const Location& at = finding.location;
  Json place = {
      {"artifactLocation", {{"uri", Uri(at.path())}}},
      {"region",
       {{"startLine", std::max(at.line(), 1)}, {"startColumn", std::max(at.column(), 1)}}}};
  if (at.is_span()) {
    place["region"]["endLine"] = at.end_line();
    place["region"]["endColumn"] = at.end_column();
  }
  return {{"ruleId", finding.check},
          {"level", NameOf(finding.severity)},
          {"message", MessageJson(finding.message)},
          {"locations", Json::array({{{"physicalLocation", std::move(place)}}})},
          {"partialFingerprints", {{"subject/v1", fingerprint}}}};
}

}  // namespace

std::string FindingsSarif(const checks::Findings& findings) {
  const Json rules = JsonArray(checks::AllChecks(), RuleJson);
  Fingerprints fingerprints;
  const Json results = JsonArray(findings.open, [&](const checks::Finding& it) {
    return ResultJson(it, fingerprints.Next(it));
  });
  const Json run = {
      {"tool",
       {{"driver", {{"name", "muster-validate"}, {"version", kVersion}, {"rules", rules}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"results", results}};
  return Dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace muster::render
