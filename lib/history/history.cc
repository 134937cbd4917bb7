#include "lib/history/history.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/history/exports.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/host/file_io.h"

namespace muster::history {
namespace {

Result ResultOf(std::string_view conclusion, std::string_view status) {
  if (conclusion == "success") return Result::kSuccess;
  if (conclusion == "failure") return Result::kFailure;
  if (conclusion == "cancelled" || conclusion == "timed_out") return Result::kCancelled;
  if (conclusion == "skipped") return Result::kSkipped;
  return conclusion.empty() && status != "completed" ? Result::kUnfinished : Result::kOther;
}

uint16_t Attempt(int64_t attempt) {
  return std::min<int64_t>(attempt, std::numeric_limits<uint16_t>::max());
}

template <typename Record, typename... Members>
void FillGaps(Record& kept, const Record& other, Members... members) {
  const auto fill = [](auto& own, auto value) {
    if (own == decltype(value)()) own = value;
  };
  (fill(kept.*members, other.*members), ...);
}

// A partial re-run lists the jobs that did not run again under its own attempt, with their old
// times.
int64_t DropRepeats(std::vector<PastJob>& jobs) {
  const auto key = [](const PastJob& job) {
    return std::tuple(job.run_id, job.name, job.started, job.completed);
  };
  absl::flat_hash_map<decltype(key(PastJob())), uint16_t> first_attempts;
  for (const PastJob& job : jobs) {
    if (job.attempt > 1 && job.run_id != 0) first_attempts.emplace(key(job), job.attempt);
  }
  if (first_attempts.empty()) return 0;
  for (const PastJob& job : jobs) {
    // A record with no attempt number counts as the earliest attempt.
    if (const auto found = first_attempts.find(key(job)); found != first_attempts.end())
      found->second = std::min(found->second, job.attempt);
  }
  return static_cast<int64_t>(std::erase_if(jobs, [&](const PastJob& job) {
    return job.attempt > 1 && job.run_id != 0 && first_attempts[key(job)] < job.attempt;
  }));
}

void CountTimeless(History& history) {
  for (const PastJob& job : history.jobs) {
    if (job.result == Result::kSkipped) {
      ++history.timeless.skipped;
    } else if (job.without_runner) {
      ++history.timeless.without_runner;
    } else if (job.started == 0 || job.completed == 0) {
      ++history.timeless.unknown;
    } else if (job.completed < job.started) {
      ++history.timeless.negative;
    }
  }
}

// A job belongs to its run's repository, or else to the only one that any record names.
void AssignRepositories(History& history) {
  for (PastJob& job : history.jobs) {
    if (const PastRun* run = history.RunOf(job); run != nullptr && run->repository != 0)
      job.repository = run->repository;
    if (job.repository != 0) history.repositories.insert(job.repository);
  }
  if (history.repositories.size() != 1) return;
  for (PastJob& job : history.jobs) job.repository = *history.repositories.begin();
}

int64_t CountRunsWithoutJobs(const History& history, Time from, Time to) {
  absl::flat_hash_set<int64_t> lacking;
  for (const auto& [id, run] : history.runs) {
    if (run.created >= from && run.created < to && run.result >= Result::kSuccess &&
        run.result <= Result::kCancelled)
      lacking.insert(id);
  }
  for (const PastJob& job : history.jobs) lacking.erase(job.run_id);
  return std::ssize(lacking);
}

bool IsHistory(const std::string& path) {
  const std::string ending = absl::AsciiStrToLower(path.substr(path.rfind('.') + 1));
  return HasWord("json jsonl ndjson db gz", ending) || Store::IsDatabase(path) ||
         FileStartsWith(path, "{") || FileStartsWith(path, "[{");
}

absl::Status AddFolder(const std::string& folder, Listing& listing) {
  const absl::StatusOr<std::vector<FileTree::Entry>> entries = DirectoryTree(folder).List("");
  RETURN_IF_ERROR(Prefixed("cannot read " + folder, entries.status()));
  for (const FileTree::Entry& entry : *entries) {
    if (entry.name.starts_with('.')) continue;
    const std::string path = JoinPath(absl::StripSuffix(folder, "/"), entry.name);
    if (entry.kind == FileTree::Kind::kFolder) {
      RETURN_IF_ERROR(AddFolder(path, listing));
    } else {
      (FileSize(path) && IsHistory(path) ? listing.files : listing.left_out).push_back(path);
    }
  }
  return absl::OkStatus();
}

}  // namespace

Texts::Id Texts::Intern(std::string_view text) {
  if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
  const auto id = static_cast<Id>(texts_.size());
  ids_.emplace(*texts_.emplace_back(std::make_unique<const std::string>(text)), id);
  return id;
}

const PastRun* History::RunOf(const PastJob& job) const {
  const auto found = runs.find(job.run_id);
  return found == runs.end() ? nullptr : &found->second;
}

Texts::Id History::BranchOf(const PastJob& job) const {
  const PastRun* run = job.branch == 0 ? RunOf(job) : nullptr;
  return run == nullptr ? job.branch : run->branch;
}

absl::Status HistoryBuilder::Add(const JobRecord& record) {
  Texts& texts = history_.texts;
  if (!record.server.empty()) history_.servers.insert(record.server);
  PastJob job{record.id,
              record.run_id,
              record.created,
              record.started,
              record.completed,
              texts.Intern(record.name),
              texts.Intern(record.workflow_name),
              texts.Intern(record.branch),
              texts.Intern(record.labels),
              texts.Intern(record.repository),
              Attempt(record.attempt),
              ResultOf(record.conclusion, record.status)};
  if (record.annotations) {
    job.cause = CauseIn(*record.annotations);
    job.limit_minutes = LimitIn(*record.annotations);
  }
  if (record.conclusion == "timed_out") job.cause = Cause::kTimeout;
  // gh names no runner, but a job that had one has at least the step that sets it up.
  const bool no_runner = record.runner_id ? *record.runner_id == 0 && record.steps.value_or(0) == 0
                                          : record.steps == 0 && job.result == Result::kCancelled;
  job.without_runner = no_runner && job.result != Result::kSuccess;

  const auto [position, is_new] = positions_.try_emplace(record.id, history_.jobs.size());
  if (is_new) {
    history_.jobs.push_back(job);
    return absl::OkStatus();
  }
  ++history_.set_aside.duplicates;
  PastJob& kept = history_.jobs[position->second];
  if (kept.result == Result::kUnfinished) std::swap(kept, job);
  FillGaps(kept, job, &PastJob::run_id, &PastJob::created, &PastJob::started, &PastJob::completed,
           &PastJob::workflow, &PastJob::branch, &PastJob::labels, &PastJob::repository,
           &PastJob::attempt, &PastJob::cause, &PastJob::limit_minutes);
  return absl::OkStatus();
}

absl::Status HistoryBuilder::Add(const RunRecord& record) {
  Texts& texts = history_.texts;
  if (!record.server.empty()) history_.servers.insert(record.server);
  // A workflow that an organisation requires has its ref after the path.
  PastRun run{record.created,
              texts.Intern(record.name),
              texts.Intern(record.path.substr(0, record.path.find('@'))),
              texts.Intern(record.event),
              texts.Intern(record.branch),
              texts.Intern(record.repository),
              texts.Intern(record.head_repository),
              Attempt(record.attempt),
              ResultOf(record.conclusion, record.status),
              record.commit.empty() ? 0 : absl::HashOf(record.commit)};
  PastRun& kept = history_.runs[record.id];
  if (std::pair(run.attempt, run.result != Result::kUnfinished) >=
      std::pair(kept.attempt, kept.result != Result::kUnfinished))
    std::swap(kept, run);
  FillGaps(kept, run, &PastRun::created, &PastRun::name, &PastRun::path, &PastRun::event,
           &PastRun::branch, &PastRun::repository, &PastRun::head_repository, &PastRun::commit);
  return absl::OkStatus();
}

History HistoryBuilder::Finish(std::optional<absl::CivilDay> since,
                               std::optional<absl::CivilDay> until) && {
  positions_ = {};
  std::vector<PastJob>& jobs = history_.jobs;
  const Time from = since ? StartOf(*since) : std::numeric_limits<Time>::min();
  const Time to = until ? StartOf(*until) : std::numeric_limits<Time>::max();
  history_.runs_without_jobs = CountRunsWithoutJobs(history_, from, to);
  for (const PastJob& job : jobs) {
    if (job.result == Result::kUnfinished || job.time() < from || job.time() >= to)
      history_.partial_runs.insert(job.run_id);
  }
  history_.set_aside.unfinished = static_cast<int64_t>(
      std::erase_if(jobs, [](const PastJob& job) { return job.result == Result::kUnfinished; }));
  history_.set_aside.repeated_by_rerun = DropRepeats(jobs);
  std::ranges::sort(jobs, {}, [](const PastJob& job) { return std::pair(job.time(), job.id); });

  // Rates count only the days that the records span, since jobs may have run on the others too.
  const auto dated = std::ranges::find_if(jobs, [](const PastJob& job) { return job.time() != 0; });
  if (dated != jobs.end()) {
    history_.first_day = DayOf(std::max(from, dated->time()));
    history_.days =
        std::max<int64_t>(DayOf(std::min(to - 1, jobs.back().time())) - history_.first_day + 1, 0);
  }
  history_.set_aside.outside_dates = static_cast<int64_t>(std::erase_if(
      jobs, [&](const PastJob& job) { return job.time() < from || job.time() >= to; }));
  CountTimeless(history_);
  AssignRepositories(history_);
  return std::move(history_);
}

absl::StatusOr<Listing> ListHistory(const std::string& path) {
  if (path == "-" || !IsFolder(path)) return Listing{{path}};
  Listing listing;
  RETURN_IF_ERROR(AddFolder(path, listing));
  if (!listing.files.empty()) return listing;
  return absl::NotFoundError(
      absl::StrCat("the folder ", Quote(path),
                   " has no history file or export, such as history.db or jobs.jsonl.gz"));
}

absl::Status ReadRecords(const std::string& path, Sink& sink) {
  if (Store::IsDatabase(path)) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(path, /*create=*/false));
    return store->CopyTo(sink);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<TextStream> stream, TextStream::Open(path));
  return ReadExport(*stream, sink);
}

}  // namespace muster::history
