#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/wording.h"
#include "lib/catalog/usage.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"

namespace muster::checks {
namespace {

using Size = catalog::Usage::Size;

void Run(const Inspection& inspection, Sink& found) {
  for (const auto& [matrix, sizes] : inspection.usage.sizes) {
    const bool always = std::ranges::all_of(sizes, [](const Size& size) { return size.jobs == 0; });
    std::vector<std::string> occasions;
    for (const Size& size : sizes) {
      // Filters that leave an event no rows are policy.
      if (size.jobs == 0 && size.excluded > 0) occasions.push_back(size.occasion);
    }
    if (!always && occasions.empty()) continue;
    found.Warning(
        matrix->location, {{"matrix", matrix->name}},
        absl::StrCat("matrix ", Quote(matrix->name), " is empty on ",
                     always ? "every event" : Enumerate(occasions) + " once its excludes apply"));
  }
}

}  // namespace

const Check kEmptyMatrix = {"empty-matrix", "A matrix of the catalog has no rows.",
                            "Loosen the rules that remove the matrix's rows, or remove it. To "
                            "leave an event without rows on purpose, use a filter.",
                            Run};

}  // namespace muster::checks
