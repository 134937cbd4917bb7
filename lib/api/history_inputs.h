// Reads the history that cost, diff and edit take, and gives its prices.

#ifndef MUSTER_LIB_API_HISTORY_INPUTS_H_
#define MUSTER_LIB_API_HISTORY_INPUTS_H_

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/catalog/catalog.h"
#include "lib/cost/prices.h"
#include "lib/history/history.h"

namespace muster::api {

// Reads the history files, and adds their records to those that `builder` already holds.
absl::StatusOr<history::History> ReadHistory(const HistoryOptions& options, Log& log,
                                             history::HistoryBuilder builder = {});

inline cost::Prices PricesOf(const HistoryOptions& options, const catalog::Catalog& catalog) {
  return {catalog.tool_settings.prices, options.is_public || catalog.tool_settings.is_public};
}

}  // namespace muster::api

#endif  // MUSTER_LIB_API_HISTORY_INPUTS_H_
