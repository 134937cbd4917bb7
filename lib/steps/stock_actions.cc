#include "lib/steps/stock_actions.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/job_at_work.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

bool IsCheckout(std::string_view uses) { return uses.starts_with("actions/checkout@"); }

bool CanBeLeftOut(std::string_view uses) {
  const std::string_view name = uses.substr(0, uses.find('@'));
  return name.starts_with("actions/setup-") ||
         HasWord(
             "actions/upload-artifact astral-sh/setup-uv denoland/setup-deno dorny/paths-filter "
             "dtolnay/rust-toolchain fkirc/skip-duplicate-actions "
             "oven-sh/setup-bun pnpm/action-setup ruby/setup-ruby "
             "step-security/harden-runner tj-actions/changed-files xarray-contrib/ci-trigger",
             name);
}

std::string UsesAnAction(const workflow::Step& step) {
  return absl::StrCat("uses ", step.uses.substr(0, step.uses.find('@')), ", which is not run");
}

bool LeavesVariablesAlone(std::string_view uses) {
  return IsCheckout(uses) || CanBeLeftOut(uses) || uses.starts_with("actions/cache") ||
         uses.starts_with("actions/download-artifact@");
}

bool ChecksOutThisChange(const expr::Object& inputs, const expr::Scope& scope) {
  const auto is_one_of = [&](const char* key, std::string_view paths) {
    if (InputText(inputs, key).empty()) return true;
    const expr::Value& given = *inputs.Find(key);
    if (given.is_unknown()) {
      // A choice among them may rest on the event too.
      const auto fits = [&](const auto& it) {
        return HasWord(paths, it->name) || it->name == "github.event_name";
      };
      return given.unknown().kind != expr::Unknown::Kind::kText &&
             given.unknown().shown.is_null() && std::ranges::all_of(expr::SourcesOf(given), fits);
    }
    return std::ranges::any_of(
        std::vector<std::string>(absl::StrSplit(paths, ' ')), [&](const std::string& path) {
          return expr::Display(ReadContext(path, scope)) == expr::Display(given);
        });
  };
  return is_one_of("repository",
                   "github.repository github.event.pull_request.head.repo.full_name") &&
         is_one_of("ref",
                   "github.sha github.ref github.ref_name github.head_ref "
                   "github.event.pull_request.head.sha github.event.pull_request.head.ref");
}

std::string InputText(const expr::Object& inputs, std::string_view name) {
  const expr::Value* given = inputs.Find(name);
  return given == nullptr ? "" : expr::Display(*given);
}

}  // namespace muster::steps
