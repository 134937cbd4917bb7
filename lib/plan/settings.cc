#include "lib/plan/settings.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::plan {
namespace {

using expr::Value;

void Add(std::string_view name, std::string_view of, const Value& value, std::string_view usual,
         std::vector<Setting>& settings) {
  if (value.is_null()) return;
  if (std::string text = expr::Display(value); text != usual)
    settings.push_back({absl::StrCat(name, of), std::move(text), "", value.origin(), usual,
                        value.is_unknown() ? value : Value()});
}

void Add(const Concurrency* concurrency, std::string_view of, std::vector<Setting>& settings) {
  if (concurrency == nullptr) return;
  const Value& group = concurrency->group;
  settings.push_back({absl::StrCat("concurrency group", of),
                      absl::AsciiStrToLower(expr::Display(group)), concurrency->written,
                      group.origin()});
  Add("cancel-in-progress", of, concurrency->cancels, "false", settings);
  if (concurrency->queue)
    settings.push_back({absl::StrCat("concurrency queue", of), "max", "", *concurrency->queue});
}

}  // namespace

std::vector<Setting> SettingsOf(const Job& job) {
  std::vector<Setting> settings;
  for (const Level& level : job.levels) {
    if (level.visit == nullptr) continue;
    const std::string of = &level == &job.levels.back() ? "" : " of " + level.job_id;
    Add("fail-fast", of, level.visit->fail_fast, "true", settings);
    Add("max-parallel", of, level.visit->max_parallel, "", settings);
    Add(level.concurrency.get(), of, settings);
    if (level.called_concurrency != nullptr)
      Add(level.called_concurrency.get(), absl::StrCat(" of what ", level.job_id, " calls"),
          settings);
  }
  Add("continue-on-error", "", job.continues_on_error, "false", settings);
  if (!job.environment.is_null() && !expr::Display(job.environment).empty()) {
    settings.push_back({"environment", absl::AsciiStrToLower(expr::Display(job.environment)), "",
                        job.environment.origin()});
  }
  return settings;
}

std::vector<Setting> SettingsOf(const Run& run) {
  std::vector<Setting> settings;
  Add(run.concurrency.get(), " of the workflow", settings);
  return settings;
}

}  // namespace muster::plan
