// Checks of the artifacts that jobs pass on: artifact-collision and missing-artifact.

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/picomatch.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/steps/facts.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/editable.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using Artifact = steps::StepFacts::Artifact;
using expr::Value;
using plan::Job;

Value NameOf(const Artifact& artifact, const ScopedStep& step) {
  const Value name = artifact.name == nullptr ? Value() : step.Input(artifact.name->name);
  return expr::Display(name).empty() ? Value::String(artifact.usual_name) : name;
}

Location PlaceOf(const Artifact& artifact, const JobStep& step) {
  return artifact.name != nullptr ? artifact.name->value.location : step.step->uses_location;
}

Subject SubjectOf(const Artifact& artifact, const Job& job) {
  return {{"job", job.levels.back().job_id},
          {"artifact", artifact.name != nullptr ? artifact.name->value.Raw() : ""}};
}

bool MayFail(const JobStep& it) {
  return !it.step->continues_on_error && std::ranges::none_of(it.within, [](const auto& use) {
    return use.first->continues_on_error.has_value();
  });
}

// Makes a download take all the artifacts whose names start with its `name`, into the same folder.
// It returns no edits for an action that is not known to have those inputs.
TextEdits AsPattern(const JobStep& download, FindingList& found) {
  const workflow::Binding* name = download.facts->download->name;
  if (name == nullptr || name->name != "name" || !download.within.empty() ||
      !download.step->uses.starts_with("actions/download-artifact@"))
    return {};
  const yaml::Editable at = found.At(name->location);
  TextEdits edits = at.Extend("-*");
  if (edits.empty()) return {};
  edits.push_back({name->location, "pattern"});
  Append(edits, at.Parent().Merge(yaml::Entry("merge-multiple", Value::Boolean(true))));
  return edits;
}

void OfferNames(const workflow::Binding& name, const Job& job, const CheckContext& context,
                FindingList& found) {
  TextEdits edits = found.At().Extend(VaryingValues(job.levels.back(), name.value.Raw(), "-"));
  if (edits.empty()) return;
  for (const WrittenJob& written : context.written) {
    for (const JobStep& it : written.steps) {
      const workflow::Binding* wanted = it.facts->download ? it.facts->download->name : nullptr;
      if (wanted != nullptr && wanted->location.file == name.location.file &&
          wanted->value.Raw() == name.value.Raw())
        Append(edits, AsPattern(it, found));
    }
  }
  found.Offer("Add the matrix values to the name", edits, Fix::kNothing);
}

void CheckArtifactCollision(const CheckContext& context, FindingList& found) {
  using Kind = expr::Source::Kind;

  std::map<std::tuple<const plan::Plan*, std::string_view, std::string>, const Job*> uploaders;
  StepFinder(context, [](const JobStep& it) {
    return it.facts->upload && it.facts->upload->is_exclusive && MayFail(it) && !it.is_remote;
  }).ForEach([&](const plan::Plan& plan, const Job& job, const ScopedStep& step) {
    const Artifact& artifact = *step.at->facts->upload;
    const Value name = NameOf(artifact, step);
    if (plan.scenario.open || !job.counts() || !step.runs.is_true() ||
        expr::AnyIs(expr::SourcesOf(name), {Kind::kOther, Kind::kJob, Kind::kNeeds, Kind::kStep}))
      return;
    const Job& first =
        *uploaders.try_emplace({&plan, job.workflow, expr::Display(name)}, &job).first->second;
    if (&first == &job || !RunTogether(first.condition, job.condition) ||
        found.Repeats(step.at->step->location.ToString()))
      return;
    found.Warning(
        PlaceOf(artifact, *step.at), SubjectOf(artifact, job),
        absl::StrCat("on ", plan.scenario.name, ", ", Quote(first.name), " and ", Quote(job.name),
                     " both upload the artifact ", Quote(expr::Display(name)),
                     ", so the later one fails. Add the matrix values that differ to its "
                     "`name`, and use `pattern` wherever it is downloaded"));
    // An action may also be used by a job that has another matrix.
    if (first.JobIds() == job.JobIds() && artifact.name != nullptr && step.at->within.empty())
      OfferNames(*artifact.name, job, context, found);
  });
}

struct Upload {
  const Job* job = nullptr;
  const JobStep* step = nullptr;  // Null for a call whose jobs are not known.
  std::string name;               // Empty if it may upload anything.
  std::string path;
  bool is_usual = false;  // It may run although nothing fails.
};

// A download in one job of one run, and the uploads that it can get.
struct Download {
  const plan::Plan* plan = nullptr;
  const Job* job = nullptr;
  const JobStep* step = nullptr;
  Value name;
  bool is_sure = false;                // It runs whenever its workflow does.
  bool is_served = false;              // Some upload may give what it asks for.
  bool gets_some = false;              // It waits for such an upload.
  std::vector<std::string> available;  // The known names of all the uploads that it waits for.
  // The jobs whose uploads it asks for but does not wait for, with the job that should need them.
  std::vector<std::pair<const WrittenJob*, const WrittenJob*>> races;
};

// Returns whether the name or pattern that a download asks for may fit an upload.
bool MayFit(const Download& download, const Upload& upload) {
  std::string wanted = expr::Display(download.name);
  static const LazyRE2 kSyntax = {R"((^|[^${])[!+@]?[{\[(].*|^!.*)"};
  if (download.step->facts->download->is_pattern) RE2::Replace(&wanted, *kSyntax, R"(\1*)");
  return MayBeEqual(FoldCase(wanted), FoldCase(upload.name));
}

bool SurelyFits(const Download& download, const Upload& upload) {
  static const LazyRE2 kUnknown = {R"(\$\{\{.*?\}\})"};
  std::array names = {expr::Display(download.name), upload.name};
  if (!download.step->facts->download->is_pattern) return names[0] == names[1];
  for (std::string& name : names) RE2::GlobalReplace(&name, *kUnknown, "%");
  const auto pattern = glob::Picomatch::Parse(names[0], glob::Picomatch::Extglobs::kOn);
  return pattern && glob::Picomatch::CanJudge(names[1]) && pattern->Matches(names[1]);
}

// Returns whether two uploads look like parts of one thing, as 'dist-mac' and 'dist-source' do.
bool AreAlike(const Upload& a, const Upload& b) {
  const auto start_alike = [](const std::string& x, const std::string& y) {
    const auto start = [](const std::string& it) {
      return it.substr(0, it.find_first_of("-_./", 2));
    };
    return !x.empty() && !x.starts_with('$') && start(x) == start(y);
  };
  return start_alike(a.name, b.name) || start_alike(a.path, b.path);
}

// Follows the downloads of one run to its uploads.
class RunTransfers {
 public:
  RunTransfers(const CheckContext& context, const plan::Plan& plan, const std::string& workflow,
               StepFinder& uploads)
      : context_(context), plan_(plan), finder_(uploads) {
    std::ranges::copy_if(plan.jobs, std::back_inserter(run_.jobs),
                         [&](const Job& it) { return it.workflow == workflow; });
    graph_.emplace(run_);
  }

  void Follow(Download& download) {
    std::vector<const Job*> earlier = graph_->AncestorsOf(*download.job);
    earlier.push_back(download.job);
    const std::vector<const Upload*> awaited = FindAwaited(earlier, download);
    const bool takes_all = expr::Display(download.name) == "*";
    const bool wants_more = awaited.empty() ? !(takes_all && download.is_served)
                                            : download.step->facts->download->is_pattern;
    download.is_served |= !awaited.empty();
    download.gets_some = !awaited.empty();
    const absl::flat_hash_set<const Job*> is_earlier(earlier.begin(), earlier.end());
    for (const Job& job : wants_more ? run_.jobs : std::span<const plan::SharedJob>()) {
      for (const Upload& it :
           is_earlier.contains(&job) ? std::span<const Upload>() : UploadsOf(job)) {
        const auto is_alike = [&](const Upload* other) { return AreAlike(it, *other); };
        if (!it.name.empty() && MayFit(download, it) &&
            (!takes_all || awaited.empty() || std::ranges::any_of(awaited, is_alike)))
          AddRace(it, download);
      }
    }
  }

 private:
  std::vector<const Upload*> FindAwaited(std::span<const Job* const> earlier, Download& download) {
    std::vector<const Upload*> awaited;
    for (const Job* job : earlier) {
      for (const Upload& it : UploadsOf(*job)) {
        if (job == download.job && it.step >= download.step) continue;
        download.is_served |= it.name.empty();
        if (it.name.empty()) continue;
        AppendUnique(download.available, it.name);
        if (MayFit(download, it)) awaited.push_back(&it);
      }
    }
    return awaited;
  }

  const std::vector<Upload>& UploadsOf(const Job& job) {
    const auto [entry, is_new] = uploads_.try_emplace(&job);
    std::vector<Upload>& uploads = entry->second;
    if (!is_new || job.status == plan::Status::kSkipped) return uploads;
    const WrittenJob& written = *context_.JobOf(job.levels.back());
    if (written.job->call) uploads.push_back({&job});
    for (const JobStep& step : written.steps) {
      if (step.facts->may_upload) uploads.push_back({&job, &step});
    }
    for (const ScopedStep& step : finder_.In(plan_, job))
      uploads.push_back({&job, step.at, expr::Display(NameOf(*step.at->facts->upload, step)),
                         expr::Display(step.Input("path")), !step.runs.is_false()});
    return uploads;
  }

  void AddRace(const Upload& upload, Download& download) const {
    const auto [own, theirs] = std::ranges::mismatch(
        download.job->levels, upload.job->levels, [](const auto& a, const auto& b) {
          return a.job_id == b.job_id && a.row_key == b.row_key;
        });
    if (own == download.job->levels.end() || own->job_id == theirs->job_id) {
      download.is_served = true;  // No row can wait for another.
      return;
    }
    const WrittenJob* waiting = context_.JobOf(*own);
    const WrittenJob* uploading = context_.JobOf(*theirs);
    const std::vector<workflow::JobSpec>& jobs = waiting->workflow->jobs;
    if (Contains(waiting->workflow->AncestorsOf(*uploading->job), waiting->job,
                 [&](size_t it) { return &jobs[it]; }))
      return;
    download.is_served = true;
    // Another call of the same workflow uploads for its own download.
    const bool is_anothers = own != download.job->levels.end() - 1 &&
                             theirs != upload.job->levels.end() - 1 &&
                             waiting->job->call->callee == uploading->job->call->callee;
    if (!(is_anothers && download.gets_some) && upload.is_usual && SurelyFits(download, upload) &&
        RunTogether(download.job->condition, upload.job->condition))
      download.races.emplace_back(uploading, waiting);
  }

  const CheckContext& context_;
  const plan::Plan& plan_;
  StepFinder& finder_;
  plan::Plan run_;  // It has only the jobs of the run.
  std::map<const Job*, std::vector<Upload>> uploads_;
  std::optional<plan::Graph> graph_;
};

std::vector<Download> DownloadsOf(const CheckContext& context) {
  StepFinder uploads(context, [](const JobStep& it) { return it.facts->upload.has_value(); });
  StepFinder finder(context, [](const JobStep& it) { return it.facts->download && MayFail(it); });
  std::vector<Download> downloads;
  std::set<std::tuple<const Job*, std::string_view, bool, std::string>> seen;
  for (const plan::Plan& plan : context.plans) {
    // A caller in another repository may upload anything.
    if (plan.scenario.event == plan::kWorkflowCall) continue;
    std::map<std::string_view, RunTransfers> runs;
    for (const Job& job : plan.jobs) {
      // Plans share the jobs that come out the same, such as those of each pattern of tags.
      if (context.written.Of(job.levels.back().visit.get()) == nullptr ||
          !seen.emplace(&job, plan.scenario.event, plan.scenario.open,
                        plan.scenario.ref.value_or("").substr(0, 6))
               .second)
        continue;
      for (const ScopedStep& step : finder.In(plan, job)) {
        const bool is_sure = !plan.scenario.open && step.runs.is_true() && job.counts() &&
                             plan.RunOf(job.workflow)->starts.Implies(job.condition);
        runs.try_emplace(job.workflow, context, plan, job.workflow, uploads)
            .first->second.Follow(downloads.emplace_back(
                &plan, &job, step.at, NameOf(*step.at->facts->download, step), is_sure));
      }
    }
  }
  return downloads;
}

bool NamesParts(const Download& download) {
  const std::string start = expr::Display(download.name) + "-";
  return std::ranges::count_if(download.available,
                               [&](const auto& it) { return it.starts_with(start); }) > 1;
}

std::string AdviceFor(const Download& download) {
  const std::string name = expr::Display(download.name);
  const std::vector<std::string>& names = download.available;
  if (NamesParts(download)) return absl::StrCat(". Write `pattern: ", name, "-*`");
  if (names.empty()) return ". Upload it in a job that this one needs";
  return HintOr(DidYouMean(name, names), absl::StrCat("Name one of the earlier uploads: ",
                                                      Enumerate(Mapped(names, Quote), 3)));
}

void ReportUnserved(std::span<const Download> downloads, const CheckContext& context,
                    FindingList& found) {
  absl::flat_hash_set<std::pair<const JobStep*, std::string>> served;
  for (const Download& it : downloads) {
    if (it.is_served) served.emplace(it.step, it.job->Id());
  }
  absl::flat_hash_set<const JobStep*> reported;
  for (const Download& it : downloads) {
    if (it.is_served) continue;
    const Artifact& artifact = *it.step->facts->download;
    // A download that is served on other events may have a condition that Muster cannot decide.
    const bool is_sometimes = served.contains({it.step, it.job->Id()});
    if ((is_sometimes && (!it.is_sure || artifact.is_pattern)) || !reported.insert(it.step).second)
      continue;
    // It may be started by itself only to try it out.
    const bool is_for_callers =
        context.JobOf(it.job->levels[0])->workflow->On(plan::kWorkflowCall) != nullptr;
    found.Report(
        NoteIf(is_for_callers), PlaceOf(artifact, *it.step), SubjectOf(artifact, *it.job),
        absl::StrCat(
            "on ", it.plan->scenario.name, ", job ", Quote(it.job->name), " downloads ",
            Quote(expr::Display(it.name)), ", but no job or step before it uploads that",
            is_sometimes ? ". Give the download the condition of its upload" : AdviceFor(it)));
    const std::string name = expr::Display(it.name);
    if (is_sometimes) continue;
    if (NamesParts(it)) {
      found.Offer("Download by `pattern`", AsPattern(*it.step, found), Fix::kNothing);
    } else {
      found.OfferWord(PlaceOf(artifact, *it.step), name, ClosestSpelling(name, it.available),
                      Fix::kNothing);
    }
  }
}

void ReportRaces(std::span<const Download> downloads, const CheckContext& context,
                 FindingList& found) {
  struct Race {
    const Download* first = nullptr;
    std::vector<const workflow::JobSpec*> uploading;
  };
  OrderedMap<const WrittenJob*, Race> races;
  for (const Download& it : downloads) {
    // A job may poll for the artifact instead.
    const auto polls = [&](const JobStep& step) {
      return &step < it.step &&
             absl::StrContainsIgnoreCase(step.step->name + step.step->uses, "wait");
    };
    if (std::ranges::any_of(context.JobOf(it.job->levels.back())->steps, polls)) continue;
    for (const auto& [uploading, waiting] : it.races) {
      if (races[waiting].first == nullptr) races[waiting].first = &it;
      AppendUnique(races[waiting].uploading, uploading->job);
    }
  }
  for (const auto& [written, race] : races) {
    const workflow::JobSpec& job = *written->job;
    const std::string own = job.condition ? job.condition->Raw() : "";
    const bool may_skip =
        !job.checks_status && std::ranges::any_of(race.uploading, [&](const auto* it) {
          return it->condition && it->condition->Raw() != own;
        });
    const std::string jobs =
        Enumerate(Mapped(race.uploading, [](const auto* it) { return Quote(it->name); }));
    const std::string name = expr::Display(race.first->name);
    // Each row of a matrix is likely to pick what it needs from what it gets.
    found.Report(
        NoteIf(race.first->gets_some && written->job->strategy),
        written->job->definition->needs_location, written->About("fault", "unawaited"),
        absl::StrCat(
            "job ", Quote(written->job->name), " downloads ",
            name == "*" ? "all artifacts" : Quote(name), " without waiting for the upload of ",
            jobs, ". Add ", jobs, " to its `needs`",
            may_skip ? ", and give it an `if` that holds when a need is skipped on purpose" : ""));
    if (!may_skip) found.OfferNeeds(job, Mapped(race.uploading, &workflow::JobSpec::name));
  }
}

void CheckMissingArtifact(const CheckContext& context, FindingList& found) {
  const std::vector<Download> downloads = DownloadsOf(context);
  ReportUnserved(downloads, context, found);
  ReportRaces(downloads, context, found);
}

}  // namespace

const Check kArtifactCollision = {"artifact-collision",
                                  "Two jobs of one run upload an artifact with the same name.",
                                  "Put the matrix values into the name, and merge the artifacts "
                                  "with `pattern` when you download them.",
                                  CheckArtifactCollision};

const Check kMissingArtifact = {
    "missing-artifact",
    "A job downloads an artifact that nothing uploads, or does not wait for its upload.",
    "Use the same name in both steps, and list the job that uploads it in `needs`.",
    CheckMissingArtifact};

}  // namespace muster::checks
