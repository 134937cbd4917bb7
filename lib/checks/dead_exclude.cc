#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/actions/matrix.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/matrix_index.h"
#include "lib/checks/subject.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"

namespace muster::checks {
namespace {

using actions::Matrix;

std::string Explanation(const WrittenEntry<Matrix::Exclude>& written) {
  const std::string& key = written.uses.front().entry->unmatched_key;
  const expr::Value* wanted = written.uses.front().entry->entry.Find(key);
  std::vector<std::string> values;
  for (const auto& [matrix, exclude] : written.uses) {
    for (const Matrix::Include& include : matrix->includes) {
      const expr::Value* value = include.entry.Find(key);
      if (value != nullptr && expr::Canonical(*value) == expr::Canonical(*wanted))
        return ": it cannot remove a row that an include adds";
    }
    if (const expr::Value* axis = matrix->source.Find(key)) {
      for (const expr::Value& value : axis->array().items)
        AppendUnique(values, expr::Display(value));
    }
  }
  const std::string text = expr::Display(*wanted);
  if (Contains(values, text)) return ": its values never occur together";
  return absl::StrCat(": ", key, " is never ", Quote(text), DidYouMean(text, values));
}

void Run(const Subject& subject, Diagnostics& found) {
  for (const WrittenEntry<Matrix::Exclude>& written : subject.matrices.excludes()) {
    if (written.in_doubt ||
        std::ranges::any_of(written.uses, [](const auto& use) { return use.entry->may_match; }))
      continue;
    const Matrix::Exclude& exclude = *written.uses.front().entry;
    found.Warning(exclude.entry.origin(),
                  absl::StrCat("the exclude ", expr::Describe(exclude.entry), " never matches",
                               Explanation(written)));
  }
}

}  // namespace

const Check kDeadExclude = {"dead-exclude", "An entry of a matrix's exclude never matches.", Run};

}  // namespace muster::checks
