#include "lib/history/usage_report.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <set>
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
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::history {
namespace {

// Returns only the letters of the text, in lower case.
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
    sku = find({"sku"});
    is_old = find({"priceperunit"}).has_value();
    user = find({"username"});
    cost_center = find({"costcentername"});
    owner = find({"organization", "organisation", "organizationname", "owner"});
    repository = find({"repository", "repositoryslug", "repositoryname"});
    workflow = find({"workflowpath", "actionsworkflow", "workflowname"});
  }

  size_t count;
  bool is_old;
  Column date, product, sku, quantity, unit, price, gross, net;
  Column user, cost_center, owner, repository, workflow;
};

std::string_view Cell(const CsvRow& row, Column column) {
  return column && *column < row.cells.size() ? row.cells[*column] : std::string_view();
}

// Matches the header row, and captures the separator that it uses.
const RE2& Header() {
  static const LazyRE2 kHeader = {R"re((?im)^((?:[^\n]*[,;\t|])?[" ]*quantity[" ]*([,;\t|])))re"};
  return *kHeader;
}

// Returns the minutes in the row's unit, or zero for storage, another product or a total.
absl::StatusOr<double> MinutesPerUnit(const CsvRow& row, const Columns& at) {
  static const LazyRE2 kActions = {"(github)?actions.*"};
  // In 2021 the unit was the runner's system.
  static const LazyRE2 kMinute = {"min(s|ut.*)?|(ubuntu|linux|windows|macos).*"};
  static const LazyRE2 kStorage = {"(gi?b|giga|mi?b|mega|byte).*"};
  const std::string product = Plain(Cell(row, at.product));
  const std::string sku = Plain(Cell(row, at.sku));
  const std::string unit = Plain(Cell(row, at.unit));
  const bool is_minute = RE2::FullMatch(unit, *kMinute);
  const bool is_actions = RE2::FullMatch(product.empty() ? sku : product, *kActions);
  if (absl::StrContains(Plain(Cell(row, at.date)) + product, "total")) return 0;
  if (!is_actions) {
    // Only Actions is billed by the minute. A row with no product, SKU or repository is a total.
    const bool is_charge = !at.product || !sku.empty() || !Cell(row, at.repository).empty();
    return product.empty() && is_minute && is_charge ? 1 : 0;
  }
  if (is_minute) return 1;
  if (HasWord("h hr hrs hour hours", unit)) return 60;
  if (HasWord("s sec secs second seconds", unit)) return 1.0 / 60;
  if (RE2::FullMatch(unit, *kStorage) || absl::StrContains(product + sku, "storage")) return 0;
  return absl::InvalidArgumentError(absl::StrCat(row.location.FileAndLine(), ": the unit ",
                                                 Quote(Cell(row, at.unit)),
                                                 " is not known; write minutes, hours or seconds"));
}

class Reader {
 public:
  explicit Reader(char separator) : numbers_(separator == ',' ? '.' : 0) {}

  absl::Status Take(const CsvRow& row) {
    // Reports of several months may have been joined.
    if (Contains(row.cells, "quantity", Plain) &&
        (!columns_ || !numbers_.Read(Cell(row, columns_->quantity)).ok()))
      return TakeHeader(row);
    if (row.cells.size() == 1 && RE2::PartialMatch(row.cells[0], Header())) {
      return absl::InvalidArgumentError(row.location.FileAndLine() +
                                        ": this header uses a different separator from the first; "
                                        "give each report its own --billing");
    }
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
                       " cells, but the header has ", at.count,
                       used > at.count ? "; a decimal comma needs quotes or another separator"
                                       : "; is the file cut off?"));
    }
    for (const Column column : {at.quantity, at.price, at.gross, at.net})
      numbers_.See(Cell(row, column));
    dates_.See(Cell(row, at.date));
    ASSIGN_OR_RETURN(const double minutes_per_unit, MinutesPerUnit(row, at));
    if (minutes_per_unit > 0) {
      rows_.push_back({row, at, minutes_per_unit, reports_ - 1});
    } else {
      others_.insert(absl::StrCat(Quote(Cell(row, at.product ? at.product : at.sku)), " in ",
                                  Quote(Cell(row, at.unit))));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Charge>> Finish(const std::string& path) const {
    if (rows_.empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          path, ": this report has no Actions minutes",
          others_.empty() ? ", and no other row"
                          : ", only " + Enumerate(std::vector(others_.begin(), others_.end()), 4)));
    }
    std::vector<Charge> charges;
    for (const Usage& usage : rows_) {
      absl::StatusOr<Charge> charge = ChargeOf(usage);
      RETURN_IF_ERROR(Prefixed(usage.row.location.FileAndLine(), charge.status()));
      charges.push_back(*std::move(charge));
    }
    return charges;
  }

 private:
  struct Usage {
    CsvRow row;
    Columns at;
    double minutes_per_unit = 1;
    int report = 0;
  };

  absl::Status TakeHeader(const CsvRow& row) {
    const Columns& at = columns_.emplace(row);
    ++reports_;
    if (at.unit && (at.gross || at.price)) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(row.location.FileAndLine(), ": the column ",
                                                   at.unit ? "gross_amount" : "unit_type",
                                                   " is missing"));
  }

  absl::StatusOr<Charge> ChargeOf(const Usage& usage) const {
    const CsvRow& row = usage.row;
    const Columns& at = usage.at;
    const auto text = [&](Column column) { return std::string(Cell(row, column)); };
    Charge charge{.place = row.location.FileAndLine(),
                  .report = usage.report,
                  .day = at.date ? dates_.Read(Cell(row, at.date))
                                 : absl::InvalidArgumentError("the column date is missing"),
                  .owner = text(at.owner),
                  .repository = text(at.repository),
                  .workflow = text(at.workflow),
                  .sku = at.is_old ? "" : text(at.sku),
                  .user = text(at.user),
                  .cost_center = text(at.cost_center)};
    if (!charge.day.ok()) charge.day = Prefixed(charge.place, charge.day.status());
    if (const size_t slash = charge.repository.find('/'); slash != std::string::npos) {
      charge.owner = charge.repository.substr(0, slash);
      charge.repository.erase(0, slash + 1);
    }
    ASSIGN_OR_RETURN(charge.minutes, numbers_.Read(Cell(row, at.quantity)));
    // The old form's price already holds its multiplier.
    ASSIGN_OR_RETURN(charge.gross_usd, numbers_.Read(Cell(row, at.gross ? at.gross : at.price)));
    if (!at.gross) charge.gross_usd *= charge.minutes;
    charge.minutes *= usage.minutes_per_unit;
    if (at.net) {
      ASSIGN_OR_RETURN(charge.net_usd, numbers_.Read(Cell(row, at.net)));
    }
    return charge;
  }

  std::optional<Columns> columns_;
  SheetNumbers numbers_;
  SheetDates dates_;
  int reports_ = 0;
  std::vector<Usage> rows_;
  std::set<std::string> others_;  // The products and units of the other rows.
};

}  // namespace

absl::StatusOr<std::vector<Charge>> ReadUsageReport(const SourceFile& file) {
  // A title may stand above the header.
  std::string_view header;
  std::string_view separator;
  if (!RE2::PartialMatch(file.text(), Header(), &header, &separator)) {
    return absl::InvalidArgumentError(
        file.path() + ": this is not a GitHub usage report: it has no `quantity` column");
  }
  Reader reader(separator[0]);
  RETURN_IF_ERROR(ReadCsv(file, header.data() - file.text().data(), separator[0],
                          [&](const CsvRow& row) { return reader.Take(row); }));
  return reader.Finish(file.path());
}

}  // namespace muster::history
