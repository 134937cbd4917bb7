#include "lib/checks/symptoms.h"

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/groups.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/syntax.h"

namespace muster::checks {
namespace {

bool FreezesCondition(const Finding& finding) {
  return finding.severity != Severity::kNote &&
         Contains(std::array{&kImpossibleComparison, &kImpossibleEvent, &kInputWithoutEvent,
                             &kUndefinedReference},
                  finding.check, &Check::name);
}

}  // namespace

void FoldSymptoms(const WrittenJobs& jobs, std::vector<Finding>& findings) {
  absl::flat_hash_map<Location, Finding*> causes;
  absl::flat_hash_set<Location> dead_gates;
  for (Finding& finding : findings) {
    if (FreezesCondition(finding)) causes.try_emplace(finding.location, &finding);
    if (finding.check == kUnreachableJob.name) dead_gates.insert(finding.location);
  }
  absl::flat_hash_set<Location> explained;
  for (const WrittenJob& written : jobs) {
    const auto& gate = written.job->condition;
    if (!gate || gate->expression == nullptr || !dead_gates.contains(gate->location)) continue;
    gate->expression->Walk([&](const expr::Node& node) {
      const auto cause = causes.find(node.location);
      if (cause != causes.end() && explained.insert(gate->location).second)
        absl::StrAppend(&cause->second->message, cause->second->message.ends_with('?') ? "" : ".",
                        " As it is, job ", Quote(written.job->name), " never runs");
    });
  }
  std::erase_if(findings, [&](const Finding& it) {
    return it.check == kUnreachableJob.name && explained.contains(it.location);
  });
}

void FoldRepeats(std::vector<Finding>& findings) {
  const auto is_copied_from_job_to_job = [](const Finding& it) {
    return it.check == kInputWithoutEvent.name || it.check == kTimeoutTooLong.name;
  };
  Groups<std::pair<std::string_view, std::string>, Finding*> alike;
  for (Finding& finding : findings) {
    if (is_copied_from_job_to_job(finding))
      alike[{finding.location.path(), finding.message}].push_back(&finding);
  }
  for (const auto& [key, same] : alike) {
    if (same.size() == 1) continue;
    const std::vector<std::string> lines =
        Mapped(std::span(same).subspan(1),
               [](const Finding* it) { return absl::StrCat(it->location.line()); });
    absl::StrAppend(&same[0]->message, ". The same holds on line", lines.size() > 1 ? "s " : " ",
                    Enumerate(lines, 3));
    for (Finding* repeat : std::span(same).subspan(1)) repeat->message.clear();
  }
  std::erase_if(findings, [](const Finding& it) { return it.message.empty(); });
}

}  // namespace muster::checks
