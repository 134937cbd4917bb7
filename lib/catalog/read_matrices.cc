// Reads and checks a catalog's matrices, with their rows and columns. See read_catalog.h.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/read_catalog.h"
#include "lib/catalog/resolver.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {
namespace {

bool IsOutputName(std::string_view name) {
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  return std::ranges::all_of(name, fits) && !absl::ascii_isdigit(name[0]) && name[0] != '-';
}

bool IsNamedLikeShard(const Column& column) {
  return EqualsFolded(column.name, kShard) || EqualsFolded(column.name, kShards);
}

// Returns what a column of this matrix can print.
std::vector<std::string> ColumnSources(const Matrix& matrix) {
  std::vector<std::string> sources = matrix.axes;
  if (matrix.HasAxis(kBackend)) AppendUnique(sources, kBackend);
  if (!matrix.target_os.empty()) sources.emplace_back(kTargetOs);
  sources.emplace_back(kRunner);
  sources.emplace_back(kTimeout);
  return sources;
}

class MatrixReader {
 public:
  MatrixReader(const v1::Matrix& message, const Outline& outline, Resolver& resolver)
      : message_(message), outline_(outline), resolver_(resolver) {}

  Matrix Read() && {
    matrix_.name = message_.name();
    matrix_.location = outline_.Field("name").location;
    if (!matrix_.name.empty() && !IsOutputName(matrix_.name)) {
      resolver_.Error(matrix_.location,
                      absl::StrCat(Quote(matrix_.name),
                                   " cannot name an output; use letters, digits, '_' "
                                   "and '-', starting with a letter or '_'"));
    }
    matrix_.target_os = ReadDistinct("target_os");
    matrix_.defaults = ReadRunnerAndTimeout(message_, outline_, resolver_);
    matrix_.paths = resolver_.ReadPaths(outline_);
    ReadAxes();
    ReadWhere();
    ForEachValue(message_.rows(), outline_, "rows",
                 [&](const v1::Row& row, const Outline& at) { ReadRow(row, at); });
    if (resolver_.CheckCount(outline_, "columns")) {
      ForEachValue(message_.columns(), outline_, "columns",
                   [&](const v1::Column& column, const Outline& at) { ReadColumn(column, at); });
    } else {
      resolver_.ExcuseNamesIn(outline_);
    }
    if (message_.columns().empty()) AddUsualColumns();
    return std::move(matrix_);
  }

 private:
  std::vector<std::string> ReadDistinct(std::string_view field) {
    std::vector<std::string> names;
    resolver_.CheckCount(outline_, field);
    for (const Outline& item : outline_.All(field)) {
      if (names.size() == kMaxListed) break;
      if (Contains(names, item.text)) {
        resolver_.Error(item.location, absl::StrCat(Quote(item.text), " is listed twice"));
      }
      AppendUnique(names, item.text);
    }
    return names;
  }

  void ReadAxes() {
    matrix_.axes = ReadDistinct("axes");
    if (matrix_.axes.empty() &&
        (message_.rows().empty() || Contains(message_.rows(), "", &v1::Row::json)))
      resolver_.Error(outline_.location, "this matrix needs `axes`");
    axes_are_known_ = outline_.All("axes").size() <= kMaxListed;
    for (const Outline& axis : outline_.All("axes")) {
      axes_are_known_ &= resolver_.Require("axis", axis.text, axis.location);
    }
  }

  void ReadWhere() {
    if (!message_.has_where()) return;
    matrix_.where = resolver_.ReadSelector(message_.where(), outline_.Field("where"));
    matrix_.where_location = outline_.Field("where").location;
    CheckDimensions(matrix_.where);
  }

  void CheckDimensions(const filter::Selector& selector) {
    for (const filter::Selector::Term& term : selector.terms) {
      const std::string& name = term.dimension;
      if (name == kTargetOs) {
        RequireTargetOs(term.location);
      } else if (resolver_.catalog().FindAxis(name) != nullptr && !matrix_.HasAxis(name)) {
        ReportForeignAxis(name, term.location);
      }
    }
    for (const filter::Selector& exception : selector.exceptions) CheckDimensions(exception);
  }

  void RequireTargetOs(const Location& at) {
    if (!matrix_.target_os.empty()) return;
    resolver_.Error(at, absl::StrCat("matrix ", Quote(matrix_.name), " lists no `target_os`"));
  }

  void ReportForeignAxis(const std::string& axis, const Location& at) {
    if (!axes_are_known_) return;
    resolver_.Error(at,
                    absl::StrCat("matrix ", Quote(matrix_.name), " has no axis ", Quote(axis),
                                 DidYouMean(axis, matrix_.axes)),
                    axis, ClosestSpelling(axis, matrix_.axes));
  }

  void ReadRow(const v1::Row& message, const Outline& at) {
    constexpr int kUnset = -1;
    WrittenRow row{.values = std::vector(matrix_.axes.size(), kUnset),
                   .events = resolver_.ReadPatterns(kEvent, at, kEvent),
                   .target_os = resolver_.ReadPatterns(kTargetOs, at, kTargetOs),
                   .last = message.last(),
                   .location = at.location,
                   .paths = resolver_.ReadPaths(at),
                   .json = resolver_.ReadJson(at)};
    if (!row.target_os.empty()) RequireTargetOs(at.Field(kTargetOs).name_location);
    if (at.fields.contains("json")) {
      AddWholeRow(std::move(row), at);
      return;
    }
    if (!axes_are_known_) return;

    std::vector<std::string> missing = matrix_.axes;
    const auto set = [&](const std::string& axis, const Location& axis_at, const Outline& value) {
      const auto position = std::ranges::find(matrix_.axes, axis);
      if (position == matrix_.axes.end()) {
        ReportForeignAxis(axis, axis_at);
      } else if (std::erase(missing, axis) == 0) {
        resolver_.Error(axis_at, absl::StrCat("this row already has a value for ", Quote(axis)));
      } else if (resolver_.Require(KindOfValue(axis), value.text, value.location)) {
        row.values[position - matrix_.axes.begin()] =
            *resolver_.catalog().axis(axis).IndexOf(value.text);
      }
    };
    for (const std::string_view axis : {kModel, kBackend, kFlow, kSuite}) {
      for (const Outline& value : at.All(axis)) set(std::string(axis), value.name_location, value);
    }
    ForEachValue(message.axis(), at, "axis", [&](const auto& axis, const Outline& axis_at) {
      set(axis.name(), axis_at.Field("name").location, axis_at.Field("value"));
    });
    if (!missing.empty()) {
      resolver_.Error(at.location, absl::StrCat("this row needs a value for ", Enumerate(missing)));
    }
    CheckFlowBelongs(message, at);
    if (!Contains(row.values, kUnset)) matrix_.rows.push_back(std::move(row));
  }

  void AddWholeRow(WrittenRow row, const Outline& at) {
    if (!row.json) return;
    const auto has = [&](std::string_view field) { return at.fields.contains(field); };
    if (!row.json->is_object()) {
      resolver_.Error(row.json->origin(), "a row's `json` must be a JSON object");
    } else if (has(kModel) || has(kBackend) || has(kFlow) || has(kSuite) || has("axis")) {
      resolver_.Error(row.json->origin(),
                      "a row can have `json` or values on the axes, but not both");
    } else {
      row.values.clear();
      matrix_.rows.push_back(std::move(row));
    }
  }

  void CheckFlowBelongs(const v1::Row& row, const Outline& at) {
    const Axis& flows = resolver_.catalog().axis(kFlow);
    const std::optional<int> flow = flows.IndexOf(row.flow());
    if (!flow || row.backend().empty() || flows.values[*flow].backend == row.backend()) return;
    resolver_.Error(
        at.Field(kFlow).location,
        absl::StrCat("flow ", Quote(row.flow()), " belongs to backend ",
                     Quote(flows.values[*flow].backend), ", not ", Quote(row.backend())));
  }

  void ReadColumn(const v1::Column& message, const Outline& at) {
    Column column{message.name(), message.from(), message.ignore_labels(),
                  at.Field("name").location};
    const auto same_name = [&](const Column& other) {
      return EqualsFolded(other.name, column.name);
    };
    if (std::ranges::any_of(matrix_.columns, same_name)) {
      resolver_.Error(column.location, absl::StrCat("column ", Quote(column.name),
                                                    " is listed twice; GitHub ignores case here"));
    }
    const std::vector<std::string> sources = ColumnSources(matrix_);
    if (column.from.empty() && Contains(sources, column.name)) column.from = column.name;
    if (!column.from.empty() && !Contains(sources, column.from) && axes_are_known_) {
      resolver_.Error(at.Field("from").location, UnknownName("column source", column.from, sources),
                      column.from, ClosestSpelling(column.from, sources));
    }
    if (column.from.empty() && column.name == kShards) {
      resolver_.Error(column.location, "`shards` is set by overrides, and needs no column");
    }
    resolver_.Declare(column.from.empty() ? "column" : "column heading", column.name,
                      column.location);
    if (std::optional<filter::Setting> fallback = ReadCell(message, at, resolver_)) {
      if (!column.from.empty()) {
        resolver_.Error(fallback->location, absl::StrCat("this column prints the row's ",
                                                         column.from, ", so it takes no value"));
      }
      matrix_.defaults.push_back(*std::move(fallback));
    }
    if (axes_are_known_) matrix_.columns.push_back(std::move(column));
  }

  void AddUsualColumns() {
    for (const std::string& axis : matrix_.axes) matrix_.columns.push_back({axis, axis});
    for (const std::string_view setting : {kRunner, kTimeout}) {
      matrix_.columns.push_back({std::string(setting), std::string(setting)});
    }
  }

  const v1::Matrix& message_;
  const Outline& outline_;
  Resolver& resolver_;
  Matrix matrix_;
  bool axes_are_known_ = true;  // If false, follow-on errors are not reported.
};

}  // namespace

void ReadMatrices(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ForEachValue(file.matrices(), outline, "matrices", [&](const auto& matrix, const Outline& at) {
    Catalog& catalog = resolver.catalog();
    catalog.Add(MatrixReader(matrix, at, resolver).Read());
    if (std::ranges::any_of(catalog.matrices.back().columns, IsNamedLikeShard))
      resolver.shard_columns().matrices.push_back(catalog.matrices.size() - 1);
  });
}

void CheckColumnsAreFilled(Resolver& resolver) {
  absl::flat_hash_set<std::string_view> overridden;
  for (const filter::Rule& rule : resolver.catalog().rules) {
    for (const filter::Setting& setting : rule.settings) overridden.insert(setting.name);
  }
  for (const Matrix& matrix : resolver.catalog().matrices) {
    for (const Column& column : matrix.columns) {
      if (!column.from.empty() || column.name.empty() || resolver.IsExcused(column.name) ||
          FindByName(matrix.defaults, column.name) != nullptr || overridden.contains(column.name)) {
        continue;
      }
      resolver.Error(
          column.location,
          absl::StrCat("column ", Quote(column.name),
                       " is not an axis of the matrix, and has no default and no override",
                       DidYouMean(column.name, ColumnSources(matrix))),
          column.name, ClosestSpelling(column.name, ColumnSources(matrix)));
    }
  }
}

}  // namespace muster::catalog
