#include <algorithm>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/json.h"
#include "lib/expr/syntax.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;

// The texts that `a && 'x' || 'y'` can come to. No scenario reads one that an unknown chooses.
void CheckJsonTexts(const Node& node, Sink& found) {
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
    found.PassOn({Severity::kError, node.location,
                  absl::StrCat("this text is not valid JSON: ", status.message())});
}

void Run(const Inspection& inspection, Sink& found) {
  found.PassOnErrors(plan::RunProblems(inspection.plans));
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const auto& root : workflow->expressions) {
      root->Walk([&](const Node& node) {
        if (node.IsCallOf("fromJSON")) CheckJsonTexts(node.operands[0], found);
      });
    }
  }
}

}  // namespace

const Check kFailsAtRunTime = {"fails-at-run-time",
                               "A matrix or an expression fails once a run evaluates it.",
                               "Mend the value at this place, which may be in a caller of the job "
                               "that fails. The run starts, but fails when it comes to the value.",
                               Run};

}  // namespace muster::checks
