#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/catalog/facts.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/expr/source.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/required/merge_gate.h"

namespace muster::checks {
namespace {

void ReportGap(const required::Reporting& reporting, const Inspection& inspection,
               const Subject& subject, Sink& found) {
  std::vector<const workflow::GlobFilter*> filters;
  std::vector<std::string> files = {"any/other.file"};
  for (const plan::Job* job : reporting.jobs) {
    const workflow::Trigger* trigger =
        inspection.written.Of(job->levels[0].visit.get())->workflow->On(plan::kPullRequest);
    if (trigger == nullptr || !trigger->paths) return;
    AppendUnique(filters, &*trigger->paths);
    Append(files, Mapped(trigger->paths->globs, &glob::Glob::Sample));
  }
  const auto gap = std::ranges::find_if(files, [&](const std::string& file) {
    return std::ranges::all_of(filters, [&](const auto* it) { return !it->Admits(file); });
  });
  if (gap == files.end()) return;
  found.Warning(
      filters[0]->location, subject,
      absl::StrCat(
          "the required check '", subject.at("name"),
          "' can stay pending on a pull request: a change to ", *gap,
          " starts none of its workflows; give one the others' patterns as `paths-ignore`"));
}

void Run(const Inspection& inspection, Sink& found) {
  if (!inspection.gates) return;
  for (const catalog::RequiredCheck& check : inspection.required_checks) {
    for (const required::Gate gate : inspection.gates->InUse(check.in_merge_queue)) {
      const required::Reporting reporting = inspection.gates->Find(check.name, gate);
      if (reporting.level != required::Reporting::Level::kSometimes || !reporting.obstacle)
        continue;
      // A second workflow with the opposite filter is GitHub's own remedy.
      const auto elsewhere = [&](const plan::Job* job) {
        return job->workflow != reporting.jobs[0]->workflow;
      };
      if (std::ranges::any_of(reporting.jobs, elsewhere)) {
        ReportGap(reporting, inspection, SubjectOf(check, gate), found);
        continue;
      }
      // These are not known, but they are the same for every change.
      if (!reporting.obstacle->sources.empty() &&
          expr::AllAre(reporting.obstacle->sources, {expr::Source::Kind::kRepository}))
        continue;
      found.Warning(
          reporting.obstacle->location, SubjectOf(check, gate),
          absl::StrCat("the required check '", check.name, "' can stay pending ",
                       required::Describe(gate), ": ", Ellipsize(reporting.obstacle->text, 300)));
    }
  }
}

}  // namespace

const Check kRequiredCheckPending = {
    "required-check-pending", "A skip can leave a required check pending.",
    "A workflow that does not start reports nothing, and a skipped matrix or call reports only its "
    "bare name. Require a job that always reports and needs the others.",
    Run};

}  // namespace muster::checks
