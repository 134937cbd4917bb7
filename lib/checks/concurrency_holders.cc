#include "lib/checks/concurrency_holders.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::checks {

std::vector<Holder> HoldersOf(const plan::Plan& plan) {
  std::vector<Holder> holders;
  absl::flat_hash_set<std::string> keys;
  const auto add = [&](Holder holder) {
    if (holder.concurrency == nullptr || !keys.insert(holder.key).second) return;
    holder.group = FoldCase(expr::Display(holder.concurrency->group));
    if (expr::AnyIs(holder.sources(), {expr::Source::Kind::kWorkflow}))
      holder.group += holder.run->workflow;
    holders.push_back(std::move(holder));
  };
  for (const plan::Run& run : plan.runs)
    add({.run = &run, .concurrency = run.concurrency.get(), .key = run.workflow + "\n"});
  for (const plan::Job& job : plan.jobs) {
    const auto has_group = [](const plan::Level& it) {
      return it.concurrency || it.called_concurrency;
    };
    if (job.status == plan::Status::kSkipped || std::ranges::none_of(job.levels, has_group))
      continue;
    const plan::Run* run = plan.RunOf(job.workflow);
    std::string key = job.workflow + "\n";
    for (size_t i = 0; i < job.levels.size(); ++i) {
      const plan::Level& level = job.levels[i];
      absl::StrAppend(&key, level.job_id, "(", level.row_key, ")", level.ordinal, "\n");
      add({run, &job, i, level.concurrency.get(), "", key});
      add({run, &job, i, level.called_concurrency.get(), "", key += "calls\n"});
    }
  }
  return holders;
}

}  // namespace muster::checks
