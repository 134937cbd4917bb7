#include "lib/render/validate_report.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/exclusions.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

using checks::Finding;
using checks::Findings;

std::string Counts(const Findings& findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kNote}) {
    if (const int64_t count = findings.CountOf(severity); count > 0)
      parts.push_back(Count(count, NameOf(severity)));
  }
  std::string text = parts.empty() ? "No findings" : Enumerate(parts);
  if (findings.waived > 0) absl::StrAppend(&text, "; ", findings.waived, " waived");
  if (findings.in_baseline > 0)
    absl::StrAppend(&text, "; ", findings.in_baseline, " in the baseline");
  if (findings.left_baseline > 0)
    absl::StrAppend(&text, "; ", Count(findings.left_baseline, "entry", "entries"),
                    " of the baseline no longer found");
  return text + ".";
}

// Returns a sentence that counts the fixes, after a space, or else nothing.
std::string Fixable(const Findings& findings) {
  const int safe = findings.safe_fixes;
  const int unsafe = findings.unsafe_fixes;
  if (safe + unsafe == 0) return "";
  const bool has_repeats = std::ranges::any_of(
      findings.open, [](const Finding& it) { return it.fix != nullptr && !it.repeats.empty(); });
  const int first = safe > 0 ? safe : unsafe;
  return absl::StrCat(
      safe > 0 ? " --fix can fix " : " --fix --unsafe-fixes can fix ",
      has_repeats ? Count(first, "place") : absl::StrCat(first),
      safe > 0 && unsafe > 0 ? absl::StrCat(", and ", unsafe, " more with --unsafe-fixes.") : ".");
}

void SetSpan(const Location& span, Json& json) {
  SetPlace(span, json);
  if (span.is_span())
    json.update({{"end_line", span.end_line()}, {"end_column", span.end_column()}});
}

Json FixJson(const Fix& fix) {
  return {{"title", fix.title},
          {"safe", fix.safe},
          {"edits", JsonArray(fix.edits, [](const TextEdit& edit) {
             Json json = Json::object();
             SetSpan(edit.span, json);
             json["text"] = edit.text;
             return json;
           })}};
}

std::string CommandData(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"%", "%25"}});
}

std::string CommandProperty(std::string_view text) {
  return absl::StrReplaceAll(CommandData(text), {{":", "%3A"}, {",", "%2C"}});
}

}  // namespace

std::string FindingsText(const Findings& findings, bool all_notes, bool counts_fixes) {
  constexpr int64_t kMostNotes = 10;
  const bool counts_notes = !all_notes && findings.CountOf(Severity::kNote) > kMostNotes;
  std::map<std::string, int> notes;
  std::string text;
  for (const Finding& finding : findings.open) {
    if (counts_notes && finding.severity == Severity::kNote) {
      ++notes[finding.check];
      continue;
    }
    text += FormatDiagnostic({finding.severity, finding.location,
                              absl::StrCat(finding.message, " [", finding.check, "]")});
  }
  if (counts_notes) text += "Notes by check; --notes lists them:\n";
  for (const auto& [check, count] : notes) absl::StrAppendFormat(&text, "%5d %s\n", count, check);
  return absl::StrCat(text, Counts(findings), counts_fixes ? Fixable(findings) : "", "\n");
}

Document FindingsDocument(const Findings& findings) {
  Document document = {Line{Strong(Counts(findings)), Fixable(findings)}};
  if (findings.open.empty()) return document;
  document.emplace_back(Mapped(findings.open, [](const Finding& it) {
    return Item{Line{Strong(NameOf(it.severity)), " ", Name(it.check), ": ", it.message} +=
                Place(it.location)};
  }));
  return document;
}

std::string FindingsJson(const Findings& findings) {
  const auto finding_json = [](const Finding& finding) {
    Json json = {{"check", finding.check},
                 {"severity", absl::AsciiStrToUpper(NameOf(finding.severity))}};
    SetSpan(finding.location, json);
    json["subject"] = finding.subject;
    json["message"] = finding.message;
    if (finding.fix != nullptr) json["fix"] = FixJson(*finding.fix);
    for (const Location& repeat : finding.repeats) SetPlace(repeat, json["also_at"].emplace_back());
    return json;
  };
  return Dump({{"findings", JsonArray(findings.open, finding_json)},
               {"waived", findings.waived},
               {"in_baseline", findings.in_baseline}});
}

std::string FindingsAnnotations(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings.open) {
    const Location& at = finding.location;
    absl::StrAppend(&text,
                    "::", finding.severity == Severity::kNote ? "notice" : NameOf(finding.severity),
                    " file=", CommandProperty(at.path()));
    if (at.is_span()) {
      // GitHub takes columns only within one line.
      const bool has_columns = at.line() == at.end_line();
      absl::StrAppend(&text, ",line=", at.line(),
                      has_columns ? absl::StrCat(",col=", at.column()) : "",
                      ",endLine=", at.end_line(),
                      has_columns ? absl::StrCat(",endColumn=", at.end_column()) : "");
    }
    absl::StrAppend(&text, ",title=", finding.check, "::", CommandData(finding.message), "\n");
  }
  return absl::StrCat(text, Counts(findings), "\n");
}

Document ExclusionsDocument(std::span<const checks::Exclusion> exclusions) {
  if (exclusions.empty()) return {Line{"Nothing is excluded or disabled."}};
  constexpr std::array kTitles = {"Excludes of the catalog", "Excludes of workflows",
                                  "Disabled jobs"};
  Groups<int, Item> by_kind;
  for (const checks::Exclusion& exclusion : exclusions) {
    Item item{Line{Name(exclusion.what)} += Place(exclusion.location)};
    item.details.push_back(
        {{exclusion.reason.empty() ? Faint("no reason given") : Span(exclusion.reason)}});
    Line terms = {exclusion.issue.empty() ? Faint("no issue") : Name(exclusion.issue), ", "};
    if (exclusion.expires.empty()) {
      terms += {Faint("no expiry")};
    } else {
      terms += {exclusion.expired ? Bad("expired on ") : Span("expires on "), exclusion.expires};
    }
    item.details.push_back({terms});
    by_kind[static_cast<int>(exclusion.kind)].push_back(std::move(item));
  }
  return Mapped(by_kind, [&](const auto& it) -> Block {
    return Section{{kTitles.at(it.first)}, {it.second}};
  });
}

namespace {

std::string_view JsonWord(checks::Exclusion::Kind kind) {
  using enum checks::Exclusion::Kind;
  switch (kind) {
    case kCatalogExclude:
      return "CATALOG_EXCLUDE";
    case kMatrixExclude:
      return "MATRIX_EXCLUDE";
    case kDisabledJob:
      return "DISABLED_JOB";
  }
  return "";
}

}  // namespace

std::string ExclusionsJson(std::span<const checks::Exclusion> exclusions) {
  return Dump({{"excludes", JsonArray(exclusions, [](const checks::Exclusion& exclusion) {
                  Json json = {{"kind", JsonWord(exclusion.kind)}, {"what", exclusion.what}};
                  SetPlace(exclusion.location, json);
                  SetIfKnown(json, "reason", exclusion.reason);
                  SetIfKnown(json, "issue", exclusion.issue);
                  SetIfKnown(json, "expires", exclusion.expires);
                  json["expired"] = exclusion.expired;
                  return json;
                })}});
}

namespace {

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

// Identifies a finding among those of its check and file, even if its line moves.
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

Json RegionJson(const Location& at) {
  Json region = {{"startLine", std::max(at.line(), 1)}, {"startColumn", std::max(at.column(), 1)}};
  if (at.is_span()) region.update({{"endLine", at.end_line()}, {"endColumn", at.end_column()}});
  return region;
}

Json SarifFixJson(const Fix& fix) {
  OrderedMap<std::string_view, Json> by_file;
  for (const TextEdit& edit : fix.edits)
    by_file[edit.span.path()].push_back(
        {{"deletedRegion", RegionJson(edit.span)},
         {"insertedContent", {{"text", WithLineEndsOfFile(edit)}}}});
  return {{"description", MessageJson(fix.title)},
          {"artifactChanges", JsonArray(by_file, [](const auto& it) {
             return Json{{"artifactLocation", {{"uri", UriOf(it.first)}}},
                         {"replacements", it.second}};
           })}};
}

Json ResultJson(const checks::Finding& finding, const std::string& fingerprint) {
  const Location& at = finding.location;
  const Json place = {{"artifactLocation", {{"uri", UriOf(at.path())}}},
                      {"region", RegionJson(at)}};
  Json result = {{"ruleId", finding.check},
                 {"level", NameOf(finding.severity)},
                 {"message", MessageJson(finding.message)},
                 {"locations", Json::array({{{"physicalLocation", place}}})},
                 {"partialFingerprints", {{"subject/v1", fingerprint}}}};
  if (finding.fix != nullptr) result["fixes"] = Json::array({SarifFixJson(*finding.fix)});
  return result;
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
