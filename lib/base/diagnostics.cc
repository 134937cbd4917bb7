#include "lib/base/diagnostics.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"

namespace muster {
namespace {

// Characters shown on each side of the caret.
constexpr int kContext = 100;

std::string ShowCode(std::string_view code) {
  return Printable(absl::StrReplaceAll(code, {{"\t", "  "}}));
}

std::string Excerpt(const Location& location) {
  const std::string_view line = location.LineText();
  if (line.empty()) return "";
  const auto caret = std::min<size_t>(location.text().begin() - line.begin(), line.size());
  const std::string_view from_caret = line.substr(caret);
  size_t start = caret;
  for (int shown = 0; start > 0 && shown < kContext - 1;)
    shown += ContinuesCharacter(line[--start]) ? 0 : 1;
  const std::string before =
      absl::StrCat(start > 0 ? "..." : "", line.substr(start, caret - start));
  const std::string number = absl::StrCat(location.line());
  const int width = DisplayWidth(ShowCode(Ellipsize(location.FirstLine().text(), kContext)));
  return absl::StrCat("  ", number, " | ", ShowCode(before + Ellipsize(from_caret, kContext)),
                      "\n  ", std::string(number.size(), ' '), " | ",
                      std::string(DisplayWidth(ShowCode(before)), ' '), "^",
                      std::string(std::max(width, 1) - 1, '~'), "\n");
}

}  // namespace

std::string_view NameOf(Severity severity) {
  if (severity == Severity::kError) return "error";
  return severity == Severity::kWarning ? "warning" : "note";
}

std::string FormatDiagnostic(const Diagnostic& diagnostic) {
  const std::string place = diagnostic.location.ToString();
  const std::string headline = absl::StrCat(place, place.empty() ? "" : ": ",
                                            NameOf(diagnostic.severity), ": ", diagnostic.message);
  return DisarmWorkflowCommands(
      absl::StrCat(Printable(headline), "\n", Excerpt(diagnostic.location)));
}

void Diagnostics::Add(Diagnostic diagnostic) {
  std::string key =
      absl::StrCat(diagnostic.location.ToString(), NameOf(diagnostic.severity), diagnostic.message);
  if (!seen_.insert(std::move(key)).second) return;
  if (diagnostic.severity == Severity::kError) ++errors_;
  all_.emplace_back(std::move(diagnostic)).KeepFile();
}

void Diagnostics::Error(Location location, std::string message) {
  Add({Severity::kError, location, std::move(message)});
}

void Diagnostics::Warning(Location location, std::string message) {
  Add({Severity::kWarning, location, std::move(message)});
}

void Diagnostics::AddAll(const Diagnostics& others) {
  for (const Diagnostic& diagnostic : others.all_) Add(diagnostic);
}

std::string Diagnostics::ToString() const {
  std::string text;
  for (const Diagnostic& diagnostic : all_) text += FormatDiagnostic(diagnostic);
  return text;
}

}  // namespace muster
