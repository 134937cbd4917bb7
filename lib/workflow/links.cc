#include "lib/workflow/links.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/editable.h"

namespace muster::workflow {

bool FitsWorkflowName(std::string_view pattern, std::string_view name) {
  // It is not known whether GitHub compares case, or how it treats an invalid pattern.
  if (EqualsFolded(pattern, name)) return true;
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(pattern);
  return glob.ok() && glob->Fits(name);
}

bool Follows(const Trigger& trigger, std::string_view name) {
  const Word* last =
      FindLast(trigger.workflows, [&](const Word& it) { return FitsWorkflowName(it.name, name); });
  return last != nullptr && !last->name.starts_with('!');
}

std::vector<plan::UpstreamWorkflow> FindUpstreams(const Trigger& trigger,
                                                  std::span<const Workflow* const> workflows) {
  std::vector<plan::UpstreamWorkflow> upstreams;
  for (const Workflow* workflow : workflows) {
    if (Follows(trigger, workflow->title()))
      upstreams.push_back({workflow->title(), workflow->path});
  }
  for (const Word& pattern : trigger.workflows) {
    const auto fits = [&](const Workflow* it) {
      return FitsWorkflowName(pattern.name, it->title());
    };
    if (!pattern.name.starts_with('!') && std::ranges::none_of(workflows, fits))
      upstreams.push_back({pattern.name});
  }
  return upstreams;
}

namespace {

using Access = Permissions::Access;
using Walked = absl::flat_hash_set<std::pair<const Workflow*, const Permissions*>>;

Access AccessTo(const Permissions& permissions, const std::string& scope) {
  const auto found = permissions.scopes.find(scope);
  return found == permissions.scopes.end() ? permissions.all : found->second;
}

std::shared_ptr<Fix> Grant(const Permissions& asked, const Permissions& has, const Workflow& root) {
  expr::Object more;
  for (const auto& [scope, access] : asked.scopes) {
    const char* level = access == Access::kWrite ? "write" : "read";
    if (access > AccessTo(has, scope)) more.Set(scope, expr::Value::String(level));
  }
  if (more.members.empty() || has.all != Access::kNone) return nullptr;
  const TextEdits edits = yaml::Editable(*root.document, has.location).Merge(expr::Value::Of(more));
  return std::make_shared<Fix>("Grant the permissions", edits, false, Fix::kAnything);
}

// `granted` is null while the repository's default applies, which the files do not show.
void Walk(const Workflow& root, const Workflow& workflow, const Permissions* granted,
          Walked& walked, Diagnostics& found) {
  if (!walked.emplace(&workflow, granted).second) return;
  const auto check = [&](const std::optional<Permissions>& asked) {
    if (!asked || granted == nullptr) return;
    const std::vector<std::string> withheld = Mapped(
        PermissionsBeyond(*asked, *granted), [](const std::string& it) { return "`" + it + "`"; });
    if (withheld.empty()) return;

    found.Add({Severity::kError, granted->location,
               absl::StrCat("these permissions withhold ", Enumerate(withheld), ", which ",
                            BaseName(workflow.path), " asks for, so the run does not start"),
               nullptr, Grant(*asked, *granted, root)});
  };
  check(workflow.permissions);
  for (const JobSpec& job : workflow.jobs) {
    check(job.permissions);
    const std::optional<Permissions>& asked =
        job.permissions ? job.permissions : workflow.permissions;
    if (job.call && job.call->callee != nullptr)
      Walk(root, *job.call->callee, asked ? &*asked : granted, walked, found);
  }
}

}  // namespace

std::vector<std::string> PermissionsBeyond(const Permissions& asked, const Permissions& granted) {
  std::vector<std::string> withheld;
  // Scopes come and go, so `read-all` is compared only with the long-standing ones.
  constexpr std::array kOldScopes = {"actions", "checks",        "contents",
                                     "issues",  "pull-requests", "statuses"};
  if (std::ranges::any_of(
          kOldScopes, [&](const char* scope) { return asked.all > AccessTo(granted, scope); })) {
    withheld.emplace_back(asked.all == Access::kWrite ? "write-all" : "read-all");
  }
  for (const auto& [scope, access] : asked.scopes) {
    if (access <= AccessTo(granted, scope) || scope == "metadata") continue;
    withheld.push_back(absl::StrCat(scope, access == Access::kWrite ? ": write" : ": read"));
  }
  return withheld;
}

Diagnostics WithheldPermissions(const Workflow& workflow) {
  Diagnostics found;
  Walked walked;
  Walk(workflow, workflow, nullptr, walked, found);
  return found;
}

}  // namespace muster::workflow
