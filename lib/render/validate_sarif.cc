#include "lib/render/validate_sarif.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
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

Json ResultJson(const checks::Finding& finding) {
  const Location& at = finding.location;
  Json place = {
      {"artifactLocation", {{"uri", Uri(at.path())}}},
      {"region", {{"startLine", std::max(at.line, 1)}, {"startColumn", std::max(at.column, 1)}}}};
  // Brackets would make a link of users' text.
  const std::string text = absl::StrReplaceAll(finding.message, {{"](", "\\]("}});
  return {{"ruleId", finding.check},
          {"level", NameOf(finding.severity)},
          {"message", {{"text", text}}},
          {"locations", Json::array({{{"physicalLocation", std::move(place)}}})}};
}

}  // namespace

std::string FindingsSarif(const checks::Findings& findings) {
  const Json rules = JsonArray(checks::AllChecks(), [](const checks::Check* check) {
    return Json{{"id", check->name}, {"shortDescription", {{"text", check->summary}}}};
  });
  const Json run = {
      {"tool",
       {{"driver", {{"name", "muster-validate"}, {"version", kVersion}, {"rules", rules}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"results", JsonArray(findings.open, ResultJson)}};
  return Dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace muster::render
