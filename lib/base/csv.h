// Reads CSV files, and numbers and dates in the forms that spreadsheets save.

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

// Reads the numbers of one file. "1,234" alone does not show which decimal mark the file uses, so
// pass every number to See before calling Read.
class SheetNumbers {
 public:
  // `usual_mark` applies if no number shows the mark. With 0, an ambiguous number is an error.
  explicit SheetNumbers(char usual_mark) : usual_mark_(usual_mark) {}

  void See(std::string_view text);
  absl::StatusOr<double> Read(std::string_view text) const;

 private:
  char usual_mark_;
  std::set<char> marks_;
};

// Reads dates in the same way, since 02/03/2026 alone does not show whether the day comes first.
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
