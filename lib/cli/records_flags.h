#ifndef MUSTER_LIB_CLI_RECORDS_FLAGS_H_
#define MUSTER_LIB_CLI_RECORDS_FLAGS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/catalog/catalog.h"
#include "lib/cli/flags.h"
#include "lib/cost/prices.h"
#include "lib/history/history.h"

namespace muster::cli {

// The flags that say which history to read, and how to price it.
class RecordsFlags {
 public:
  void Declare(Flags& flags);

  bool given() const { return !paths_.empty(); }
  std::optional<absl::CivilDay> since() const { return since_; }
  std::optional<absl::CivilDay> until() const { return until_; }
  bool has_dates() const { return since_ || until_; }

  // Adds the files to what `builder` holds.
  absl::StatusOr<history::History> Read(history::HistoryBuilder builder = {}) const;

  cost::Prices Prices(const catalog::Catalog& catalog) const {
    return {catalog.upkeep.prices, public_ || catalog.upkeep.is_public};
  }

 private:
  std::vector<std::string> paths_;
  std::optional<absl::CivilDay> since_;
  std::optional<absl::CivilDay> until_;
  bool public_ = false;
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_RECORDS_FLAGS_H_
