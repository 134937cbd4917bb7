#include <span>

#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/coerce.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;

bool IsFalsy(const Node& node) {
  return node.kind == Node::Kind::kLiteral && !expr::IsTruthy(node.literal);
}

void Inspect(const Node& node, Subject subject, Sink& found) {
  if (node.kind != Node::Kind::kOr || IsFalsy(node.operands.back())) return;
  for (const Node& choice : std::span(node.operands).first(node.operands.size() - 1)) {
    if (choice.kind != Node::Kind::kAnd || !IsFalsy(choice.operands.back())) continue;
    const Node& middle = choice.operands.back();
    subject["choice"] = choice.ToString();
    found.Warning(middle.location, subject,
                  absl::StrCat("this never gives ", expr::Describe(middle.literal),
                               ", which is falsy, so what follows `||` is taken either way; turn "
                               "the test round, or write case()"));
  }
}

void Run(const Inspection& inspection, Sink& found) {
  for (const WrittenJob& written : inspection.written) {
    for (const workflow::Expression& it : written.job->expressions) {
      // In a condition, `&& false` switches a part off.
      if (it.key != "if")
        it.root->Walk([&](const Node& node) {
          if (node.kind == Node::Kind::kOr) Inspect(node, {{"job", written.job->name}}, found);
        });
    }
  }
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    const auto inspect = [&](const Node& root) {
      root.Walk([&](const Node& node) { Inspect(node, {}, found); });
    };
    for (const workflow::Binding& variable : workflow->env)
      variable.value.ForEachExpression(inspect);
    if (!workflow->concurrency) continue;
    workflow->concurrency->group.ForEachExpression(inspect);
    if (workflow->concurrency->cancels) workflow->concurrency->cancels->ForEachExpression(inspect);
  }
}

}  // namespace

const Check kFalsyBranch = {"falsy-branch",
                            "The middle of `a && b || c` is falsy, so it always gives c.",
                            "Write `!a && c || b`, or `case(a, b, c)`.", Run};

}  // namespace muster::checks
