#include "lib/base/csv.h"

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "lib/base/date.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster {
namespace {

// Removes the currency, and any spaces or apostrophes between the thousands.
std::string Bare(std::string_view text) {
  return absl::StrReplaceAll(text, {{"US$", ""},
                                    {"USD", ""},
                                    {"$", ""},
                                    {" ", ""},
                                    {"'", ""},
                                    {"\u2019", ""},
                                    {"\u00A0", ""},
                                    {"\u202F", ""},
                                    {"\u2212", "-"}});
}

std::optional<double> WithMark(std::string_view text, char mark) {
  static const LazyRE2 kNumber = {
      R"([-+]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?([eE][-+]?\d+)?)"};
  std::string bare = Bare(text);
  if (bare.starts_with('(') && bare.ends_with(')')) bare = "-" + bare.substr(1, bare.size() - 2);
  if (mark == ',') bare = absl::StrReplaceAll(bare, {{",", "."}, {".", ","}});
  double number = 0;
  // The accounting format writes zero as a dash.
  if (bare == "-" || (RE2::FullMatch(bare, *kNumber) &&
                      absl::SimpleAtod(absl::StrReplaceAll(bare, {{",", ""}}), &number) &&
                      std::abs(number) < 1e12))
    return number;
  return std::nullopt;
}

std::optional<absl::CivilDay> InOrder(std::string_view text, bool day_first) {
  static const LazyRE2 kTime = {R"((T|,? +)\d\d?:\d\d.*)"};
  std::string date(text);
  RE2::Replace(&date, *kTime, "");
  const std::vector<std::string_view> parts =
      absl::StrSplit(date, absl::ByAnyChar("-/., "), absl::SkipEmpty());
  // A date cell that has lost its format holds the spreadsheet's serial number of the day.
  if (int days = 0; date.size() == 5 && absl::SimpleAtoi(date, &days))
    return absl::CivilDay(1899, 12, 30) + days;
  if (parts.size() != 3) return std::nullopt;
  const auto number = [](std::string_view part) {
    absl::Time time;
    if (int value = 0; absl::SimpleAtoi(part, &value)) return value;
    return absl::ParseTime("%b", part, &time, nullptr)
               ? absl::ToCivilMonth(time, absl::UTCTimeZone()).month()
               : -1;
  };
  const bool year_first = parts[0].size() == 4 && absl::ascii_isdigit(parts[0][0]);
  const bool has_day_first =
      !absl::ascii_isalpha(parts[0][0]) &&
      (day_first || absl::ascii_isalpha(parts[1][0]) || absl::StrContains(date, '.'));
  const int year = number(parts[year_first ? 0 : 2]);
  const int month = number(parts[year_first || has_day_first ? 1 : 0]);
  const int day =
      year_first ? number(parts[2]) : number(parts[static_cast<size_t>(!has_day_first)]);
  const absl::CivilDay read(year < 100 ? year + 2000 : year, month, day);
  return year >= 0 && read.month() == month && read.day() == day ? std::optional(read)
                                                                 : std::nullopt;
}

}  // namespace

absl::Status ReadCsv(const SourceFile& file, size_t start, char separator,
                     absl::FunctionRef<absl::Status(const CsvRow&)> visit) {
  const RE2 cell(absl::Substitute(
      R"re( *(?:"((?:[^"]|"")*)" *|((?:[^" $0\r\n][^$0\r\n]*)?))($0|\r\n?|\n|$$))re",
      RE2::QuoteMeta(std::string(1, separator))));
  std::string_view rest = std::string_view(file.text()).substr(start);
  while (!rest.empty()) {
    CsvRow row{Location::AtOffset(file, rest.data() - file.text().data())};
    std::string_view end;
    do {
      std::string_view quoted;
      std::string_view plain;
      if (!RE2::Consume(&rest, cell, &quoted, &plain, &end)) {
        return absl::InvalidArgumentError(
            row.location.FileAndLine() +
            ": a quoted cell has no closing quote, or has text after it");
      }
      row.cells.push_back(absl::StrCat(absl::StrReplaceAll(quoted, {{"\"\"", "\""}}), plain));
      absl::StripAsciiWhitespace(&row.cells.back());
    } while (end.starts_with(separator));
    RETURN_IF_ERROR(visit(row));
  }
  return absl::OkStatus();
}

void SheetNumbers::See(std::string_view text) {
  const bool with_point = WithMark(text, '.').has_value();
  if (with_point != WithMark(text, ',').has_value()) marks_.insert(with_point ? '.' : ',');
}

absl::StatusOr<double> SheetNumbers::Read(std::string_view text) const {
  const std::optional<double> with_point = WithMark(text, '.');
  const std::optional<double> with_comma = WithMark(text, ',');
  if (!with_point && !with_comma)
    return absl::InvalidArgumentError(Quote(text) + " is not a number");
  if (!with_point || !with_comma || with_point == with_comma)
    return with_point ? *with_point : *with_comma;
  const char mark = marks_.empty() ? usual_mark_ : *marks_.begin();
  if (mark == 0 || marks_.size() > 1) {
    return absl::InvalidArgumentError(Quote(text) +
                                      " may have a decimal mark or a thousands separator; save the "
                                      "file without thousands separators");
  }
  return mark == '.' ? *with_point : *with_comma;
}

void SheetDates::See(std::string_view text) {
  const bool by_day = InOrder(text, /*day_first=*/true).has_value();
  const bool by_month = InOrder(text, /*day_first=*/false).has_value();
  day_first_ |= by_day && !by_month;
  month_first_ |= by_month && !by_day;
}

absl::StatusOr<absl::CivilDay> SheetDates::Read(std::string_view text) const {
  const std::optional<absl::CivilDay> by_day = InOrder(text, /*day_first=*/true);
  const std::optional<absl::CivilDay> by_month = InOrder(text, /*day_first=*/false);
  if (!by_day && !by_month) return absl::InvalidArgumentError(NotADate(text));
  if (by_day && by_month && by_day != by_month && day_first_ == month_first_) {
    return absl::InvalidArgumentError(
        Quote(text) + " may start with the day or the month; write dates as YYYY-MM-DD");
  }
  return by_day && (day_first_ || !by_month) ? *by_day : *by_month;
}

}  // namespace muster
