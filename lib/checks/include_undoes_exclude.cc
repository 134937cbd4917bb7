#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/matrix_index.h"
#include "lib/checks/sink.h"
#include "lib/expr/describe.h"
#include "lib/plan/matrix.h"

namespace muster::checks {
namespace {

using plan::Matrix;

// Excluding many rows and then spelling one of them out in full is how a matrix says "all but".
bool IsException(const Matrix& matrix, const Matrix::Include& include) {
  // So is splitting a row into several.
  if (std::ranges::count(matrix.includes, include.undoes, &Matrix::Include::undoes) > 1)
    return true;
  bool narrower = false;
  for (const std::string& axis : matrix.axes) {
    const bool varies = matrix.source.Find(axis)->array().items.size() > 1;
    if (include.entry.Find(axis) == nullptr) return false;
    narrower |= varies && include.undoes->entry.Find(axis) == nullptr;
  }
  return narrower;
}

void Run(const Inspection& inspection, Sink& found) {
  for (const WrittenEntry<Matrix::Include>& written : inspection.matrices.includes()) {
    const auto use = std::ranges::find_if(
        written.uses, [](const auto& it) { return it.entry->undoes != nullptr; });
    if (use == written.uses.end() || IsException(*use->matrix, *use->entry)) continue;
    found.Warning(use->entry->entry.origin(), {{"include", expr::Describe(use->entry->entry)}},
                  absl::StrCat("the include ", expr::Describe(use->entry->entry),
                               " brings back a job that the exclude ",
                               expr::Describe(use->entry->undoes->entry), " removed"));
  }
}

}  // namespace

const Check kIncludeUndoesExclude = {"include-undoes-exclude",
                                     "An include brings back a row that an exclude removed.",
                                     "An include that fits no remaining row becomes a job. Remove "
                                     "the include if the row is to stay out, or else the exclude.",
                                     Run};

}  // namespace muster::checks
