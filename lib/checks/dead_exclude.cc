#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/matrix_index.h"
#include "lib/checks/sink.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/matrix.h"
#include "lib/workflow/matrix.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using plan::Matrix;

void Report(const expr::Value& entry, std::string_view why, Sink& found) {
  found.Warning(entry.origin(), {{"exclude", expr::Describe(entry)}},
                absl::StrCat("the exclude ", expr::Describe(entry), " never matches", why));
}

// On the keys that both have.
bool Agree(const expr::Value& exclude, const expr::Value& include) {
  return std::ranges::all_of(exclude.object().members, [&](const expr::Object::Member& it) {
    const expr::Value* other = include.Find(it.name);
    return other == nullptr || expr::Canonical(*other) == expr::Canonical(it.value);
  });
}

std::string Explanation(const WrittenEntry<Matrix::Exclude>& written) {
  const std::string& key = written.uses.front().entry->unmatched_key;
  const expr::Value& entry = written.uses.front().entry->entry;
  const expr::Value* wanted = entry.Find(key);
  std::vector<std::string> values;
  bool is_included = false;
  for (const auto& [matrix, exclude] : written.uses) {
    for (const Matrix::Include& include : matrix->includes) {
      const expr::Value* value = include.entry.Find(key);
      if (value == nullptr || expr::Canonical(*value) != expr::Canonical(*wanted)) continue;
      if (Agree(entry, include.entry)) return ": it cannot remove a row that an include adds";
      is_included = true;
    }
    if (const expr::Value* axis = matrix->source.Find(key)) {
      for (const expr::Value& value : axis->array().items)
        AppendUnique(values, expr::Display(value));
    }
  }
  const std::string text = expr::Display(*wanted);
  if (Contains(values, text)) return ": its values never occur together";
  return absl::StrCat(": ", key, " is never ", Quote(text),
                      is_included ? " outside of `include`" : "", DidYouMean(text, values));
}

// Why an entry cannot match whatever the rest of the matrix is, or an empty string.
std::string DeadAsWritten(const expr::Value& matrix, const expr::Value& entry) {
  for (const auto& [key, wanted] : entry.object().members) {
    const expr::Value* axis = matrix.Find(key);
    if (axis == nullptr)
      return absl::StrCat(": the matrix has no key ", Quote(key),
                          DidYouMean(key, NamesOf(matrix.object().members)));
    if (!axis->IsFullyKnown()) continue;
    const expr::Value exclude =
        expr::Value::Of(expr::Array{{expr::Value::Of(expr::Object{{{key, wanted}}})}});
    Location ignored;
    const auto alone =
        workflow::ExpandMatrix(expr::Value::Of(expr::Object{{{key, *axis}, {"exclude", exclude}}}),
                               {}, ignored)
            .value_or(nullptr);
    if (alone != nullptr && !alone->excludes[0].may_match)
      return Explanation({{{alone.get(), alone->excludes.data()}}});
  }
  return "";
}

// A matrix that is partly unknown is never expanded, but its fixed axes can still be held against
// it.
void CheckAsWritten(const workflow::JobSpec& job, Sink& found) {
  if (!job.strategy || job.constant_matrix != nullptr) return;
  const expr::Value matrix = evaluate::ValueAt(job.strategy->Skeleton(), "matrix");
  const expr::Value* excludes = matrix.Find("exclude");
  if (excludes == nullptr || !excludes->is_array()) return;
  for (const expr::Value& entry : excludes->array().items) {
    const auto same_place = [&](const Diagnostic& it) {
      return it.location.ToString() == entry.origin().ToString();
    };
    if (!entry.is_object() || !entry.IsFullyKnown() || std::ranges::any_of(found.all(), same_place))
      continue;
    if (const std::string why = DeadAsWritten(matrix, entry); !why.empty())
      Report(entry, why, found);
  }
}

void Run(const Inspection& inspection, Sink& found) {
  for (const WrittenEntry<Matrix::Exclude>& written : inspection.matrices.excludes()) {
    if (written.in_doubt ||
        std::ranges::any_of(written.uses, [](const auto& use) { return use.entry->may_match; }))
      continue;
    Report(written.uses.front().entry->entry, Explanation(written), found);
  }
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::JobSpec& job : workflow->jobs) CheckAsWritten(job, found);
  }
}

}  // namespace

const Check kDeadExclude = {"dead-exclude", "An entry of a matrix's exclude never matches.",
                            "Correct the entry's keys and values, or remove it. Excludes apply "
                            "before includes, so they cannot remove a row that an include adds.",
                            Run};

}  // namespace muster::checks
