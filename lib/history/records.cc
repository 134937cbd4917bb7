#include "lib/history/records.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "lib/base/unicode.h"

namespace muster::history {

using simdjson::SUCCESS;
using simdjson::dom::element;

Cause CauseIn(std::string_view annotations) {
  // A job that ran out of time can be cancelled again while it winds down, so that comes first.
  constexpr std::array<std::pair<std::string_view, Cause>, 7> kPhrases = {{
      {"has exceeded the maximum execution time", Cause::kTimeout},
      {"Canceling since a higher priority waiting request", Cause::kSuperseded},
      {"The strategy configuration was canceled because", Cause::kFailFast},
      {"The job was canceled because", Cause::kFailFast},
      {"The run was canceled by", Cause::kManual},
      {"The job was not acquired by Runner", Cause::kRunnerLost},
      {"The runner has received a shutdown signal", Cause::kRunnerLost},
  }};
  for (const auto& [phrase, cause] : kPhrases) {
    if (absl::StrContains(annotations, phrase)) return cause;
  }
  return Cause::kUnknown;
}

int LimitIn(std::string_view annotations) {
  constexpr std::string_view kPhrase = "maximum execution time of ";
  const size_t found = annotations.find(kPhrase);
  if (found == std::string_view::npos) return 0;
  // "1h30m0s", and formerly "90 minutes".
  const std::string_view rest = annotations.substr(found + kPhrase.size());
  const std::string_view word = rest.substr(0, rest.find_first_of(" .\n"));
  int64_t minutes = 0;
  if (absl::Duration limit; !absl::SimpleAtoi(word, &minutes) && absl::ParseDuration(word, &limit))
    minutes = limit / absl::Minutes(1);
  return minutes > 0 && std::in_range<uint16_t>(minutes) ? static_cast<int>(minutes) : 0;
}

Time StartOf(absl::CivilDay day) { return (day - absl::CivilDay(1970)) * kDay; }

absl::CivilDay DayOf(Time time) { return absl::CivilDay(absl::CivilSecond(1970) + time); }

namespace {

// Each reader returns false for a value of the wrong type.
bool Get(element value, std::string& text) {
  std::string_view view;
  if (value.get(view) != SUCCESS) return false;
  text = view;
  return true;
}

bool Get(element value, int64_t& number) {
  std::string_view digits;
  return (value.get(number) == SUCCESS ||
          (value.get(digits) == SUCCESS && absl::SimpleAtoi(digits, &number))) &&
         number >= 0;
}

// Parses GitHub's own time format. The general parser would take most of an import's time.
std::optional<absl::CivilSecond> ParsePlainTime(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00Z";
  const auto fits = [](char c, char shape) {
    return shape == '0' ? absl::ascii_isdigit(c) : c == shape;
  };
  if (!std::ranges::equal(text, kShape, fits)) return std::nullopt;
  const auto pair = [&](size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const absl::CivilSecond time(pair(0) * 100 + pair(2), pair(5), pair(8), pair(11), pair(14),
                               pair(17));
  const bool exists = time.month() == pair(5) && time.day() == pair(8) && time.hour() == pair(11) &&
                      time.minute() == pair(14);
  return exists ? std::optional(time) : std::nullopt;
}

bool GetTime(element value, Time& time) {
  std::string_view text;
  if (value.get(text) != SUCCESS) return false;
  if (const std::optional<absl::CivilSecond> plain = ParsePlainTime(text)) {
    time = *plain - absl::CivilSecond(1970);
  } else if (absl::Time parsed; absl::ParseTime(
                 absl::RFC3339_full, absl::StrReplaceAll(text, {{" ", "T"}}), &parsed, nullptr)) {
    time = absl::ToUnixSeconds(parsed);
  } else if (!text.empty()) {
    return false;
  }
  // gh writes the year 1 for null.
  time = std::max<Time>(time, 0);
  // A later date is a mistake, and would stretch the days that a report spans.
  return time < StartOf(absl::CivilDay(2200));
}

// Reads an array of strings, or the `message` of each object.
bool GetLines(element value, std::string& lines) {
  simdjson::dom::array items;
  if (value.get(items) != SUCCESS) return false;
  for (const element item : items) {
    std::string_view text;
    if (item.get(text) != SUCCESS && item["message"].get(text) != SUCCESS) return false;
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", text);
  }
  return true;
}

// A URL ends in OWNER/NAME/actions/runs/ID or the like. `gh` gives a job's run id only there.
bool GetAddress(element url, Fields& fields) {
  constexpr std::string_view kRuns = "/actions/runs/";
  std::string_view text;
  const size_t end = url.get(text) == SUCCESS ? text.rfind("/actions/") : std::string_view::npos;
  if (end == std::string_view::npos || end == 0) return true;
  const size_t name = text.rfind('/', end - 1);
  if (fields.job.repository.empty() && name != std::string_view::npos && name > 0) {
    const size_t owner = text.rfind('/', name - 1) + 1;
    fields.job.repository = text.substr(owner, end - owner);
  }
  fields.job.server = text.substr(0, text.find('/', std::string_view("https://").size()));
  text.remove_prefix(end);
  if (fields.job.run_id == 0 && absl::ConsumePrefix(&text, kRuns) &&
      !absl::SimpleAtoi(text.substr(0, text.find('/')), &fields.job.run_id))
    fields.job.run_id = 0;
  return true;
}

bool GetRepository(element value, std::string& name) {
  std::string_view text;
  if (value.get(text) == SUCCESS || value["full_name"].get(text) == SUCCESS) name = text;
  return true;
}

using Reader = bool (*)(element, Fields&);

const absl::flat_hash_map<std::string_view, Reader>& Readers() {
  static const absl::NoDestructor<absl::flat_hash_map<std::string_view, Reader>> readers([] {
    absl::flat_hash_map<std::string_view, Reader> all;
    const auto add = [&](std::string_view keys, Reader reader) {
      for (const std::string_view key : absl::StrSplit(keys, ' ')) all[key] = reader;
    };
    add("id databaseId", [](element it, Fields& f) { return Get(it, f.id); });
    add("run_id", [](element it, Fields& f) { return Get(it, f.job.run_id); });
    add("run_attempt attempt", [](element it, Fields& f) { return Get(it, f.job.attempt); });
    add("name", [](element it, Fields& f) { return Get(it, f.job.name); });
    add("workflow_name workflowName",
        [](element it, Fields& f) { return Get(it, f.job.workflow_name); });
    add("head_branch headBranch", [](element it, Fields& f) { return Get(it, f.job.branch); });
    add("status", [](element it, Fields& f) { return Get(it, f.job.status); });
    add("conclusion", [](element it, Fields& f) { return Get(it, f.job.conclusion); });
    add("created_at createdAt", [](element it, Fields& f) { return GetTime(it, f.job.created); });
    add("started_at startedAt", [](element it, Fields& f) { return GetTime(it, f.job.started); });
    add("completed_at completedAt",
        [](element it, Fields& f) { return GetTime(it, f.job.completed); });
    add("updated_at updatedAt", [](element it, Fields& f) { return GetTime(it, f.updated); });
    add("labels", [](element it, Fields& f) { return GetLines(it, f.job.labels); });
    add("annotations",
        [](element it, Fields& f) { return GetLines(it, f.job.annotations.emplace()); });
    add("runner_id", [](element it, Fields& f) { return Get(it, f.job.runner_id.emplace()); });
    add("steps", [](element it, Fields& f) {
      if (it.is_array()) f.job.steps = simdjson::dom::array(it).size();
      return it.is_array();
    });
    add("url run_url html_url", GetAddress);
    add("repository", [](element it, Fields& f) { return GetRepository(it, f.job.repository); });
    add("head_repository",
        [](element it, Fields& f) { return GetRepository(it, f.head_repository); });
    add("head_sha headSha", [](element it, Fields& f) { return Get(it, f.commit); });
    add("path", [](element it, Fields& f) { return Get(it, f.path); });
    add("event", [](element it, Fields& f) { return Get(it, f.event); });
    add("message", [](element it, Fields& f) { return Get(it, f.message); });
    add("workflow_job workflow_run",
        [](element it, Fields& f) { return it.get(f.wrapped.emplace()) == SUCCESS; });
    add("jobs workflow_runs",
        [](element it, Fields& f) { return it.get(f.list.emplace()) == SUCCESS; });
    return all;
  }());
  return *readers;
}

void Clear(Fields& fields) {
  JobRecord& job = fields.job;
  for (std::string* text :
       {&job.name, &job.workflow_name, &job.branch, &job.status, &job.conclusion, &job.labels,
        &job.repository, &job.server, &fields.path, &fields.event, &fields.commit,
        &fields.head_repository, &fields.message})
    text->clear();
  fields.id = job.run_id = job.attempt = job.created = job.started = job.completed =
      fields.updated = 0;
  job.runner_id = job.steps = std::nullopt;
  job.annotations.reset();
  fields.wrapped.reset();
  fields.list.reset();
  fields.is_job = false;
}

}  // namespace

absl::Status Fields::Read(simdjson::dom::object object) {
  Clear(*this);
  const auto& readers = Readers();
  for (const auto [key, value] : object) {
    const auto reader = readers.find(key);
    if (reader == readers.end()) continue;
    is_job |= key == "run_id" || key.starts_with("completed") || key == "started_at";
    if (value.is_null()) {
      if (key == "runner_id") job.runner_id = 0;
    } else if (!reader->second(value, *this)) {
      return absl::InvalidArgumentError(
          absl::StrCat("`", key, "` cannot be ", Ellipsize(simdjson::minify(value), 60)));
    }
  }
  job.id = id;
  is_run = !is_job && (!event.empty() || !path.empty() || updated != 0 || job.created != 0);
  // GitHub's GraphQL API writes these in upper case.
  absl::AsciiStrToLower(&job.status);
  absl::AsciiStrToLower(&job.conclusion);
  return absl::OkStatus();
}

RunRecord Fields::ToRun() const {
  return {id,
          job.attempt,
          job.workflow_name.empty() ? job.name : job.workflow_name,
          path,
          event,
          job.branch,
          job.status,
          job.conclusion,
          job.created,
          updated,
          commit,
          job.repository,
          head_repository,
          job.server};
}

}  // namespace muster::history
