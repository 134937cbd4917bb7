// Checks that report the problems found while workflows are loaded and evaluated: invalid-workflow,
// doubtful-workflow, invalid-call, withheld-permission and fails-at-run-time.

#include <algorithm>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/json.h"
#include "lib/expr/syntax.h"
#include "lib/plan/plan.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;

void CheckInvalidWorkflow(const CheckContext& context, FindingList& found) {
  for (const workflow::Library::File& file : context.project.library.files())
    found.ForwardErrors(file.problems);
}

void CheckDoubtfulWorkflow(const CheckContext& context, FindingList& found) {
  for (const workflow::Library::File& file : context.project.library.files()) {
    for (const Diagnostic& problem : file.problems.all()) {
      if (problem.severity != Severity::kError) found.Forward(problem);
    }
  }
}

void CheckInvalidCall(const CheckContext& context, FindingList& found) {
  for (const workflow::Library::File& file : context.project.library.files())
    found.ForwardErrors(file.call_problems);
}

void CheckWithheldPermission(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable())
    found.ForwardAll(workflow->withheld_permissions);
}

// Checks that each string that `a && 'x' || 'y'` can give is valid JSON. If `a` is unknown, no
// scenario parses them.
void CheckJsonTexts(const Node& node, FindingList& found) {
  if (node.kind == Node::Kind::kAnd) CheckJsonTexts(node.operands.back(), found);
  for (const Node& operand :
       node.kind == Node::Kind::kOr ? std::span(node.operands) : std::span<const Node>())
    CheckJsonTexts(operand, found);
  if (!node.literal.is_string() || node.literal.string().empty()) return;
  const absl::Status status = expr::ParseJson(node.literal.string()).status();
  const auto same_line = [&](const Diagnostic& it) {
    return it.location.FileAndLine() == node.location.FileAndLine();
  };
  if (!status.ok() && std::ranges::none_of(found.all(), same_line))
    found.Forward({Severity::kError, node.location,
                   absl::StrCat("this text is not valid JSON: ", status.message())});
}

void CheckFailsAtRunTime(const CheckContext& context, FindingList& found) {
  found.ForwardErrors(plan::RunProblems(context.plans));
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const auto& root : workflow->expressions) {
      root->Walk([&](const Node& node) {
        if (node.IsCallOf("fromJSON")) CheckJsonTexts(node.operands[0], found);
      });
    }
  }
}

}  // namespace

const Check kInvalidWorkflow = {"invalid-workflow", "GitHub would refuse the workflow file.",
                                "Fix the YAML, key or expression that the message names. Until "
                                "then none of the file's jobs run.",
                                CheckInvalidWorkflow};

const Check kDoubtfulWorkflow = {
    "doubtful-workflow", "The workflow contains something that GitHub is not known to accept.",
    "Check the spelling against GitHub's documentation. If GitHub has added it since this release, "
    "waive the finding.",
    CheckDoubtfulWorkflow};

const Check kInvalidCall = {"invalid-call",
                            "A job does not match the reusable workflow that it calls.",
                            "Make `uses` name a workflow that has a workflow_call trigger, and "
                            "pass the inputs and secrets that it declares, with their types.",
                            CheckInvalidCall};

const Check kWithheldPermission = {
    "withheld-permission",
    "A called workflow asks for a permission that its caller does not grant.",
    "Grant the permission in the caller's `permissions`, or stop asking for it in the called "
    "workflow.",
    CheckWithheldPermission};

const Check kFailsAtRunTime = {"fails-at-run-time",
                               "A matrix or an expression fails when a run evaluates it.",
                               "Fix the value at this place, which may be in a caller of the job "
                               "that fails. The run starts, but fails when it evaluates the value.",
                               CheckFailsAtRunTime};

}  // namespace muster::checks
