#include "lib/checks/baseline.h"

#include <algorithm>
#include <cstddef>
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
#include "lib/checks/baseline_v1.h"
#include "lib/checks/findings.h"
#include "lib/checks/sink.h"
#include "nlohmann/json.hpp"

namespace muster::checks {
namespace {

using nlohmann::json;

template <typename Json>
std::string OneLine(const Json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string EntryLine(const Finding& finding) {
  return "\n  " + OneLine(nlohmann::ordered_json{{"check", finding.check},
                                                 {"file", finding.location.path()},
                                                 {"subject", finding.subject},
                                                 {"message", finding.message}});
}

// The name of a member that the entry must have and lacks, or an empty string.
std::string_view MissingMember(const json& entry, bool has_subjects) {
  const auto lacks_text = [&](const char* key) {
    return !entry.contains(key) || !entry[key].is_string();
  };
  if (lacks_text("check")) return "check";
  if (lacks_text("file")) return "file";
  if (!has_subjects) return lacks_text("message") ? "message" : "";
  return entry.contains("subject") && entry["subject"].is_object() ? "" : "subject";
}

V1Entry ReadV1Entry(const json& entry) {
  return {entry["check"].get<std::string>(), entry["file"].get<std::string>(),
          entry["message"].get<std::string>()};
}

void RemoveBySubject(const json& entries, std::vector<Finding>& findings) {
  absl::flat_hash_map<std::string, int> unused;
  for (const json& entry : entries)
    ++unused[OneLine(json::array({entry["check"], entry["file"], entry["subject"]}))];
  std::erase_if(findings, [&](const Finding& it) {
    return unused[OneLine(json::array({it.check, it.location.path(), it.subject}))]-- > 0;
  });
}

}  // namespace

std::string WriteBaseline(std::span<const Finding> findings) {
  // One sorted line for each, so that the file merges well.
  std::vector<std::string> lines = Mapped(findings, EntryLine);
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
  const json& entries = document["findings"];
  const bool has_subjects = document["version"] > 1;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (const std::string_view member = MissingMember(entries[i], has_subjects); !member.empty())
      return refuse(absl::StrCat("finding ", i + 1, " has no `", member, "`"));
  }

  const size_t before = findings.open.size();
  if (has_subjects) {
    RemoveBySubject(entries, findings.open);
  } else {
    RemoveExcused(Mapped(entries, ReadV1Entry), findings.open);
  }
  findings.in_baseline = static_cast<int>(before - findings.open.size());
  findings.left_baseline = static_cast<int>(entries.size()) - findings.in_baseline;
  return absl::OkStatus();
}

}  // namespace muster::checks
