#include "lib/catalog/census.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/index.h"
#include "lib/catalog/rows.h"

namespace muster::catalog {

absl::StatusOr<std::vector<const Matrix*>> Focus::Matrices(const Catalog& catalog) const {
  if (matrix) RETURN_IF_ERROR(FindMatrix(catalog, *matrix).status());
  std::vector<const Matrix*> chosen;
  absl::Status first_refusal;
  for (const Matrix& candidate : catalog.matrices) {
    if (matrix && candidate.name != *matrix) continue;
    const absl::Status fits = target_os ? CheckSystem(candidate, *target_os) : absl::OkStatus();
    if (fits.ok()) chosen.push_back(&candidate);
    first_refusal.Update(fits);
  }
  if (chosen.empty()) RETURN_IF_ERROR(first_refusal);
  return chosen;
}

std::vector<Occasion> Focus::Occasions(const Catalog& catalog, const Matrix& of) const {
  std::vector<Occasion> occasions;
  const std::vector<std::string> events =
      event ? std::vector{*event} : Index::Of(catalog).events_in_use;
  for (const std::string& system : target_os ? std::vector{*target_os} : SystemsOf(of)) {
    for (const std::string& name : events) occasions.push_back({name, system, changed_files});
  }
  return occasions;
}

absl::StatusOr<std::vector<MatrixCount>> CountJobs(const Catalog& catalog, const Focus& focus) {
  ASSIGN_OR_RETURN(const std::vector<const Matrix*> matrices, focus.Matrices(catalog));
  if (const std::optional<Diagnostic> refusal = RefuseTogether(catalog, matrices))
    return AsStatus(*refusal);
  std::vector<MatrixCount> counts;
  for (const Matrix* matrix : matrices) {
    for (const Occasion& occasion : focus.Occasions(catalog, *matrix)) {
      ASSIGN_OR_RETURN(const Gathered gathered, GatherRows(catalog, *matrix, occasion, 0));
      counts.push_back({matrix->name, occasion, gathered.count});
    }
  }
  return counts;
}

}  // namespace muster::catalog
