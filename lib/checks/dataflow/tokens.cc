// Checks of what steps do with the job's own token: missing-permission and starts-no-workflow.

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/steps/facts.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using steps::Request;
using workflow::Permissions;
using Access = Permissions::Access;

bool IsDefaultToken(const expr::Value& value) {
  return HasWord("github.token secrets.github_token", absl::AsciiStrToLower(expr::Describe(value)));
}

// Returns whether an input gives the action other credentials, or may switch its work off.
bool IsToldOtherwise(const workflow::Step& step, const expr::Scope& scope) {
  static const LazyRE2 kCredential = {"(?i)token$|token-file|password|key|cred|auth|secret$"};
  static const LazyRE2 kSwitch = {"(?i)dry|debug|^upload$|^skip|^disable|chaining"};
  return std::ranges::any_of(step.with, [&](const workflow::Binding& it) {
    if (it.name == "persist-credentials") return it.value.Raw() != "true";
    return RE2::PartialMatch(it.name, *kSwitch) ||
           (RE2::PartialMatch(it.name, *kCredential) && it.name != "author" &&
            !IsDefaultToken(evaluate::ValueIn(scope, it.value)));
  });
}

// Returns whether the token in the step's variables is the default one, if they have a token.
std::optional<bool> HasDefaultVariable(const ScopedStep& step, std::span<const JobStep> so_far) {
  const auto& env = step.scope.contexts.Find("env")->object().members;
  for (const char* name : {"GH_TOKEN", "GITHUB_TOKEN", "AWS_ACCESS_KEY_ID"}) {
    const auto sets = [&](const JobStep& it) {
      return Contains(it.facts->exports, name, &steps::Assignment::name) ||
             Contains(it.facts->variables, name, &steps::Assignment::name);
    };
    if (std::ranges::any_of(so_far, sets)) return false;
    if (const auto* given = FindByName(env, name)) return IsDefaultToken(given->value);
  }
  return std::nullopt;
}

// `so_far` are the job's steps up to this one.
bool UsesDefaultToken(const Request& request, const ScopedStep& step,
                      std::span<const JobStep> so_far) {
  const auto logs_in = [&](steps::Role role, auto fits) {
    auto logins =
        so_far | std::views::filter([&](const JobStep& it) { return it.facts->role == role; });
    return !logins.empty() && std::ranges::all_of(logins, [&](const JobStep& it) {
      return !IsToldOtherwise(*it.step, step.scope) && fits(*it.step);
    });
  };
  if (IsToldOtherwise(*step.at->step, step.scope)) return false;
  switch (request.login) {
    case Request::Login::kInputs:
      return HasDefaultVariable(step, so_far).value_or(true);
    case Request::Login::kVariable:
      return HasDefaultVariable(step, so_far).value_or(false);
    case Request::Login::kCheckout:
      return logs_in(steps::Role::kCheckout, [](const auto&) { return true; }) &&
             std::ranges::none_of(so_far, [&](const JobStep& it) {
               return it.facts->may_log_git_in && (&it != step.at || it.step->run);
             });
    case Request::Login::kRegistry:
      break;
  }
  return (step.at->step->run || expr::Display(step.Input("push")) == "true") &&
         std::ranges::none_of(so_far,
                              [](const JobStep& it) { return it.facts->Runs("docker login"); }) &&
         logs_in(steps::Role::kLogin, [&](const workflow::Step& it) {
           const workflow::Binding* registry = FindFolded(it.with, "registry");
           return registry != nullptr &&
                  expr::Display(evaluate::ValueIn(step.scope, registry->value)) == "ghcr.io";
         });
}

// A request that a step makes with the default token.
struct TokenUse {
  const plan::Plan& plan;
  const plan::Job& job;
  const ScopedStep& step;
  const Request& request;
  std::span<const JobStep> so_far;
};

void ForEachUse(const CheckContext& context, absl::FunctionRef<void(const TokenUse&)> visit) {
  StepFinder(context, [](const JobStep& it) {
    return !it.is_remote && !it.facts->requests.empty();
  }).ForEach([&](const plan::Plan& plan, const plan::Job& job, const ScopedStep& step) {
    const std::span so_far(context.JobOf(job.levels.back())->steps.data(), step.at + 1);
    for (const Request& request : step.at->facts->requests) {
      if (UsesDefaultToken(request, step, so_far)) visit({plan, job, step, request, so_far});
    }
  });
}

const Permissions* PermissionsOf(const WrittenJob& it) {
  const auto& written = it.job->permissions ? it.job->permissions : it.workflow->permissions;
  return written ? &*written : nullptr;
}

std::vector<std::string> MissingScopes(const Request& request, const Permissions& granted) {
  std::vector<std::string> missing;
  for (const std::string_view choices : absl::StrSplit(request.scopes, ' ')) {
    const std::vector<std::string> scopes = absl::StrSplit(choices, '|');
    const auto can_write = [&](const std::string& it) {
      return (granted.scopes.contains(it) ? granted.scopes.at(it) : granted.all) == Access::kWrite;
    };
    if (std::ranges::none_of(scopes, can_write)) missing.push_back(scopes[0]);
  }
  return missing;
}

// What the `permissions` that apply to one job lack.
struct Shortage {
  std::vector<std::string> scopes;
  std::vector<std::string> requests;
  bool is_tolerated = true;  // Each step has `continue-on-error`.
};

// A workflow's permissions apply to its other jobs too, and a job's own replace them.
expr::Value ScopesFor(const WrittenJob& holder, const Shortage& shortage) {
  const Permissions& granted = *PermissionsOf(holder);
  std::map<std::string, Access> scopes = granted.scopes;
  if (granted.all == Access::kRead) scopes["contents"] = Access::kRead;
  for (const std::string& scope : shortage.scopes) scopes[scope] = Access::kWrite;
  expr::Object written;
  for (const auto& [scope, access] : scopes) {
    if (access != Access::kNone)
      written.Set(scope, expr::Value::String(access == Access::kWrite ? "write" : "read"));
  }
  return expr::Value::Of(written);
}

void CheckMissingPermission(const CheckContext& context, FindingList& found) {
  OrderedMap<const WrittenJob*, Shortage> shortages;
  ForEachUse(context, [&](const TokenUse& use) {
    const plan::Level* level = FindLast(use.job.levels, [&](const plan::Level& it) {
      return PermissionsOf(*context.JobOf(it)) != nullptr;
    });
    // A caller may grant less because it knows that a step with a condition does not run for it.
    if (level == nullptr || (level != &use.job.levels.back() && !use.step.runs.is_true())) return;
    // A runner of the user's own may have credentials for its cloud.
    if (use.request.scopes == "id-token" &&
        !(use.job.runner && plan::FindHostedRunner(*use.job.runner)))
      return;
    const WrittenJob* holder = context.JobOf(*level);
    for (const std::string& scope : MissingScopes(use.request, *PermissionsOf(*holder))) {
      AppendUnique(shortages[holder].scopes, scope);
      AppendUnique(shortages[holder].requests, std::string(use.request.name));
      shortages[holder].is_tolerated &= use.step.at->step->continues_on_error.has_value();
    }
  });
  for (const auto& [holder, it] : shortages) {
    const auto quoted = [](const std::string& scope) {
      return absl::StrCat("`", scope, ": write`");
    };
    const expr::Value scopes = ScopesFor(*holder, it);
    const bool is_called = holder->workflow->On(plan::kWorkflowCall) != nullptr;
    found.Report(
        NoteIf(it.is_tolerated), PermissionsOf(*holder)->location, {{"job", holder->job->name}},
        absl::StrCat("these permissions leave out ", Enumerate(Mapped(it.scopes, quoted)),
                     ", which job ", Quote(holder->job->name), " needs for ",
                     Enumerate(it.requests), ". Give job ", Quote(holder->job->name),
                     " `permissions: ", absl::StrReplaceAll(expr::Describe(scopes), {{"'", ""}}),
                     is_called ? "`, and its callers at least as much" : "`"));
    // A list of scopes cannot say all that `read-all` allows.
    if (PermissionsOf(*holder)->all != Access::kNone) continue;
    found.Offer("Give the job these permissions",
                found.At(holder->job->location)
                    .Merge(yaml::Entry("permissions", scopes), {"name", "needs", "if", "runs-on"}),
                Fix::kSettings);
  }
}

struct Made {
  bool tag = false;
  bool release = false;  // One that is published.
};

Made WhatItMakes(const TokenUse& use) {
  const plan::Scenario& scenario = use.plan.scenario;
  if (scenario.open || scenario.event == "release") return {};
  const bool has_tag = scenario.ref.value_or("").starts_with(plan::kTagPrefix);
  if (use.request.makes == Request::Makes::kRelease)
    return expr::Display(use.step.Input("draft")) == "true" ? Made() : Made{!has_tag, true};
  const auto pushes_name = [](const auto& it) {
    return it.words.size() > 3 && it.words[1].text == "push" &&
           !HasWord("HEAD main master", it.words.back().text);
  };
  return {
      !has_tag && (use.request.makes == Request::Makes::kTag ||
                   (use.request.name == "git push" &&
                    std::ranges::any_of(use.step.at->facts->commands, pushes_name) &&
                    std::ranges::any_of(
                        use.so_far, [](const JobStep& it) { return it.facts->Runs("git tag"); }))),
      false};
}

void CheckStartsNoWorkflow(const CheckContext& context, FindingList& found) {
  const std::vector<const workflow::Workflow*> workflows = context.project.library.Usable();

  ForEachUse(context, [&](const TokenUse& use) {
    const Made made = WhatItMakes(use);
    const workflow::Workflow& own = *context.JobOf(use.job.levels[0])->workflow;
    const auto waits = [&](const workflow::Workflow* it) {
      const workflow::Trigger* push = it->On(plan::kPush);
      const bool listens =
          (made.release && it->On("release") != nullptr) ||
          (made.tag && it != &own && push != nullptr && push->tags && !push->tags->ignores);
      // One that tests pull requests too has tested the commit. One that is named is called or
      // dispatched.
      return listens && it->On(plan::kPullRequest) == nullptr &&
             it->On(plan::kWorkflowRun) == nullptr &&
             !absl::StrContains(own.source->text(), BaseName(it->path));
    };
    const auto waiting = std::ranges::find_if(workflows, waits);
    const workflow::Step& step = *use.step.at->step;
    if (waiting == workflows.end() || found.Repeats(step.location.ToString())) return;
    found.Note(
        step.run ? step.run->location : step.uses_location,
        {{"job", use.job.levels.back().job_id}, {"request", std::string(use.request.name)}},
        absl::StrCat(use.request.name, " makes a ", made.release ? "release" : "tag",
                     " with the default token, which starts no workflow, so ",
                     BaseName((*waiting)->path), " does not run for it. If it should, give ",
                     use.request.login == Request::Login::kCheckout ? "the checkout" : "this step",
                     " the token of a GitHub App"));
  });
}

}  // namespace

const Check kMissingPermission = {
    "missing-permission", "Written permissions leave out what an action or a command needs.",
    "Once `permissions` is written, every scope that it does not list is `none`. Give the job the "
    "scope, along with those that it has now.",
    CheckMissingPermission};

const Check kStartsNoWorkflow = {
    "starts-no-workflow",
    "A tag or a release is made with the default token, so it starts no workflow.",
    "Make it with the token of a GitHub App, or call the other workflow from this one.",
    CheckStartsNoWorkflow};

}  // namespace muster::checks
