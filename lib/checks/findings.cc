#include "lib/checks/findings.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "absl/strings/match.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/upkeep.h"
#include "lib/checks/check.h"
#include "lib/checks/ignore_comments.h"
#include "lib/checks/inspection.h"
#include "lib/checks/refused_files.h"
#include "lib/checks/sink.h"
#include "lib/checks/symptoms.h"
#include "lib/host/parallel.h"
#include "lib/plan/scenario.h"

namespace muster::checks {
namespace {

bool Waives(const catalog::Waiver& waiver, const Finding& finding) {
  return waiver.check == finding.check &&
         (waiver.file.empty() || plan::NamesWorkflow(waiver.file, finding.location.path())) &&
         absl::StrContains(finding.message, waiver.message);
}

bool AsksWhatOthersLeft(const Check* check) {
  return check == &kUnusedWaiver || check == &kUnusedIgnore;
}

void Weigh(const Sink& found, Inspection& inspection, IgnoreComments& comments,
           Findings& findings) {
  if (!found.can_tell()) {
    comments.CountAsUsed(found.check());
    for (const catalog::Waiver& waiver : inspection.catalog().upkeep.waivers) {
      if (waiver.check == found.check()) inspection.used_waivers.insert(&waiver);
    }
  }
  for (const Finding& finding : found.all()) {
    // Another repository's file is not the user's to tidy.
    if (finding.severity != Severity::kError && inspection.IsRemote(finding.location)) continue;
    if (MayFollowFromErrors(inspection, finding)) continue;
    bool waived = comments.Silence(finding);
    for (const catalog::Waiver& waiver : inspection.catalog().upkeep.waivers) {
      if (!Waives(waiver, finding)) continue;
      inspection.used_waivers.insert(&waiver);
      waived = true;
    }
    if (waived) {
      ++findings.waived;
    } else {
      findings.open.push_back(finding);
    }
  }
}

}  // namespace

Findings RunChecks(Inspection& inspection) {
  const std::span<const Check* const> checks = AllChecks();
  std::vector<Sink> found = Mapped(checks, [](const Check* it) { return Sink(it->name); });
  ParallelFor(checks.size(), [&](size_t i) {
    if (!AsksWhatOthersLeft(checks[i])) checks[i]->run(inspection, found[i]);
  });
  Findings findings;
  IgnoreComments comments(inspection.project);
  for (size_t i = 0; i < checks.size(); ++i) {
    if (checks[i] == &kUnusedIgnore) inspection.ignore_problems = comments.Problems(inspection);
    if (AsksWhatOthersLeft(checks[i])) checks[i]->run(inspection, found[i]);
    Weigh(found[i], inspection, comments, findings);
  }
  FoldSymptoms(inspection.written, findings.open);
  std::ranges::stable_sort(findings.open, {},
                           [](const Finding& it) { return it.location.SortKey(); });
  return findings;
}

}  // namespace muster::checks
