#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/matrix_index.h"
#include "lib/checks/sink.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/matrix.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const WrittenEntry<plan::Matrix::Include>& written : inspection.matrices.includes()) {
    if (written.in_doubt ||
        !std::ranges::all_of(written.uses, [](const auto& use) { return use.entry->replaced; }))
      continue;
    const expr::Value& entry = written.uses.front().entry->entry;
    found.Warning(
        entry.origin(), {{"include", expr::Describe(entry)}},
        absl::StrCat("the include ", expr::Describe(entry),
                     " has no effect: it extends the rows that exist, and a later include replaces "
                     "its values; to get a job for each, make them an axis"));
  }
}

}  // namespace

const Check kReplacedInclude = {"replaced-include",
                                "Later includes replace every value of an include.",
                                "An include that fits existing rows extends them, and adds no job. "
                                "To get a job for each value, make the values an axis.",
                                Run};

}  // namespace muster::checks
