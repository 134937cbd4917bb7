#include "lib/checks/baseline.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/json_file.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/checks/findings.h"
#include "nlohmann/json.hpp"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using nlohmann::json;

json EntryOf(const Finding& finding) {
  // Positions, hints and lists of what else there is change with edits elsewhere.
  static const LazyRE2 kPosition = {R"((\.[a-z]+):\d+(:\d+)?)"};
  static const LazyRE2 kContext = {
      R"((; did you mean |; there (is|are) |: this workflow | on every event of | \((\S+ )?on ).*)"};
  std::string message = finding.message;
  RE2::GlobalReplace(&message, *kPosition, R"(\1)");
  RE2::Replace(&message, *kContext, "");
  return {{"check", finding.check}, {"file", finding.location.path()}, {"message", message}};
}

std::string OneLine(const json& entry) {
  return entry.dump(-1, ' ', false, json::error_handler_t::replace);
}

// Equal for a finding wherever its lines move.
std::string Fingerprint(const Finding& finding) { return OneLine(EntryOf(finding)); }

}  // namespace

std::string WriteBaseline(std::span<const Finding> findings) {
  // One sorted line for each, so that the file merges well.
  std::vector<std::string> lines =
      Mapped(findings, [](const Finding& it) { return "\n  " + Fingerprint(it); });
  std::ranges::sort(lines);
  return absl::StrCat("{\"version\": ", kBaselineVersion, ", \"findings\": [",
                      absl::StrJoin(lines, ","), "\n]}\n");
}

absl::Status ApplyBaseline(const SourceFile& baseline, Findings& findings) {
  ASSIGN_OR_RETURN(const json document, ParseJsonFile(baseline));
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat(baseline.path(), ": ", why));
  };
  if (!document.contains("version") || !document["version"].is_number_integer())
    return refuse("this is not a baseline; write one with --write-baseline");
  if (document["version"] > kBaselineVersion)
    return refuse("this baseline is from a newer release of Muster");
  if (!document.contains("findings") || !document["findings"].is_array())
    return refuse("this baseline has no list of `findings`");

  absl::flat_hash_map<std::string, int> excuses;
  for (const json& entry : document["findings"]) {
    json known;
    for (const char* key : {"check", "file", "message"}) {
      if (!entry.contains(key) || !entry[key].is_string())
        return refuse(
            absl::StrCat("finding ", &entry - &document["findings"][0] + 1, " has no `", key, "`"));
      known[key] = entry[key];
    }
    ++excuses[OneLine(known)];
  }
  findings.in_baseline = static_cast<int>(std::erase_if(
      findings.open, [&](const Finding& it) { return excuses[Fingerprint(it)]-- > 0; }));
  findings.left_baseline = static_cast<int>(document["findings"].size()) - findings.in_baseline;
  return absl::OkStatus();
}

}  // namespace muster::checks
