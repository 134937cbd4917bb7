#include "lib/steps/stock_actions.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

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

bool ChecksOutThisChange(const workflow::Step& step, const expr::Object& inputs) {
  static const LazyRE2 kThisChange = {
      R"(github\.(sha|ref|ref_name|head_ref|repository|event\.pull_request\.head)\b)"};
  static const LazyRE2 kAnother = {R"(\.base|\}\}\S)"};
  return std::ranges::all_of(std::array{"repository", "ref"}, [&](const char* key) {
    if (InputText(inputs, key).empty()) return true;
    const std::string written = FindFolded(step.with, key)->value.Raw();
    return RE2::PartialMatch(written, *kThisChange) && !RE2::PartialMatch(written, *kAnother);
  });
}

std::string InputText(const expr::Object& inputs, std::string_view name) {
  const expr::Value* given = inputs.Find(name);
  return given == nullptr ? "" : expr::Display(*given);
}

}  // namespace muster::steps
