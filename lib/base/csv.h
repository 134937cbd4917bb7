#ifndef MUSTER_LIB_BASE_CSV_H_
#define MUSTER_LIB_BASE_CSV_H_

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/base/source.h"

namespace muster {

struct CsvRow {
  Location location;
  std::vector<std::string> cells;  // Without quotes, and trimmed.
};

// Gives each row from the byte `start` on to `visit`, and stops at its first error.
absl::Status ReadCsv(const SourceFile& file, size_t start, char separator,
                     absl::FunctionRef<absl::Status(const CsvRow&)> visit);

// Numbers as a spreadsheet writes them. One file has one decimal mark, which 1,234 alone does not
// tell, so all are shown to it before any is read.
class SheetNumbers {
 public:
  // `usual_mark` holds if no number tells. With 0 there is none.
  explicit SheetNumbers(char usual_mark) : usual_mark_(usual_mark) {}

  void See(std::string_view text);
  absl::StatusOr<double> Read(std::string_view text) const;

 private:
  char usual_mark_;
  std::set<char> marks_;
};

// The same for dates, where 02/03/2026 alone does not tell whether the day comes first.
class SheetDates {
 public:
  void See(std::string_view text);
  absl::StatusOr<absl::CivilDay> Read(std::string_view text) const;

 private:
  bool day_first_ = false;
  bool month_first_ = false;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_CSV_H_
