#include "lib/checks/baseline.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/json_file.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"
#include "nlohmann/json.hpp"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using nlohmann::json;

// Version 1 of the baseline has no subjects, only messages in the words of release 0.1.
struct V1Entry {
  std::string check;
  std::string file;
  std::string message;
};

struct Wording {
  std::string_view check;
  std::string_view start;
};

// These patterns match the start of release 0.1's messages, so they never change. A named group
// captures the subject's part of that name, except `said`: it captures the user's own text, which
// is in no subject and which today's message must still contain.
constexpr auto kWordings = std::to_array<Wording>({
    {"all-rows-excluded", "every row of job '(?P<job>.*)' can be"},
    {"always-true-if", "the `if` of job '(?P<job>.*)' is always"},
    {"dead-exclude", "the exclude (?P<exclude>.*?) never matches"},
    {"duplicate-row", "the row (?P<row>.*) is a duplicate"},
    {"duplicate-row", "(?P<axis>.*?) lists (?P<value>.*) twice"},
    {"empty-matrix", "matrix '(?P<matrix>.*)' is empty"},
    {"exclude-without-issue", R"(this exclude has .*? \((?P<said>.*)\))"},
    {"expired-exclude", R"(this exclude expired on (?P<expires>.*?), .*? \((?P<said>.*)\))"},
    {"idle-rule", R"(this (?P<rule>\w+) )"},
    {"impossible-cron", "the cron is never '(?P<cron>.*)'"},
    {"impossible-event", "(?:there is no event|the event is never) '(?P<event>.*?)'"},
    {"include-undoes-exclude", "the include (?P<include>.*?) brings back"},
    {"missing-job", "(?P<workflow>.*?) has no job '(?P<job>.*)'"},
    {"name-collision", "rows of job (?P<job>.*?) collide"},
    {"name-collision", ".*?the check name '(?P<name>.*)'"},
    {"override-conflict", ".* conflict on the (?P<setting>.*?) of (?P<said>.*); this one"},
    {"oversized-matrix", R"(matrix '(?P<matrix>.*)' has \d+ jobs on)"},
    {"registry-drift", "(?P<axis>.*?) '(?P<value>.*)' is (?:not in|missing from)"},
    {"replaced-include", "the include (?P<include>.*?) has no effect"},
    {"required-check-missing", R"(.*?'(?P<name>.*?)' (?:on a|in the) (?P<gate>\w+ \w+))"},
    {"required-check-pending", R"(.*?'(?P<name>.*?)' can stay pending \w+ \w+ (?P<gate>\w+ \w+))"},
    {"schedule-cancels-push", "a scheduled run"},
    {"timeout-too-long", R"(a timeout of (?P<minutes>\d+))"},
    {"uncovered-value", "(?P<axis>.*?) '(?P<value>.*)' is left"},
    {"undeclared-flow", "the catalog declares no flow '(?P<flow>.*)'"},
    {"undeclared-runner", "the catalog declares no runner '(?P<label>.*)'"},
    {"unreachable-job", "job '(?P<job>.*)' never runs"},
    {"unread-input", "(?P<workflow>.*?) never reads input '(?P<input>.*)'"},
    {"unread-input", "(?P<trigger>.*?) input '(?P<input>.*)' is never read"},
    {"unused-waiver", R"(this waiver of (?P<check>.*?) is unused.*? \((?P<said>.*)\))"},
    {"unused-waiver", "this waiver names an unknown check '(?P<check>.*?)'"},
    {"version-as-number", R"((?P<key>.*) (?P<number>\S+) is read as)"},
});

// Returns a message as version 1 stored it, without line numbers, hints and lists of alternatives.
std::string AsStored(std::string message) {
  static const LazyRE2 kPosition = {R"((\.[a-z]+):\d+(:\d+)?)"};
  static const LazyRE2 kContext = {
      R"((; did you mean |; there (is|are) |: this workflow | on every event of | \((\S+ )?on ).*)"};
  RE2::GlobalReplace(&message, *kPosition, R"(\1)");
  RE2::Replace(&message, *kContext, "");
  return message;
}

// Returns the parts of the subject that the entry's message names, or nothing if no pattern
// matches.
std::optional<Subject> ReadSubject(const V1Entry& entry) {
  for (const Wording& wording : kWordings) {
    if (wording.check != entry.check) continue;
    const RE2 pattern(absl::StrCat("(?s)", wording.start));
    std::vector<std::string_view> groups(pattern.NumberOfCapturingGroups() + 1);
    if (!pattern.Match(entry.message, 0, entry.message.size(), RE2::ANCHOR_START, groups.data(),
                       static_cast<int>(groups.size())))
      continue;
    Subject subject;
    for (const auto& [name, group] : pattern.NamedCapturingGroups()) subject[name] = groups[group];
    return subject;
  }
  return std::nullopt;
}

bool IsAbout(const Finding& finding, const Subject& subject_parts) {
  return std::ranges::all_of(subject_parts, [&](const auto& part) {
    const auto& [name, text] = part;
    if (name == "said") return absl::StrContains(finding.message, text);
    const auto own = finding.subject.find(name);
    // Quote() shortens long text, so the message may have only the start of the value.
    return own != finding.subject.end() &&
           (own->second == text || Quote(own->second) == absl::StrCat("'", text, "'"));
  });
}

// Returns the quoted words and the file names in a message, which a rewording keeps.
std::set<std::string> NamesIn(std::string_view message) {
  static const LazyRE2 kName = {R"(\B'([^']+)'|`([^`]+)`|([\w./-]+\.(?:ya?ml|txtpb)))"};
  std::set<std::string> names;
  for (std::string quoted, code, file;
       RE2::FindAndConsume(&message, *kName, &quoted, &code, &file);)
    names.insert(absl::StrCat(quoted, code, file));
  return names;
}

size_t CommonPrefixLength(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

// A finding whose message equals that of no entry.
struct Candidate {
  size_t position = 0;
  std::set<std::string> names;
};

// Removes at most one finding for each entry: one with that message, or else one that is about what
// the message names.
void RemoveExcused(std::span<const V1Entry> entries, std::vector<Finding>& findings) {
  std::map<std::tuple<std::string, std::string, std::string>, int> unused;
  for (const V1Entry& entry : entries) ++unused[{entry.check, entry.file, entry.message}];

  // Equal messages go first, so that no entry takes the finding of another.
  std::vector<bool> excused(findings.size());
  std::map<std::pair<std::string, std::string>, std::vector<Candidate>> candidates;
  for (size_t i = 0; i < findings.size(); ++i) {
    const std::string file(findings[i].location.path());
    const std::string message = AsStored(findings[i].message);
    excused[i] = unused[{findings[i].check, file, message}]-- > 0;
    if (!excused[i]) candidates[{findings[i].check, file}].push_back({i, NamesIn(message)});
  }

  for (const V1Entry& entry : entries) {
    std::vector<Candidate>& left = candidates[{entry.check, entry.file}];
    if (unused[{entry.check, entry.file, entry.message}]-- <= 0 || left.empty()) continue;
    const std::optional<Subject> subject_parts = ReadSubject(entry);
    const std::set<std::string> names = NamesIn(entry.message);
    const auto fits = [&](const Candidate& it) {
      return subject_parts ? IsAbout(findings[it.position], *subject_parts)
                           : !names.empty() && std::ranges::includes(it.names, names);
    };
    // If several findings fit, the one whose message starts most like the entry's is meant.
    const auto match = std::ranges::max_element(left, {}, [&](const Candidate& it) {
      return fits(it)
                 ? 1 + CommonPrefixLength(AsStored(findings[it.position].message), entry.message)
                 : 0;
    });
    if (!fits(*match)) continue;
    excused[match->position] = true;
    left.erase(match);
  }

  std::vector<Finding> open;
  for (size_t i = 0; i < findings.size(); ++i) {
    if (!excused[i]) open.push_back(std::move(findings[i]));
  }
  findings = std::move(open);
}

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

// Returns the name of a required member that the entry lacks, or an empty string.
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
  // Each finding gets one line, in sorted order, so that the file merges well.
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
