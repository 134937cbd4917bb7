#include "lib/api/fix_tool.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/api/trial_edit.h"
#include "lib/api/validate_tool.h"
#include "lib/base/containers.h"
#include "lib/base/patch.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/text_edit.h"
#include "lib/checks/finding_list.h"
#include "lib/diff/report.h"
#include "lib/edit/fix_outcome.h"
#include "lib/edit/verdict.h"
#include "lib/host/snapshot.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::api {
namespace {

using checks::Finding;
using edit::FixOutcome;

// Only fixes that keep undoing each other would need more.
constexpr int kMostRounds = 200;

std::string GistOf(const Finding& finding) {
  return absl::StrCat(finding.check, "\n", finding.location.path(), "\n", finding.message, "\n");
}

// This stays the same while other fixes move the finding's line.
std::string KeyOf(const Finding& it) { return absl::StrCat(GistOf(it), it.location.LineText()); }

TextEdits EditsOf(std::span<const FixOutcome> batch) {
  TextEdits edits;
  for (const FixOutcome& it : batch) Append(edits, it.finding.fix->edits);
  return edits;
}

class Fixer {
 public:
  Fixer(Snapshot snapshot, ValidateOptions options, bool unsafe_too)
      : snapshot_(std::move(snapshot)), options_(std::move(options)), unsafe_too_(unsafe_too) {}

  absl::StatusOr<FixResult> Run(Log& log) && {
    ValidateOptions first = options_;
    first.goal = ValidateOptions::Goal::kEveryFinding;
    first.project.workflows.clear();
    ASSIGN_OR_RETURN(result_.rounds.emplace_back(), Validate(snapshot_, first, log));
    size_t retried = 1;
    for (bool goes_on = true; goes_on && result_.rounds.size() <= kMostRounds;) {
      const Trial trial(snapshot_, current().project, {options_});
      ASSIGN_OR_RETURN(std::vector<FixOutcome> batch, NextBatch(trial));
      ASSIGN_OR_RETURN(goes_on, ApplySome(trial, batch));
      if (goes_on || std::exchange(retried, result_.rounds.size()) == result_.rounds.size())
        continue;
      // A fix that was refused may pass after the others.
      goes_on = !std::exchange(refused_, {}).empty();
      result_.refused.clear();
    }
    for (const Finding& finding : current().findings.open)
      result_.unsafe += IsAsked(finding) && IsHeldBack(finding) ? 1 : 0;
    options_.project.earlier = &current().project;
    Log quiet;
    ASSIGN_OR_RETURN(result_.left, Validate(snapshot_, options_, quiet));
    return std::move(result_);
  }

 private:
  const ValidateResult& current() const { return *result_.rounds.back(); }

  // Whether the finding has a fix, which stays within the files that the user named.
  bool IsAsked(const Finding& finding) const {
    const auto is_named = [&](const Location& at) {
      const std::string path(at.path());
      const auto names_it = [&](const std::string& it) { return plan::NamesWorkflow(it, path); };
      return (current().files.empty() || Contains(current().files, path)) &&
             (options_.project.workflows.empty() ||
              std::ranges::any_of(options_.project.workflows, names_it));
    };
    return finding.fix != nullptr && is_named(finding.location) &&
           std::ranges::all_of(finding.fix->edits, is_named, &TextEdit::span);
  }

  bool IsHeldBack(const Finding& finding) const {
    return !unsafe_too_ && (!finding.fix->safe || turned_unsafe_.contains(KeyOf(finding)));
  }

  // Notes why a fix is not applied. Any other error than a refusal is returned.
  absl::Status Refuse(FixOutcome outcome, const absl::Status& why) {
    if (!absl::IsFailedPrecondition(why)) return why;
    outcome.refusal = why;
    outcome.effect = nullptr;
    if (refused_.insert(KeyOf(outcome.finding)).second)
      result_.refused.push_back(std::move(outcome));
    return absl::OkStatus();
  }

  // Returns fixes that do not overlap, each of which changes only what it is meant to.
  absl::StatusOr<std::vector<FixOutcome>> NextBatch(const Trial& trial) {
    std::vector<FixOutcome> batch;
    TextEdits taken;
    for (const Finding& finding : current().findings.open) {
      if (!IsAsked(finding) || IsHeldBack(finding) || refused_.contains(KeyOf(finding))) continue;
      const auto clashes = [&](const TextEdit& edit) {
        // Two removals in a row may leave their parent empty, which the second then sees.
        return std::ranges::any_of(taken, [&](const TextEdit& it) {
          return it == edit || Overlap(it, edit) ||
                 (it.text.empty() && it.span.file == edit.span.file &&
                  it.span.end == edit.span.begin);
        });
      };
      if (std::ranges::any_of(finding.fix->edits, clashes)) continue;
      FixOutcome outcome{finding, finding.location.FileAndLine()};
      if (const absl::Status tried = TryAlone(trial, outcome); !tried.ok()) {
        RETURN_IF_ERROR(Refuse(std::move(outcome), tried));
      } else if (!IsHeldBack(finding)) {
        Append(taken, finding.fix->edits);
        batch.push_back(std::move(outcome));
      }
    }
    return batch;
  }

  absl::Status TryAlone(const Trial& trial, FixOutcome& outcome) {
    const Fix& fix = *outcome.finding.fix;
    ASSIGN_OR_RETURN(const std::vector<FileChange> changes, trial.ChangesOf(fix.edits));
    // A file that does not load has no jobs to compare, and its other errors may need fixes too.
    if (outcome.finding.check == "invalid-catalog" ||
        Contains(current().project.library.Broken(), outcome.finding.location.path(),
                 &plan::BrokenFile::workflow))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::shared_ptr<const DiffResult> compared, trial.Compare(changes));
    const diff::Report& report = *compared->report;
    outcome.effect = {compared, &report};
    if (!unsafe_too_ && edit::ChangesTheListOfJobs(report)) {
      turned_unsafe_.insert(KeyOf(outcome.finding));
      return absl::OkStatus();
    }
    return edit::CheckFix(report, fix.effects);
  }

  // Applies the longest start of the batch that passes together. Returns whether it applied any.
  absl::StatusOr<bool> ApplySome(const Trial& trial, std::span<FixOutcome> batch) {
    for (size_t size = batch.size(); size > 0;) {
      const absl::Status tried = TryTogether(trial, batch.first(size));
      if (tried.ok()) return true;
      if (size > 1) {
        size /= 2;
        continue;
      }
      RETURN_IF_ERROR(Refuse(std::move(batch[0]), tried));
      batch = batch.subspan(1);
      // A fix that overlapped a refused one gets its turn in the next round.
      if (batch.empty()) return true;
      size = batch.size();
    }
    return false;
  }

  absl::Status TryTogether(const Trial& trial, std::span<FixOutcome> batch) {
    ASSIGN_OR_RETURN(const std::vector<FileChange> changes, trial.ChangesOf(EditsOf(batch)));
    ASSIGN_OR_RETURN(std::unique_ptr<ValidateResult> next, trial.Validate(changes));
    RETURN_IF_ERROR(CheckNothingNew(current().findings, next->findings));
    absl::flat_hash_map<std::string, int> removed;
    for (const Finding& it : current().findings.open) ++removed[GistOf(it)];
    for (const Finding& it : next->findings.open) --removed[GistOf(it)];
    int effects = Fix::kNothing;
    for (const FixOutcome& it : batch) {
      if (--removed[GistOf(it.finding)] < 0)
        return absl::FailedPreconditionError("would not remove the finding");
      effects |= it.finding.fix->effects;
    }
    if (batch.size() > 1 && !Contains(batch, nullptr, &FixOutcome::effect)) {
      ASSIGN_OR_RETURN(const std::unique_ptr<DiffResult> together, trial.Compare(changes));
      RETURN_IF_ERROR(edit::CheckFix(*together->report, effects));
    }
    for (const FileChange& change : changes) {
      FileChange* earlier =
          FindLast(result_.changes, [&](const FileChange& it) { return it.path == change.path; });
      (earlier != nullptr ? *earlier : result_.changes.emplace_back(change)).after = change.after;
    }
    Append(result_.applied, batch);
    snapshot_ = trial.With(changes);
    result_.rounds.push_back(std::move(next));
    return absl::OkStatus();
  }

  Snapshot snapshot_;
  ValidateOptions options_;
  bool unsafe_too_;
  FixResult result_;
  absl::flat_hash_set<std::string> refused_;
  absl::flat_hash_set<std::string> turned_unsafe_;  // Their trial showed another list of jobs.
};

}  // namespace

absl::StatusOr<FixResult> ApplyFixes(const Snapshot& snapshot, ValidateOptions options,
                                     bool unsafe_too, Log& log) {
  return Fixer(snapshot, std::move(options), unsafe_too).Run(log);
}

}  // namespace muster::api
