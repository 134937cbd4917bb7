// The inputs that several library calls share. Each tool is one call in this package, which takes
// options and returns data. A result that points into itself is returned in a unique_ptr.

#ifndef MUSTER_LIB_API_INPUTS_H_
#define MUSTER_LIB_API_INPUTS_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/load.h"
#include "lib/host/snapshot.h"

namespace muster::api {

// Receives warnings and notes as they arise, so the user sees them even if the call then fails.
// This base class discards them.
class Log {
 public:
  virtual ~Log() = default;

  virtual void Report(const Diagnostics& /*diagnostics*/) {}
  virtual void Say(std::string_view /*message*/) {}
};

// Which history to read, and how to price it.
struct HistoryOptions {
  std::vector<std::string> paths;
  std::optional<absl::CivilDay> since;
  std::optional<absl::CivilDay> until;
  bool is_public = false;
};

// Returns null if there is no catalog. If it does not load, this logs its errors and fails.
inline absl::StatusOr<std::shared_ptr<const catalog::Catalog>> RequireCatalog(
    const Snapshot& snapshot, Log& log) {
  Diagnostics diagnostics;
  auto loaded = catalog::LoadCatalog(snapshot, diagnostics);
  log.Report(diagnostics);
  if (!diagnostics.has_errors()) return loaded;
  return absl::InvalidArgumentError(
      absl::StrCat("the catalog of ", snapshot.name, " does not load"));
}

}  // namespace muster::api

#endif  // MUSTER_LIB_API_INPUTS_H_
