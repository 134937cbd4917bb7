#include "lib/steps/actions.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Value;
using Span = ActionModel::Span;

constexpr int kAnyNumber = 9999;

struct Action {
  // The name is in lower case. A row with a leading `*` guesses the role from the name. Checks use
  // such guesses, but plans never do.
  std::string_view name;
  Role role = Role::kOther;
  ActionModel model;
  // For a fork, only these refs are modelled, and the releases that it numbers like the original.
  std::vector<ActionModel::Ref> fork_refs;
  std::optional<Span> fork_releases;
};

const std::vector<Action>& Actions() {
  static const absl::NoDestructor<std::vector<Action>> actions({
      {"actions/cache*", Role::kCache},
      {"actions/checkout", Role::kCheckout},
      {"actions/download-artifact", Role::kDownload},
      {"actions/github-script", Role::kScript},
      {"actions/setup-*", Role::kSetup},
      {"actions/upload-artifact", Role::kUpload},
      {"apache/pulsar-test-infra/paths-filter",
       Role::kPathsFilter,
       PathsFilterModel(),
       {{"master", {2, 11, 1}}, {"7aa8813f12", {2, 11, 1}}}},
      {"astral-sh/setup-uv", Role::kSetup},
      {"codecov/*", Role::kReport},
      {"coverallsapp/github-action", Role::kReport},
      {"denoland/setup-deno", Role::kSetup},
      {"docker/login-action", Role::kLogin},
      {"dorny/paths-filter", Role::kPathsFilter, PathsFilterModel()},
      {"dorny/test-reporter", Role::kReport},
      {"dtolnay/rust-toolchain", Role::kSetup},
      {"fkirc/skip-duplicate-actions", Role::kSkipDuplicates, SkipDuplicatesModel()},
      {"oven-sh/setup-bun", Role::kSetup},
      {"pnpm/action-setup", Role::kSetup},
      {"ruby/setup-ruby", Role::kSetup},
      {"step-security/changed-files",
       Role::kChangedFiles,
       ChangedFilesModel(),
       {{"v47", {47, 0, 5}}, {"77b30c340f", {47, 0, 5}}},
       Span{{47, 0, 0}, {47, 0, 6}}},
      {"step-security/harden-runner", Role::kMonitor},
      {"tj-actions/changed-files", Role::kChangedFiles, ChangedFilesModel()},
      {"xarray-contrib/ci-trigger", Role::kCiTrigger, CiTriggerModel()},
      {"*/changed-files", Role::kChangedFiles},
      {"*/paths-filter", Role::kPathsFilter},
      {"*/skip-duplicate-actions", Role::kSkipDuplicates},
      {"*alls-green*", Role::kAllGreen},
      {"*cache*", Role::kCache},
      {"*/setup-*", Role::kSetup},
      {"*/install-*", Role::kSetup},
  });
  return *actions;
}

using enum Request::Makes;
using enum Request::Login;

constexpr auto kRequests = std::to_array<Request>({
    {"actions/attest", "id-token attestations"},
    {"actions/attest-build-provenance", "id-token attestations"},
    {"actions/attest-sbom", "id-token attestations"},
    {"actions/create-release", "contents", kRelease},
    {"actions/deploy-pages", "pages id-token"},
    {"actions/labeler", "pull-requests"},
    {"actions/stale", "issues|pull-requests"},
    {"actions/upload-release-asset", "contents"},
    {"anothrnick/github-tag-action", "contents", kTag},
    {"aws-actions/configure-aws-credentials", "id-token"},
    {"azure/login", "id-token"},
    {"changesets/action", "contents pull-requests"},
    {"docker/build-push-action", "packages", kNothing, kRegistry},
    {"endbug/add-and-commit", "contents", kNothing, kCheckout},
    {"github/codeql-action/analyze", "security-events"},
    {"github/codeql-action/upload-sarif", "security-events"},
    {"google-github-actions/auth", "id-token"},
    {"googleapis/release-please-action", "contents pull-requests", kRelease},
    {"jamesives/github-pages-deploy-action", "contents"},
    {"marocchino/sticky-pull-request-comment", "pull-requests"},
    {"mathieudutour/github-tag-action", "contents", kTag},
    {"ncipollo/release-action", "contents", kRelease},
    {"peaceiris/actions-gh-pages", "contents"},
    {"peter-evans/create-or-update-comment", "issues|pull-requests"},
    {"peter-evans/create-pull-request", "contents pull-requests"},
    {"pypa/gh-action-pypi-publish", "id-token"},
    {"rust-lang/crates-io-auth-action", "id-token"},
    {"softprops/action-gh-release", "contents", kRelease},
    {"stefanzweifel/git-auto-commit-action", "contents", kNothing, kCheckout},
    {"svenstaro/upload-release-action", "contents"},
    {"docker push", "packages", kNothing, kRegistry},
    {"gh issue comment", "issues|pull-requests", kNothing, kVariable},
    {"gh issue create", "issues", kNothing, kVariable},
    {"gh pr comment", "pull-requests|issues", kNothing, kVariable},
    {"gh pr create", "pull-requests", kNothing, kVariable},
    {"gh release create", "contents", kRelease, kVariable},
    {"gh release upload", "contents", kNothing, kVariable},
    {"gh workflow run", "actions", kNothing, kVariable},
    {"git push", "contents", kTag, kCheckout},
    {"npx semantic-release", "contents", kRelease, kVariable},
});

constexpr auto kTransfers = std::to_array<Transfer>({
    {"actions/deploy-pages", {}, {{"artifact_name", "github-pages"}}},
    {"actions/download-artifact", {}, {{"name", "*"}}},
    {"actions/upload-artifact", {{"name", "artifact"}}},
    {"actions/upload-artifact/merge", {{"name", "merged-artifacts"}}, {{"pattern", "*"}}},
    {"actions/upload-pages-artifact", {{"name", "github-pages"}}},
});

std::string NameOf(std::string_view uses) {
  return absl::AsciiStrToLower(uses.substr(0, uses.find('@')));
}

// Returns the first row that matches, or an empty row.
const Action& FindAction(std::string_view uses, bool may_guess = false) {
  static const absl::NoDestructor<Action> kNone;
  const std::string name = NameOf(uses);
  const auto found = std::ranges::find_if(Actions(), [&](const Action& it) {
    std::string_view wanted = it.name;
    const bool is_start = absl::ConsumeSuffix(&wanted, "*");
    if (!absl::ConsumePrefix(&wanted, "*"))
      return is_start ? name.starts_with(wanted) : name == wanted;
    if (!may_guess) return false;
    return is_start ? absl::StrContains(name, wanted)
                    : name.ends_with(wanted) && std::ranges::count(name, '/') == 1 && name != uses;
  });
  return found == Actions().end() ? *kNone : *found;
}

bool IsCommit(std::string_view ref) {
  static constexpr LazyRE2 kCommit = {"[0-9a-f]{40}"};
  return RE2::FullMatch(ref, *kCommit);
}

// Returns the releases that "4", "4.0" or "4.0.2" may stand for.
std::optional<Span> ParseNumbers(std::string_view text) {
  const std::vector<std::string_view> numbers = absl::StrSplit(text, '.');
  Span span = {{0, 0, 0}, {kAnyNumber, kAnyNumber, kAnyNumber}};
  if (numbers.size() > span.first.size()) return std::nullopt;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!absl::SimpleAtoi(numbers[i], &span.first[i])) return std::nullopt;
    span.last[i] = span.first[i];
  }
  return span;
}

// Returns the releases that the comment after a commit names, or all of them if there is none.
std::optional<Span> ReleasesInComment(const ActionCall& call, std::string_view commit) {
  static constexpr LazyRE2 kComment = {R"(#(?:.*?[\s@=])??(?:v|(\d+\.))(\d+(?:\.\d+)*)(?:\s|$))"};
  const std::string_view line = call.location.LineText();
  const size_t at = line.find(commit);
  std::string_view major;
  std::string_view numbers;
  if (at == std::string_view::npos ||
      !RE2::PartialMatch(line.substr(at), *kComment, &major, &numbers))
    return Span{{0, 0, 0}, {kAnyNumber, kAnyNumber, kAnyNumber}};
  return ParseNumbers(absl::StrCat(major, numbers));
}

std::optional<Span> FindRef(const std::vector<ActionModel::Ref>& refs, std::string_view ref) {
  const bool commit = IsCommit(ref);
  for (const auto& [name, version] : refs) {
    if (commit ? ref.starts_with(name) : ref == name) return Span{version, version};
  }
  return std::nullopt;
}

std::optional<Span> ReleasesOfRef(const std::vector<ActionModel::Ref>& known, std::string_view ref,
                                  const ActionCall& call) {
  if (const std::optional<Span> found = FindRef(known, ref)) return found;
  if (IsCommit(ref)) return ReleasesInComment(call, ref);
  return absl::ConsumePrefix(&ref, "v") ? ParseNumbers(ref) : std::nullopt;
}

// Returns the releases that the call may mean.
std::optional<Span> ReleasesOf(const Action& action, const ActionCall& call) {
  const std::string_view ref = call.uses.substr(call.uses.find('@') + 1);
  if (action.fork_refs.empty()) return ReleasesOfRef(action.model.refs, ref, call);
  if (!action.fork_releases) return FindRef(action.fork_refs, ref);
  const std::optional<Span> named = ReleasesOfRef(action.fork_refs, ref, call);
  return named && named->first >= action.fork_releases->first &&
                 named->first <= action.fork_releases->last
             ? named
             : std::nullopt;
}

// Makes an output unknown if another possible release of the action gives a different value.
void KeepAgreed(const ActionCall& call, const ActionResult& other, ActionResult& result) {
  const Value unset = Value::String("");
  for (const expr::Object::Member& output : other.outputs.members) {
    if (result.outputs.Find(output.name) == nullptr) result.outputs.Set(output.name, unset);
  }
  const Value version = expr::NewUnknown(
      {absl::StrCat("the version of ", call.uses),
       "--assume JOB.OUTPUT=VALUE, or a comment such as `# v1.2.3` after it", call.location});
  for (expr::Object::Member& output : result.outputs.members) {
    const Value* found = other.outputs.Find(output.name);
    const Value& theirs = found != nullptr ? *found : unset;
    if (expr::Same(output.value, theirs)) continue;
    output.value =
        expr::Derive(expr::Unknown::Kind::kNamed,
                     absl::StrCat("by_version(", expr::Describe(output.value), ", ",
                                  expr::Describe(theirs), ")"),
                     std::array{version, output.value, theirs}, expr::Unknown::Type::kScalar);
    std::erase_if(result.reasons, [&](const auto& it) { return it.first == output.name; });
  }
}

std::optional<ActionResult> Run(const ActionModel& model, const Span& releases,
                                const ActionCall& call) {
  std::optional<ActionResult> agreed;
  for (const Span& span : model.spans) {
    if (span.last < releases.first || releases.last < span.first) continue;
    std::optional<ActionResult> result = model.run(call, span.first);
    if (!result) return std::nullopt;
    if (agreed) KeepAgreed(call, *agreed, *result);
    agreed = std::move(result);
  }
  return agreed;
}

}  // namespace

const Request* FindRequest(std::string_view name) { return FindByName(kRequests, NameOf(name)); }

const Transfer* FindTransfer(std::string_view uses) {
  const auto* found = std::ranges::find(kTransfers, NameOf(uses), &Transfer::action);
  return found == kTransfers.end() ? nullptr : found;
}

Role RoleOf(std::string_view uses) { return FindAction(uses, /*may_guess=*/true).role; }

bool CanBeLeftOut(std::string_view uses) {
  const Action& action = FindAction(uses);
  return action.model.run != nullptr ||
         Contains(std::array{Role::kUpload, Role::kSetup, Role::kMonitor}, action.role);
}

bool LeavesVariablesAlone(std::string_view uses) {
  return CanBeLeftOut(uses) || Contains(std::array{Role::kCheckout, Role::kCache, Role::kDownload},
                                        FindAction(uses).role);
}

bool IsBooleanOutput(std::string_view uses, std::string_view name) {
  static const LazyRE2 kChangedFlag = {"(^|_)(any|only)_(changed|modified|deleted)$"};
  static const LazyRE2 kList = {"^changes$|_(count|files)$"};
  const Role role = RoleOf(uses);
  return (role == Role::kPathsFilter && !RE2::PartialMatch(name, *kList)) ||
         (role == Role::kChangedFiles && RE2::PartialMatch(name, *kChangedFlag)) ||
         (role == Role::kSkipDuplicates && name == "should_skip");
}

std::string UsesAnAction(const workflow::Step& step) {
  return absl::StrCat("uses ", step.uses.substr(0, step.uses.find('@')), ", which is not run");
}

bool ChecksOutThisChange(const expr::Object& inputs, const expr::Scope& scope) {
  const auto is_one_of = [&](const char* key, std::string_view paths) {
    if (InputText(inputs, key).empty()) return true;
    const expr::Value& given = *inputs.Find(key);
    if (given.is_unknown()) {
      // A choice among them may depend on the event too.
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
                   "github.sha github.workflow_sha github.ref github.ref_name github.head_ref "
                   "github.event.pull_request.head.sha github.event.pull_request.head.ref");
}

std::string InputText(const expr::Object& inputs, std::string_view name) {
  const expr::Value* given = inputs.Find(name);
  return given == nullptr ? "" : expr::Display(*given);
}

Value ChangedFiles(const Changes* changes) {
  if (changes == nullptr)
    return expr::NewUnknown({.name = "changed_files",
                             .hint = "--changed PATH or --changed-since REV",
                             .kind = expr::Source::Kind::kChangedFiles});
  return Value::Of(expr::Array{Mapped(changes->paths(), Value::String)});
}

std::optional<ActionResult> RunKnownAction(const ActionCall& call) {
  const Action& action = FindAction(call.uses);
  const std::optional<Span> releases = ReleasesOf(action, call);
  return releases ? Run(action.model, *releases, call) : std::nullopt;
}

}  // namespace muster::steps
