// Runs and jobs as GitHub records them, and how they are read from JSON objects and annotations.

#ifndef MUSTER_LIB_HISTORY_RECORDS_H_
#define MUSTER_LIB_HISTORY_RECORDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/civil_time.h"
#include "simdjson.h"

namespace muster::history {

// Seconds since 1970. In a record, a zero time, a zero id or an empty string means "not given".
using Time = int64_t;

inline constexpr Time kDay = 86'400;

// A job, in GitHub's words.
struct JobRecord {
  bool finished() const { return !conclusion.empty() || status == "completed"; }

  int64_t id = 0;
  int64_t run_id = 0;
  int64_t attempt = 0;
  std::string name;
  std::string workflow_name;
  std::string branch;
  std::string status;
  std::string conclusion;
  Time created = 0;
  Time started = 0;
  Time completed = 0;
  std::string labels;                // One to a line.
  std::optional<int64_t> runner_id;  // Zero if the record says that there was none.
  std::optional<int64_t> steps;
  std::optional<std::string> annotations;  // Their messages, one to a line.
  std::string repository;                  // OWNER/NAME
  std::string server;  // The scheme and host of its URL. The history file does not keep it.
};

// The latest attempt of a run.
struct RunRecord {
  int64_t id = 0;
  int64_t attempt = 0;
  std::string name;
  std::string path;
  std::string event;
  std::string branch;
  std::string status;
  std::string conclusion;
  Time created = 0;
  Time updated = 0;
  std::string commit;
  std::string repository;
  std::string head_repository;  // Another one for a pull request from a fork.
  std::string server;
};

// Receives records in any order. The same record may arrive several times.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual absl::Status Add(const JobRecord& job) = 0;
  virtual absl::Status Add(const RunRecord& run) = 0;
};

// Why a job was cancelled.
enum class Cause : uint8_t { kUnknown, kTimeout, kSuperseded, kFailFast, kManual, kRunnerLost };

Cause CauseIn(std::string_view annotations);

// Returns the timeout in minutes that the annotations name, or zero.
int LimitIn(std::string_view annotations);

Time StartOf(absl::CivilDay day);
absl::CivilDay DayOf(Time time);

// The members of a JSON object that matter to a job or a run, as the REST API or `gh` spells them.
// One is reused for many objects, so that its strings keep their memory.
struct Fields {
  // Fails for a member of the wrong type.
  absl::Status Read(simdjson::dom::object object);
  RunRecord ToRun() const;

  int64_t id = 0;
  bool is_job = false;
  bool is_run = false;
  JobRecord job;  // Also holds what runs have in common with jobs.
  std::string path;
  std::string event;
  std::string commit;
  std::string head_repository;
  Time updated = 0;

  std::optional<simdjson::dom::object> wrapped;  // The record in a webhook payload.
  std::optional<simdjson::dom::array> list;
  std::string message;  // Set if the object is an API error.
};

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_RECORDS_H_
