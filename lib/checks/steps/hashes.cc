// The check empty-hash, which finds calls of hashFiles that match no file.

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/file_finder.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;

// Returns whether a step may put files into the workspace that the repository does not have.
bool MayAddFiles(const JobStep& it) {
  using enum steps::Role;
  constexpr std::string_view kHarmless =
      "[ [[ apt apt-get brew cat corepack date df echo exit free ls mkdir nproc pip pip3 printf "
      "pwd "
      "rm rustup set sudo tee test true uname which";
  if (!it.step->run)
    return Contains(std::array{kOther, kDownload, kScript}, it.facts->role) ||
           (it.facts->role == kCache && FindFolded(it.step->with, "path") != nullptr);
  return !it.facts->is_understood || !it.facts->files_written.empty() ||
         std::ranges::any_of(it.facts->commands, [&](const auto& command) {
           const bool as_root = command.words[0].text == "sudo" && command.words.size() > 1;
           return !HasWord(kHarmless, command.words[as_root ? 1 : 0].text);
         });
}

// Returns the folders into which the steps check out this repository, or nullopt if the workspace
// may have other files too.
std::optional<std::vector<std::string>> CheckoutsOf(std::span<const JobStep> steps,
                                                    const expr::Scope& scope) {
  std::vector<std::string> folders;
  for (const JobStep& it : steps) {
    if (MayAddFiles(it)) return std::nullopt;
    if (it.facts->role != steps::Role::kCheckout) continue;
    expr::Object inputs;
    for (const workflow::Binding& input : it.step->with)
      inputs.Set(input.name, evaluate::ValueIn(scope, input.value));
    const std::string folder = steps::InputText(inputs, "path");
    if (!steps::ChecksOutThisChange(inputs, scope) || absl::StrContains(folder, "${{") ||
        !(steps::InputText(inputs, "submodules") + "false").starts_with("false"))
      return std::nullopt;
    folders.emplace_back(absl::StripSuffix(ResolveBeside("", JoinPath(folder, "x")), "x"));
  }
  return folders;
}

// Returns the patterns that select files, or nullopt if they are not all known and relative.
std::optional<std::vector<std::string>> PatternsOf(const Node& call, const expr::Scope& scope) {
  std::vector<std::string> patterns;
  for (const Node& argument : call.operands) {
    const expr::Value value = expr::Evaluate(argument, scope).value_or(expr::Value());
    if (!value.is_string()) return std::nullopt;
    for (std::string_view line : absl::StrSplit(value.string(), '\n', absl::SkipWhitespace())) {
      line = absl::StripPrefix(absl::StripAsciiWhitespace(line), "./");
      if (line.find_first_of("\\~:") != std::string_view::npos || LeadsOut(line) ||
          line.starts_with(".git/"))
        return std::nullopt;
      if (!line.starts_with('!')) patterns.emplace_back(absl::StripSuffix(line, "/"));
    }
  }
  return patterns;
}

class HashChecker {
 public:
  HashChecker(const CheckContext& context, FindingList& found)
      : finder_(*context.project.files), workspace_(NewWorkspace(context.project)), found_(found) {}

  bool HasSources() { return finder_.HasSources(); }

  void Check(const WrittenJob& written, const JobStep& step, const workflow::Template& text) {
    std::vector<const Node*> calls;
    text.ForEachExpression([&](const Node& root) {
      root.Walk([&](const Node& node) {
        if (node.IsCallOf("hashFiles")) calls.push_back(&node);
      });
    });
    if (calls.empty()) return;
    const ScopedStep scoped(step, evaluate::JobScope(*written.workflow, *written.job), workspace_);
    const auto checkouts = CheckoutsOf({written.steps.data(), &step}, scoped.scope);
    // A job that checks nothing out may have a workspace that its runner keeps.
    if (!checkouts || !Contains(written.steps, steps::Role::kCheckout,
                                [](const JobStep& it) { return it.facts->role; }))
      return;
    std::vector<std::pair<const Node*, std::string>> empty;
    for (const Node* call : calls) {
      const auto patterns = PatternsOf(*call, scoped.scope);
      if (patterns && !patterns->empty() &&
          std::ranges::none_of(*patterns,
                               [&](const std::string& it) { return MayMatch(it, *checkouts); }))
        empty.emplace_back(call, patterns->front());
    }
    for (const auto& [call, pattern] : empty) {
      const std::string remedy = RemedyFor(pattern, *checkouts);
      std::string why = "it matches no file. Name a file that the repository has";
      if (!remedy.empty()) why = "it matches no file. Write " + Quote(remedy);
      if (checkouts->empty()) why = "nothing is checked out yet. Move this step after the checkout";
      found_.Report(NoteIf(empty.size() < calls.size()), call->location,
                    {{"hash", call->ToString()}},
                    absl::StrCat(call->ToString(), " is always empty, because ", why));
      found_.OfferWord(call->operands[0].location, pattern, remedy, Fix::kNothing);
    }
  }

 private:
  bool MayMatch(const std::string& pattern, std::span<const std::string> checkouts) {
    return std::ranges::any_of(checkouts, [&](const std::string& folder) {
      std::string_view rest = pattern;
      if (!absl::ConsumePrefix(&rest, folder) && !pattern.starts_with("**/"))
        return folder.starts_with(pattern.substr(0, pattern.find_first_of("*?[")));
      return finder_.MayMatchInAction(std::string(rest)) ||
             finder_.MayMatchInAction(absl::StrCat(rest, "/**"));
    });
  }

  std::string RemedyFor(const std::string& pattern, std::span<const std::string> checkouts) {
    if (checkouts.empty()) return "";
    std::vector<std::string> remedies = finder_.Remedies(pattern);
    remedies.insert(remedies.begin(), checkouts[0] + pattern);
    remedies.push_back("**/" + pattern);
    const auto remedy = std::ranges::find_if(
        remedies, [&](const std::string& it) { return MayMatch(it, checkouts); });
    return remedy == remedies.end() ? "" : *remedy;
  }

  FileFinder finder_;
  steps::Workspace workspace_;
  FindingList& found_;
};

void CheckEmptyHash(const CheckContext& context, FindingList& found) {
  HashChecker checker(context, found);
  if (!checker.HasSources()) {
    found.MarkNotRun();
    return;
  }
  // A workflow that only other repositories call checks out their files.
  absl::flat_hash_set<const WrittenJob*> runs_here;
  for (const plan::Plan& plan : context.plans) {
    for (const plan::Run& run :
         plan.scenario.event == plan::kWorkflowCall ? std::span<const plan::Run>() : plan.runs) {
      for (const auto& visit : run.visits) runs_here.insert(context.written.Of(visit.get()));
    }
  }
  for (const WrittenJob& written : context.written) {
    // In an `if`, hashFiles asks whether a file exists.
    for (const JobStep& it :
         runs_here.contains(&written) ? written.steps : std::span<const JobStep>()) {
      for (const workflow::Binding& input : it.step->with) checker.Check(written, it, input.value);
      for (const workflow::Binding& variable : it.step->env)
        checker.Check(written, it, variable.value);
      if (it.step->run) checker.Check(written, it, *it.step->run);
    }
  }
}

}  // namespace

const Check kEmptyHash = {"empty-hash", "A call of hashFiles matches no file.",
                          "It then gives an empty string, so a cache's key never changes. Write "
                          "the path from the root of "
                          "the workspace, in a step after the checkout.",
                          CheckEmptyHash};

}  // namespace muster::checks
