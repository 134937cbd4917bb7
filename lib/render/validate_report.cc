#include "lib/render/validate_report.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/escape.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/checks/findings.h"
#include "lib/checks/sink.h"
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

std::string CommandData(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"%", "%25"}});
}

std::string CommandProperty(std::string_view text) {
  return absl::StrReplaceAll(CommandData(text), {{":", "%3A"}, {",", "%2C"}});
}

}  // namespace

std::string FindingsText(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings.open) {
    text += FormatDiagnostic({finding.severity, finding.location,
                              absl::StrCat(finding.message, " [", finding.check, "]")});
  }
  return absl::StrCat(text, Counts(findings), "\n");
}

Document FindingsDocument(const Findings& findings) {
  Document document = {Line{Strong(Counts(findings))}};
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
    SetPlace(finding.location, json);
    if (finding.location.is_span()) {
      json["end_line"] = finding.location.end_line();
      json["end_column"] = finding.location.end_column();
    }
    json["subject"] = finding.subject;
    json["message"] = finding.message;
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

}  // namespace muster::render
