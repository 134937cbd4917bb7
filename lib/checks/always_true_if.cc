#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::JobSpec& job : workflow->jobs) {
      const expr::Node* node = job.condition ? job.condition->expression.get() : nullptr;
      if (node == nullptr || node->kind != expr::Node::Kind::kText) continue;
      const auto text = std::ranges::find_if(node->operands, [](const expr::Node& it) {
        return it.literal.is_string() && !it.literal.string().empty();
      });
      if (text == node->operands.end()) continue;
      found.Warning(job.condition->location, {{"job", job.name}},
                    absl::StrCat("the `if` of job ", Quote(job.name), " is always true: ",
                                 "the text outside ${{ }} makes it a string; drop the ${{ }}"));
    }
  }
}

}  // namespace

const Check kAlwaysTrueIf = {"always-true-if",
                             "Text around an expression makes an `if` always true.",
                             "Text around ${{ }} makes the condition a string, which counts as "
                             "true. Write the whole condition without ${{ }}.",
                             Run};

}  // namespace muster::checks
