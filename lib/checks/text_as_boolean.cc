
#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/value_types.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;

// `is_tested` says that only the node's truth counts.
void Inspect(const Node& node, bool is_tested, const WrittenJob& written, Sink& found) {
  if (node.PathRoot() != nullptr) {
    if (!is_tested || !SpellsBoolean(node.Path(), *written.workflow, *written.job)) return;
    found.Warning(node.location, written.About("text", node.ToString()),
                  absl::StrCat(node.ToString(),
                               " is text, so it counts as true when it is 'false' too; write ",
                               node.ToString(), " == 'true'"));
    return;
  }
  for (const Node& operand : node.operands) {
    const bool is_last = &operand == &node.operands.back();
    Inspect(operand,
            node.kind == Node::Kind::kNot || (node.kind == Node::Kind::kOr && is_tested) ||
                (node.kind == Node::Kind::kAnd && (is_tested || !is_last)),
            written, found);
  }
}

// As in `x && x != 'false'`.
bool AlsoCompares(const Node& root) {
  bool compares = false;
  root.Walk([&](const Node& node) {
    compares |= node.kind == Node::Kind::kAnd && node.operands[1].kind == Node::Kind::kComparison &&
                node.operands[1].operands[0].Path() == node.operands[0].Path() &&
                node.operands[0].PathRoot() != nullptr;
  });
  return compares;
}

void Run(const Inspection& inspection, Sink& found) {
  for (const WrittenJob& written : inspection.written) {
    for (const workflow::Expression& it : written.job->expressions) {
      if (!AlsoCompares(*it.root)) Inspect(*it.root, it.key == "if", written, found);
    }
  }
}

}  // namespace

const Check kTextAsBoolean = {"text-as-boolean", "Text that can be 'false' is used as a condition.",
                              "Outputs and github.event.inputs are text, and any text but the "
                              "empty one is true. Compare with 'true'.",
                              Run};

}  // namespace muster::checks
