// Checks for values that count as true or false against the author's intent: always-true-if,
// falsy-branch and text-as-boolean.

#include <algorithm>
#include <span>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/expressions/analysis.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using expr::Node;

void CheckAlwaysTrueIf(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::JobSpec& job : workflow->jobs) {
      const expr::Node* node = job.condition ? job.condition->expression.get() : nullptr;
      if (node == nullptr || node->kind != expr::Node::Kind::kText) continue;
      const auto text = std::ranges::find_if(node->operands, [](const expr::Node& it) {
        return it.literal.is_string() && !it.literal.string().empty();
      });
      if (text == node->operands.end()) continue;
      found.Warning(job.condition->location, {{"job", job.name}},
                    absl::StrCat("the `if` of job ", Quote(job.name),
                                 " is always true: the text outside ${{ }} makes it a string. "
                                 "Write the whole condition without ${{ }}"));
      static const LazyRE2 kOperand = {R"((^|\s)'?\$\{\{ ([\w.-]+) \}\}'?(\s|$))"};
      static const LazyRE2 kGroup = {R"((^|\s)\$\{\{ (.*?) \}\}(\s|$))"};
      std::string whole = node->ToString();
      RE2::GlobalReplace(&whole, *kOperand, R"(\1\2\3)");
      RE2::GlobalReplace(&whole, *kGroup, R"(\1(\2)\3)");
      if (!absl::StrContains(whole, "${{"))
        found.Offer("Remove the ${{ }}", found.At().Replace(whole), Fix::kWhenJobsRun);
    }
  }
}

bool IsFalsy(const Node& node) {
  return node.kind == Node::Kind::kLiteral && !expr::IsTruthy(node.literal);
}

void CheckBranches(const Node& node, Subject subject, FindingList& found) {
  if (node.kind != Node::Kind::kOr || IsFalsy(node.operands.back())) return;
  for (const Node& choice : std::span(node.operands).first(node.operands.size() - 1)) {
    if (choice.kind != Node::Kind::kAnd || !IsFalsy(choice.operands.back())) continue;
    const Node& middle = choice.operands.back();
    subject["choice"] = choice.ToString();
    found.Warning(middle.location, subject,
                  absl::StrCat("this expression never gives ", expr::Describe(middle.literal),
                               ": that value is falsy, so the value after `||` is used instead. "
                               "Negate the test and swap the two values, or use case()"));
    Node test = choice;
    test.operands.pop_back();
    const std::string swapped = absl::StrCat(
        "!(", test.ToString(), ") && ", node.operands[1].ToString(), " || ", middle.ToString());
    if (node.operands.size() == 2)
      found.Offer("Swap the two values", found.At(node.location).Replace(swapped), Fix::kAnything);
  }
}

void CheckFalsyBranch(const CheckContext& context, FindingList& found) {
  for (const WrittenJob& written : context.written) {
    for (const workflow::Expression& it : written.job->expressions) {
      // In a condition, `&& false` switches a part off.
      if (it.key != "if")
        it.root->Walk([&](const Node& node) {
          if (node.kind == Node::Kind::kOr)
            CheckBranches(node, {{"job", written.job->name}}, found);
        });
    }
  }
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    const auto inspect = [&](const Node& root) {
      root.Walk([&](const Node& node) { CheckBranches(node, {}, found); });
    };
    for (const workflow::Binding& variable : workflow->env)
      variable.value.ForEachExpression(inspect);
    if (!workflow->concurrency) continue;
    workflow->concurrency->group.ForEachExpression(inspect);
    if (workflow->concurrency->cancels) workflow->concurrency->cancels->ForEachExpression(inspect);
  }
}

// `is_tested` says that only the node's truth counts.
void CheckTested(const Node& node, const Node* parent, bool is_tested, const WrittenJob& written,
                 FindingList& found) {
  if (node.PathRoot() != nullptr) {
    if (!is_tested || !CanBeFalseText(node.Path(), *written.workflow, *written.job)) return;
    // The `!` would bind more tightly than a comparison.
    const bool is_negated = parent != nullptr && parent->kind == Node::Kind::kNot;
    found.Warning(
        node.location, written.About("text", node.ToString()),
        absl::StrCat(node.ToString(),
                     " is a string, so even the text 'false' counts as true. Write `",
                     node.ToString(), is_negated ? " != 'true'` without the `!`" : " == 'true'`"));
    const std::string test = node.ToString() + (is_negated ? " != 'true'" : " == 'true'");
    const Location& at = is_negated ? parent->location : node.location;
    if (at.file->text()[at.begin - 1] != '!')
      found.Offer("Compare with 'true'", found.At(at).Replace(test), Fix::kAnything);
    return;
  }
  for (const Node& operand : node.operands) {
    const bool is_last = &operand == &node.operands.back();
    CheckTested(operand, &node,
                node.kind == Node::Kind::kNot || (node.kind == Node::Kind::kOr && is_tested) ||
                    (node.kind == Node::Kind::kAnd && (is_tested || !is_last)),
                written, found);
  }
}

// Returns whether the expression also compares the value that it tests, as in `x && x != 'false'`.
bool AlsoCompares(const Node& root) {
  bool compares = false;
  root.Walk([&](const Node& node) {
    compares |= node.kind == Node::Kind::kAnd && node.operands[1].kind == Node::Kind::kComparison &&
                node.operands[1].operands[0].Path() == node.operands[0].Path() &&
                node.operands[0].PathRoot() != nullptr;
  });
  return compares;
}

void CheckTextAsBoolean(const CheckContext& context, FindingList& found) {
  for (const WrittenJob& written : context.written) {
    for (const workflow::Expression& it : written.job->expressions) {
      if (!AlsoCompares(*it.root)) CheckTested(*it.root, nullptr, it.key == "if", written, found);
    }
  }
}

}  // namespace

const Check kAlwaysTrueIf = {"always-true-if",
                             "Text around an expression makes an `if` always true.",
                             "Text around ${{ }} makes the condition a string, which counts as "
                             "true. Write the whole condition without ${{ }}.",
                             CheckAlwaysTrueIf};

const Check kFalsyBranch = {"falsy-branch",
                            "The middle of `a && b || c` is falsy, so it always gives c.",
                            "Write `!a && c || b`, or `case(a, b, c)`.", CheckFalsyBranch};

const Check kTextAsBoolean = {"text-as-boolean",
                              "A string that can be 'false' is used as a condition.",
                              "Outputs and github.event.inputs are strings, and every string that "
                              "is not empty counts as true. Compare with 'true'.",
                              CheckTextAsBoolean};

}  // namespace muster::checks
