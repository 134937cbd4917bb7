#include "lib/history/usage_report.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/csv.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::history {
namespace {

// In lower case, and only its letters.
std::string Plain(std::string_view title) {
  std::string plain = absl::AsciiStrToLower(title);
  std::erase_if(plain, [](char c) { return !absl::ascii_isalpha(c); });
  return plain;
}

using Column = std::optional<size_t>;

struct Columns {
  explicit Columns(const CsvRow& header) : count(header.cells.size()) {
    const std::vector<std::string> titles = Mapped(header.cells, Plain);
    const auto find = [&](std::initializer_list<std::string_view> names) -> Column {
      const auto* found = std::ranges::find_first_of(names, titles);
      if (found == names.end()) return std::nullopt;
      return std::ranges::find(titles, *found) - titles.begin();
    };
    date = find({"date", "usageat", "formatteddate"});
    product = find({"product"});
    quantity = find({"quantity"});
    unit = find({"unittype"});
    price = find({"appliedcostperquantity", "priceperunit"});
    gross = find({"grossamount"});
    net = find({"netamount"});
    repository = find({"repository", "repositoryslug", "repositoryname"});
    workflow = find({"workflowpath", "actionsworkflow", "workflowname"});
  }

  size_t count;
  Column date, product, quantity, unit, price, gross, net, repository, workflow;
};

std::string_view Cell(const CsvRow& row, Column column) {
  return column && *column < row.cells.size() ? row.cells[*column] : std::string_view();
}

class Reader {
 public:
  explicit Reader(char separator) : numbers_(separator == ',' ? '.' : 0) {}

  absl::Status Take(const CsvRow& row) {
    // Reports of several months may have been joined.
    if (Contains(row.cells, "quantity", Plain)) return TakeHeader(row);
    const auto filled =
        std::ranges::count_if(row.cells, [](const auto& it) { return !it.empty(); });
    if (!columns_ || filled <= 1) return absl::OkStatus();
    const Columns& at = *columns_;
    const size_t used =
        FindLast(row.cells, [](const auto& it) { return !it.empty(); }) - row.cells.data() + 1;
    if (used > at.count ||
        (row.cells.size() <= std::max({at.unit, at.price, at.gross, at.net, at.workflow}) &&
         absl::EqualsIgnoreCase(Cell(row, at.product), "actions"))) {
      return absl::InvalidArgumentError(
          absl::StrCat(row.location.FileAndLine(), ": this row has ", row.cells.size(),
                       " cells and the header ", at.count,
                       used > at.count ? "; a decimal comma needs quotes or another separator"
                                       : "; is the file cut off?"));
    }
    for (const Column column : {at.quantity, at.price, at.gross, at.net})
      numbers_.See(Cell(row, column));
    dates_.See(Cell(row, at.date));
    if (Plain(Cell(row, at.unit)).starts_with("minute") &&
        (!at.product || Plain(Cell(row, at.product)) == "actions"))
      rows_.emplace_back(row, at);
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Charge>> Finish() const {
    std::vector<Charge> charges;
    for (const auto& [row, at] : rows_) {
      absl::StatusOr<Charge> charge = ChargeOf(row, at);
      RETURN_IF_ERROR(Prefixed(row.location.FileAndLine(), charge.status()));
      charges.push_back(*std::move(charge));
    }
    return charges;
  }

 private:
  absl::Status TakeHeader(const CsvRow& row) {
    const Columns& at = columns_.emplace(row);
    if (at.unit && (at.gross || at.price)) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(row.location.FileAndLine(), ": the column ",
                                                   at.unit ? "gross_amount" : "unit_type",
                                                   " is missing"));
  }

  absl::StatusOr<Charge> ChargeOf(const CsvRow& row, const Columns& at) const {
    Charge charge{dates_.Read(Cell(row, at.date)), BaseName(std::string(Cell(row, at.repository))),
                  std::string(Cell(row, at.workflow))};
    if (!charge.day.ok()) charge.day = Prefixed(row.location.FileAndLine(), charge.day.status());
    ASSIGN_OR_RETURN(charge.minutes, numbers_.Read(Cell(row, at.quantity)));
    // The old form's price already holds its multiplier.
    ASSIGN_OR_RETURN(charge.gross_usd, numbers_.Read(Cell(row, at.gross ? at.gross : at.price)));
    if (!at.gross) charge.gross_usd *= charge.minutes;
    if (at.net) {
      ASSIGN_OR_RETURN(charge.net_usd, numbers_.Read(Cell(row, at.net)));
    }
    return charge;
  }

  std::optional<Columns> columns_;
  SheetNumbers numbers_;
  SheetDates dates_;
  std::vector<std::pair<CsvRow, Columns>> rows_;
};

}  // namespace

absl::StatusOr<std::vector<Charge>> ReadUsageReport(const SourceFile& file) {
  // The header tells the separator. A title may stand above it.
  static const LazyRE2 kHeader = {R"re((?im)^((?:[^\n]*[,;\t|])?[" ]*quantity[" ]*([,;\t|])))re"};
  std::string_view header;
  std::string_view separator;
  if (!RE2::PartialMatch(file.text(), *kHeader, &header, &separator)) {
    return absl::InvalidArgumentError(
        file.path() + ": this is no usage report of GitHub's: no row has the title `quantity`");
  }
  Reader reader(separator[0]);
  RETURN_IF_ERROR(ReadCsv(file, header.data() - file.text().data(), separator[0],
                          [&](const CsvRow& row) { return reader.Take(row); }));
  return reader.Finish();
}

}  // namespace muster::history
