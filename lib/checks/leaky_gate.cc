
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/base/wording.h"
#include "lib/catalog/facts.h"
#include "lib/checks/check.h"
#include "lib/checks/gate_verdict.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/required/merge_gate.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// Trying each failure on each gate is cubic at worst. This is far above any real workflow.
constexpr int64_t kMostWork = 5'000'000;

struct Gate {
  const WrittenJob* written = nullptr;
  bool required = false;
};

// The jobs that report a required check on a pull request, or call one that does.
absl::flat_hash_set<const WrittenJob*> RequiredJobs(const Inspection& inspection) {
  absl::flat_hash_set<const WrittenJob*> jobs;
  for (const catalog::RequiredCheck& check :
       inspection.gates ? inspection.required_checks : std::vector<catalog::RequiredCheck>()) {
    for (const plan::Job* job :
         inspection.gates->Find(check.name, required::Gate::kPullRequest).jobs) {
      for (const plan::Level& level : job->levels)
        jobs.insert(inspection.written.Of(level.visit.get()));
    }
  }
  return jobs;
}

void Report(const Gate& gate, GateVerdict verdict, std::span<const std::string> missed,
            Sink& found) {
  const workflow::JobSpec& job = *gate.written->job;
  const std::string subject =
      absl::StrCat(gate.required ? "the required job " : "the gate ", Quote(job.name));
  const std::string fails =
      absl::StrCat(" when ", missed.size() > 1 ? "one of " : "", Enumerate(missed, 5), " fails");
  if (verdict == GateVerdict::kSkipped) {
    found.Warning(job.definition->condition_location, gate.written->About("fault", "skipped"),
                  absl::StrCat(subject, " is skipped", fails,
                               ", and a skipped check passes; give it `if: always()`, and fail it "
                               "unless each need succeeded or was meant to be skipped"));
    return;
  }
  const bool all_direct = std::ranges::all_of(
      missed, [&](const std::string& it) { return Contains(job.definition->needs, it); });
  // A gate that nothing requires may wait for a job without minding how it ends.
  found.Report(
      all_direct && !gate.required ? Severity::kNote : Severity::kWarning,
      job.definition->needs_location, gate.written->About("fault", "passes"),
      absl::StrCat(subject, " passes", fails,
                   all_direct
                       ? "; have a step fail it unless each need succeeded"
                       : ", as its own needs are then only skipped; add that to its `needs`"));
}

void CheckWorkflow(const workflow::Workflow& workflow, std::span<const Gate> gates, Sink& found) {
  const auto size = std::ssize(workflow.jobs);
  if (std::ssize(gates) * size * size > kMostWork) return;
  // A failure blocks the merge if any required job fails for it.
  absl::flat_hash_set<size_t> blocking;
  std::vector<std::map<GateVerdict, std::vector<size_t>>> verdicts(gates.size());
  for (size_t i = 0; i < gates.size(); ++i) {
    const WrittenJob& gate = *gates[i].written;
    for (const size_t failing : workflow.AncestorsOf(*gate.job)) {
      if (!workflow.jobs[failing].continues_on_error)
        verdicts[i][VerdictIfFails(gate, failing)].push_back(failing);
    }
    if (!gates[i].required) continue;
    blocking.insert(gate.job - workflow.jobs.data());
    blocking.insert(verdicts[i][GateVerdict::kMayFail].begin(),
                    verdicts[i][GateVerdict::kMayFail].end());
  }
  for (size_t i = 0; i < gates.size(); ++i) {
    for (const GateVerdict verdict : {GateVerdict::kSkipped, GateVerdict::kPasses}) {
      std::vector<size_t>& missed = verdicts[i][verdict];
      std::erase_if(missed, [&](size_t job) { return blocking.contains(job); });
      if (!missed.empty())
        Report(gates[i], verdict,
               Mapped(missed, [&](size_t job) { return workflow.jobs[job].name; }), found);
    }
  }
}

void Run(const Inspection& inspection, Sink& found) {
  const absl::flat_hash_set<const WrittenJob*> required = RequiredJobs(inspection);
  Groups<const workflow::Workflow*, Gate> gates;
  for (const WrittenJob& written : inspection.written) {
    const bool checks_changes = std::ranges::any_of(written.workflow->triggers, [](const auto& it) {
      return plan::IsPullRequest(it.name) || HasWord("merge_group workflow_call push", it.name);
    });
    if (required.contains(&written) || (checks_changes && TestsItsNeeds(written)))
      gates[written.workflow].push_back({&written, required.contains(&written)});
  }
  for (const auto& [workflow, own] : gates) CheckWorkflow(*workflow, own, found);
}

}  // namespace

const Check kLeakyGate = {"leaky-gate",
                          "A required job or a gate stays green when a job before it fails.",
                          "A skipped check passes. Give a gate `if: always()`, list every job in "
                          "its `needs`, and fail it when one of them failed or was cancelled.",
                          Run};

}  // namespace muster::checks
