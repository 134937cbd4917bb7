#include <cmath>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/coerce.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/events.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// How a number is written. Within JSON text its origin is only where that text starts.
std::string_view Spelling(const expr::Value& number) {
  const std::string_view rest = number.origin().FirstLine().text();
  for (const std::string_view word :
       absl::StrSplit(rest, absl::ByAnyChar(" \t,:[]{}"), absl::SkipEmpty())) {
    if (absl::ascii_isdigit(word[0]) && expr::ParseNumber(word) == number.number()) return word;
  }
  return "";
}

void Inspect(std::string_view key, const expr::Value& value, Sink& found) {
  if (value.is_array()) {
    for (const expr::Value& item : value.array().items) Inspect(key, item, found);
  } else if (value.is_object()) {
    for (const auto& [name, member] : value.object().members) Inspect(name, member, found);
  }
  const std::string_view written = value.is_number() ? Spelling(value) : "";
  if (!absl::StrContains(written, '.') || !written.ends_with('0')) return;
  // 1.0, 0.10 and 2.50 are ordinary ways to write a quantity.
  const bool like_a_quantity =
      value.number() < 1 || 2 * value.number() == std::trunc(2 * value.number());
  if (like_a_quantity && !absl::StrContainsIgnoreCase(key, "version")) return;
  // setup-php reads 8 as 8.0.
  const bool is_harmless = like_a_quantity && absl::StrContainsIgnoreCase(key, "php");
  found.Report(is_harmless ? Severity::kNote : Severity::kWarning, value.origin(),
               {{"key", std::string(key)}, {"number", std::string(written)}},
               absl::StrCat(key, " ", written, " is read as the number ", expr::ToText(value),
                            "; put it in quotes"));
}

void Run(const Inspection& inspection, Sink& found) {
  for (const plan::Visit* visit : inspection.matrices.visits())
    Inspect("", visit->matrix->source, found);
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const workflow::Input& input : trigger.inputs) {
        if (input.type == "string" && input.fallback)
          Inspect(input.name, input.fallback->constant, found);
      }
    }
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (!job.call || job.call->callee == nullptr) continue;
      for (const workflow::Binding& passed : job.call->with) {
        const workflow::Input* input =
            FindFolded(job.call->callee->On(plan::kWorkflowCall)->inputs, passed.name);
        if (input->type == "string") Inspect(passed.name, passed.value.constant, found);
      }
    }
  }
}

}  // namespace

const Check kVersionAsNumber = {
    "version-as-number", "A version loses its last zero, since it is read as a number.",
    "Put the version in quotes. Without them, 3.10 is the number 3.1.", Run};

}  // namespace muster::checks
