#include "lib/render/cost_csv.h"

#include <array>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/escape.h"
#include "lib/cost/report.h"
#include "lib/expr/describe.h"
#include "lib/render/cost_json.h"
#include "lib/render/json.h"

namespace muster::render {
namespace {

std::string CsvText(std::string_view text) {
  const std::string printable = Printable(text);
  const std::string_view start = absl::StripLeadingAsciiWhitespace(printable).substr(0, 1);
  const bool formula = !start.empty() && absl::StrContains("=+-@", start);
  // Such as 3.10, 1e5 or 3/4.
  const bool number = !start.empty() &&
                      printable.find_first_not_of("0123456789.,:/-eE% ") == std::string::npos &&
                      printable.find_first_of("0123456789") != std::string::npos;
  return absl::StrCat("\"", formula || number ? "'" : "", expr::Doubled(printable, '"'), "\"");
}

}  // namespace

std::string CostCsv(const cost::Report& report) {
  constexpr std::array kColumns = {"jobs",
                                   "runner_seconds",
                                   "billed_minutes",
                                   "usd_micros",
                                   "unpriced_seconds",
                                   "killed",
                                   "median_seconds",
                                   "median_is_lower_bound",
                                   "p90_seconds",
                                   "p90_is_lower_bound",
                                   "median_queue_seconds"};
  std::string csv = absl::StrCat("by,name,workflow,", absl::StrJoin(kColumns, ","), "\n");
  for (const cost::Breakdown& breakdown : report.breakdowns) {
    for (const cost::Share& share : breakdown.shares) {
      const Json usage = UsageJson(share.usage);
      absl::StrAppend(&csv, CsvText(breakdown.by), ",", CsvText(share.name), ",",
                      CsvText(share.workflow), ",",
                      JoinMapped(kColumns, ",",
                                 [&](const char* column) {
                                   return usage.contains(column) ? usage[column].dump() : "";
                                 }),
                      "\n");
    }
  }
  return csv;
}

}  // namespace muster::render
