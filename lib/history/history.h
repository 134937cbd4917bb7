// The runs and jobs of any number of files, merged in memory with each job once, for cost reports.

#ifndef MUSTER_LIB_HISTORY_HISTORY_H_
#define MUSTER_LIB_HISTORY_HISTORY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/history/records.h"

namespace muster::history {

// Interns strings: each distinct one is stored once under a small id. The empty string is 0.
class Texts {
 public:
  using Id = uint32_t;

  Texts() { Intern(""); }
  Id Intern(std::string_view text);
  const std::string& operator[](Id id) const { return *texts_[id]; }

 private:
  std::vector<std::unique_ptr<const std::string>> texts_;
  absl::flat_hash_map<std::string_view, Id> ids_;
};

enum class Result : uint8_t { kUnfinished, kSuccess, kFailure, kCancelled, kSkipped, kOther };

// A recorded job. It is kept small, since there may be millions.
struct PastJob {
  // Returns how long it held a runner, or zero if it had none or its times make no sense.
  int64_t seconds() const {
    return ran() && started != 0 ? std::max<Time>(completed - started, 0) : 0;
  }
  bool ran() const { return result != Result::kSkipped && !without_runner; }
  // A partial re-run lists the jobs that it did not run again, with their old start. Ordinary jobs
  // can start a few seconds before they are created too.
  bool is_copy() const { return started != 0 && started + 60 < created; }
  Time time() const { return started != 0 ? started : std::max(created, completed); }

  int64_t id = 0;
  int64_t run_id = 0;
  Time created = 0;
  Time started = 0;
  Time completed = 0;
  Texts::Id name = 0;
  Texts::Id workflow = 0;  // Its name.
  Texts::Id branch = 0;
  Texts::Id labels = 0;
  Texts::Id repository = 0;
  uint16_t attempt = 0;
  Result result = Result::kUnfinished;
  Cause cause = Cause::kUnknown;  // From GitHub's own record, not inferred.
  uint16_t limit_minutes = 0;     // From the annotation, or 0.
  bool without_runner = false;
};

struct PastRun {
  Time created = 0;
  Texts::Id name = 0;
  Texts::Id path = 0;
  Texts::Id event = 0;
  Texts::Id branch = 0;
  Texts::Id repository = 0;
  Texts::Id head_repository = 0;
  uint16_t attempt = 0;
  Result result = Result::kUnfinished;
  size_t commit = 0;  // A digest.
};

struct History {
  // Records that do not count as jobs.
  struct SetAside {
    int64_t duplicates = 0;
    int64_t repeated_by_rerun = 0;
    int64_t unfinished = 0;
    int64_t outside_dates = 0;
  };
  // Jobs that count, but with no time.
  struct Timeless {
    int64_t skipped = 0;
    int64_t without_runner = 0;
    int64_t negative = 0;
    int64_t unknown = 0;
  };

  // Returns null if there is no record of the job's run.
  const PastRun* RunOf(const PastJob& job) const;
  Texts::Id BranchOf(const PastJob& job) const;

  std::vector<PastJob> jobs;  // Finished ones, each once, by time.
  absl::flat_hash_map<int64_t, PastRun> runs;
  absl::flat_hash_set<int64_t> partial_runs;  // Some of their jobs were set aside.
  std::set<Texts::Id> repositories;           // Those that jobs are known to belong to.
  std::set<std::string> servers;              // Those that the records' URLs name.
  Texts texts;

  // The days that the records span, within the requested dates. `days` is 0 if no record has a
  // time.
  absl::CivilDay first_day;
  int64_t days = 0;

  SetAside set_aside;
  Timeless timeless;
  int64_t runs_without_jobs = 0;
};

// Collects records from any number of files.
class HistoryBuilder final : public Sink {
 public:
  absl::Status Add(const JobRecord& record) override;
  absl::Status Add(const RunRecord& record) override;

  // `until` is exclusive.
  History Finish(std::optional<absl::CivilDay> since, std::optional<absl::CivilDay> until) &&;

 private:
  History history_;
  absl::flat_hash_map<int64_t, uint32_t> positions_;
};

struct Listing {
  std::vector<std::string> files;
  std::vector<std::string> left_out;  // These do not look like a history.
};

// Lists a folder and those below it, without hidden entries. Any other path is listed as it is.
absl::StatusOr<Listing> ListHistory(const std::string& path);

// Reads a history file or an export, whichever it is. "-" is stdin.
absl::Status ReadRecords(const std::string& path, Sink& sink);

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_HISTORY_H_
