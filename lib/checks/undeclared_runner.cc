#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/hints.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/hosted_runners.h"
#include "lib/plan/job.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

// Labels that differ in a number or by a whole word are other sizes of one family.
bool IsSlip(const std::string& label, const std::string& meant) {
  static const LazyRE2 kNumbers = {R"(\d+x?)"};
  std::array shapes = {label, meant};
  for (std::string& shape : shapes) RE2::GlobalReplace(&shape, *kNumbers, "");
  const auto words = [](const std::string& it) {
    return std::ranges::count_if(it, absl::ascii_ispunct);
  };
  return !meant.empty() && shapes[0] != shapes[1] && words(label) == words(meant);
}

absl::flat_hash_set<std::string> KnownLabels(std::span<const std::string> declared) {
  // GitHub gives these to self-hosted runners by itself.
  absl::flat_hash_set<std::string> known;
  for (const char* label : {"self-hosted", "linux", "macos", "windows", "x64", "arm", "arm64"})
    known.insert(FoldCase(label));
  for (const std::string& label : declared) known.insert(FoldCase(label));
  return known;
}

void Run(const Inspection& inspection, Sink& found) {
  std::vector<std::string> declared;
  for (const catalog::Runner& runner : inspection.catalog().runners)
    Append(declared, runner.labels);
  if (declared.empty()) return;
  absl::flat_hash_set<std::string> told = KnownLabels(declared);
  catalog::HintBudget budget;
  std::vector<std::string> others;
  Location first;
  for (const plan::Job& job : inspection.jobs) {
    if (!job.runner || plan::FindHostedRunner(*job.runner) ||
        inspection.IsRemote(job.runner_location))
      continue;
    for (const std::string& label : *job.runner) {
      if (!told.insert(FoldCase(label)).second) continue;
      const std::string meant = ClosestSpelling(label, budget.Afford(label, declared));
      if (IsSlip(label, meant)) {
        found.Warning(job.runner_location, {{"label", label}},
                      absl::StrCat("the catalog declares no runner ", Quote(label),
                                   "; did you mean ", Quote(meant), "?"));
        continue;
      }
      if (others.empty()) first = job.runner_location;
      others.push_back(label);
    }
  }
  // A catalog need not list every runner.
  if (others.empty()) return;
  found.Note(first, {{"label", others[0]}},
             "the catalog declares no runner " + Enumerate(Mapped(others, Quote)));
}

}  // namespace

const Check kUndeclaredRunner = {"undeclared-runner",
                                 "A job runs on a label that the catalog's runners lack.",
                                 "Correct the label, or add it to the catalog's `runners`. A job "
                                 "whose label no runner has never starts.",
                                 Run};

}  // namespace muster::checks
