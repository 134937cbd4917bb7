// The check unpassed-secret, which follows the secrets that a called workflow reads to its callers.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using expr::Node;

// A secret that a job cannot do without.
struct Use {
  std::string name;
  std::optional<size_t> step;
};

std::string NameIn(const Node& secret) { return expr::ToText(secret.operands[1].literal); }

bool IsPlain(const Read& read) {
  return read.parent == nullptr || read.parent->kind == Node::Kind::kText ||
         read.parent->IsCallOf("format") || read.parent->IsCallOf("fromJSON");
}

// Returns whether the workflow tests the secret, or gives it a fallback.
bool IsOptional(const std::string& name, const workflow::Workflow& workflow,
                const CheckContext& context) {
  return std::ranges::any_of(workflow.jobs, [&](const workflow::JobSpec& job) {
    return std::ranges::any_of(context.written.Of(*job.definition)->reads, [&](const Read& it) {
      return it.Under({"secrets", absl::AsciiStrToLower(name)}) && !IsPlain(it);
    });
  });
}

std::vector<Use> UsesOf(const WrittenJob& written, const CheckContext& context) {
  // An environment has secrets of its own.
  if (written.job->environment || written.job->call) return {};
  std::vector<Use> uses;
  for (const Read& read : written.reads) {
    if (read.Under({"secrets", "*"}) && read.path.size() == 2)
      uses.push_back({NameIn(*read.node), read.within->step});
  }
  for (const workflow::Binding& it : written.workflow->env) {
    const Node* node = it.value.expression.get();
    if (node != nullptr && node->Path().size() == 2 && node->Path()[0] == "secrets")
      uses.push_back({NameIn(*node)});
  }
  std::erase_if(uses, [&](const Use& use) {
    const auto is_there = [&](std::optional<size_t> step) { return !use.step || step == use.step; };
    const auto tests_variable = [&](const Read& it) {
      return it.within->key == "if" && it.Under({"env"}) && is_there(it.within->step);
    };
    const auto handles_empty = [&](const JobStep& it) {
      return it.facts->handles_empty && is_there(it.position);
    };
    return EqualsFolded(use.name, "GITHUB_TOKEN") ||
           std::ranges::any_of(written.reads, tests_variable) ||
           std::ranges::any_of(written.steps, handles_empty) ||
           IsOptional(use.name, *written.workflow, context);
  });
  return uses;
}

// A call that does not pass a secret.
struct Gap {
  const WrittenJob* caller = nullptr;
  std::string name;
};

std::optional<Gap> FindGap(const plan::Job& job, std::string name, const CheckContext& context) {
  for (const plan::Level& level : job.levels | std::views::reverse | std::views::drop(1)) {
    const WrittenJob* caller = context.JobOf(level);
    const workflow::Call& call = *caller->job->call;
    if (call.inherits_secrets) continue;
    const workflow::Word* passed = FindFolded(call.secrets, name);
    if (passed == nullptr) return Gap{caller, name};
    const auto value = std::ranges::find_if(caller->reads, [&](const Read& read) {
      return read.within->key == "secrets" &&
             passed == FindLast(call.secrets, [&](const auto& it) {
               return it.location.begin <= read.node->location.begin;
             });
    });
    if (value == caller->reads.end() || value->parent != nullptr || value->path.size() != 2 ||
        value->path[0] != "secrets" || value->path[1] == "github_token")
      break;
    name = NameIn(*value->node);
  }
  return std::nullopt;
}

void Report(const WrittenJob& caller, std::vector<std::string> names, const CheckContext& context,
            FindingList& found) {
  const workflow::Call& call = *caller.job->call;
  const auto is_declared = [&](const std::string& name) {
    return FindFolded(call.callee->On(plan::kWorkflowCall)->secrets, name) != nullptr;
  };
  const auto others_pass = [&](const std::string& name) {
    return std::ranges::any_of(context.written, [&](const WrittenJob& it) {
      const std::optional<workflow::Call>& other = it.job->call;
      return other && other->callee == call.callee &&
             (other->inherits_secrets || FindFolded(other->secrets, name) != nullptr);
    });
  };
  // A secret that is declared as optional, and that some callers pass, is meant to be left out.
  std::erase_if(names, [&](const std::string& it) { return is_declared(it) && others_pass(it); });
  if (names.empty()) return;
  // Pull requests are often given no secrets on purpose.
  found.Report(
      NoteIf(std::ranges::all_of(names, others_pass) &&
             caller.workflow->On(plan::kPullRequest) != nullptr &&
             caller.workflow->On(plan::kPush) == nullptr),
      call.location, {{"job", caller.job->name}},
      absl::StrCat(BaseName(call.path), " needs the secret", names.size() > 1 ? "s " : " ",
                   Enumerate(names), ", which job ", Quote(caller.job->name),
                   " does not pass, so an empty value is used. Add ",
                   Enumerate(Mapped(names,
                                    [](const std::string& it) {
                                      return absl::StrCat("`", it, ": ${{ secrets.", it, " }}`");
                                    }),
                             2),
                   " to the job's `secrets`",
                   std::ranges::all_of(names, is_declared)
                       ? ""
                       : ", and declare each under that file's `on.workflow_call.secrets`"));
  expr::Object passed;
  for (const std::string& it : names) passed.Set(it, expr::Value::Of("${{ secrets." + it + " }}"));
  // Once a workflow declares a secret, actionlint wants all that it reads to be declared.
  static const LazyRE2 kSecret = {R"(\$\{\{[^}]*?\bsecrets\.(\w+))"};
  expr::Object declared;
  std::string_view text =
      std::ranges::all_of(names, is_declared) ? "" : call.callee->source->text().c_str();
  for (std::string it; RE2::FindAndConsume(&text, *kSecret, &it);) {
    if (!is_declared(it) && !EqualsFolded(it, "GITHUB_TOKEN"))
      declared.Set(it, yaml::Entry("required", expr::Value::Boolean(false)));
  }
  TextEdits edits = found.At().Parent().Merge(yaml::Entry("secrets", expr::Value::Of(passed)));
  const expr::Value on =
      yaml::Entry("workflow_call", yaml::Entry("secrets", expr::Value::Of(declared)));
  if (!declared.members.empty())
    Append(edits, found.At(call.callee->document->root().Find("on")->location).Merge(on));
  found.Offer("Pass " + Enumerate(names), edits, Fix::kSettings);
}

void CheckUnpassedSecret(const CheckContext& context, FindingList& found) {
  if (context.narrowed) return;
  StepFinder finder(context);
  absl::flat_hash_map<const WrittenJob*, std::vector<Use>> uses;
  Groups<const WrittenJob*, std::string> gaps;
  const auto inspect = [&](const plan::Plan& plan, const plan::Job& job,
                           const WrittenJob& written) {
    if (!uses.contains(&written)) uses[&written] = UsesOf(written, context);
    for (const Use& use : uses[&written]) {
      const std::optional<Gap> gap = FindGap(job, use.name, context);
      if (!gap || Contains(gaps[gap->caller], gap->name)) continue;
      const std::optional<evaluate::JobScope> scope = finder.ScopeOf(plan, job);
      if (!use.step || (scope && !HoldsWithAnyStatus(written.job->steps[*use.step].condition,
                                                     scope->AtStep(*use.step, finder.workspace()))
                                      .is_false()))
        gaps[gap->caller].push_back(gap->name);
    }
  };
  for (const plan::Plan& plan : context.plans) {
    for (const plan::Job& job : plan.jobs) {
      if (job.levels.size() < 2 || job.status == plan::Status::kSkipped) continue;
      if (const WrittenJob* written = context.written.Of(job.levels.back().visit.get()))
        inspect(plan, job, *written);
    }
  }
  for (const auto& [caller, names] : gaps) Report(*caller, names, context, found);
}

}  // namespace

const Check kUnpassedSecret = {
    "unpassed-secret", "A called workflow reads a secret that its caller does not pass.",
    "A called workflow gets no secret but GITHUB_TOKEN by itself. Declare the secret under "
    "`on.workflow_call.secrets`, and pass it in the calling job's `secrets`.",
    CheckUnpassedSecret};

}  // namespace muster::checks
