#include "lib/importer/catalog_text.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/load.h"
#include "lib/catalog/rows.h"
#include "lib/expr/describe.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/host/snapshot.h"
#include "lib/importer/grid.h"
#include "lib/importer/source.h"
#include "lib/plan/definition.h"
#include "lib/plan/limits.h"
#include "lib/plan/scenario.h"

namespace muster::importer {
namespace {

using expr::Value;

using Names = std::vector<std::string>;

std::string Text(std::string_view text) {
  const std::string escaped =
      Printable(text) == text ? absl::Utf8SafeCEscape(text) : absl::CEscape(text);
  // A runner reads `##[` as a command, wherever it stands in a line.
  return absl::StrCat("\"", absl::StrReplaceAll(escaped, {{"##[", "##\\133"}}), "\"");
}

std::string Json(const Value& value, std::string_view field = "json") {
  return absl::StrCat(
      field, ": '",
      absl::StrReplaceAll(catalog::OneLineJson(value), {{"\\", "\\\\"}, {"'", "\\'"}}), "'");
}

std::string List(std::span<const std::string> names) {
  return names.size() == 1 ? Text(names[0]) : absl::StrCat("[", JoinMapped(names, ", ", Text), "]");
}

std::string Typed(const Value& value) {
  if (value.is_string()) return "text: " + Text(value.string());
  if (!value.is_number() && !value.is_boolean()) return Json(value);
  return (value.is_number() ? "number: " : "flag: ") + catalog::OneLineJson(value);
}

// Returns whether `pattern`, from an exclude or an include, matches this value. A pattern may give
// only some keys of an object.
bool Fits(const Value& value, const Value& pattern) {
  if (!value.is_object() || !pattern.is_object())
    return expr::Compare(value, pattern) == 0 || expr::Canonical(value) == expr::Canonical(pattern);
  return std::ranges::all_of(pattern.object().members, [&](const auto& it) {
    return value.Find(it.name) != nullptr && Fits(*value.Find(it.name), it.value);
  });
}

std::string NameFor(const Value& value) {
  if (value.is_array()) return JoinMapped(value.array().items, "-", NameFor);
  if (value.is_object())
    return JoinMapped(value.object().members, "-",
                      [](const auto& it) { return NameFor(it.value); });
  std::string name = expr::ToText(value);
  std::ranges::replace_if(
      name, [](char c) { return absl::StrContains("*?!", c) || absl::ascii_iscntrl(c); }, '_');
  return name.empty() ? "none" : name;
}

// An axis of the workflow, as the catalog calls it and its values.
struct Axis {
  Axis(std::string own_key, std::span<const Value> own_values, bool has_extras)
      : key(std::move(own_key)), name(key), values(own_values) {
    const bool is_text = std::ranges::all_of(
        values, [](const Value& it) { return it.is_string() && !it.string().empty(); });
    is_built_in = is_text && !has_extras && HasWord("model backend suite", key);
    if (!is_built_in &&
        HasWord("model backend flow suite matrix event target_os runner timeout shard shards", key))
      name += "-axis";
    for (const Value& value : values) {
      std::string own = NameFor(value);
      if (Contains(names, own)) absl::StrAppend(&own, "-", names.size() + 1);
      names.push_back(std::move(own));
    }
  }

  std::string Definition() const {
    std::string lines;
    for (size_t i = 0; i < values.size(); ++i) {
      const Value& value = values[i];
      std::string printed = " " + Json(value);
      if (value.is_string() && !value.string().empty())
        printed = value.string() == names[i] ? "" : " label: " + Text(value.string());
      if (!extras[i].members.empty()) printed += " " + Json(Value::Of(extras[i]), "extras");
      absl::StrAppend(&lines, is_built_in ? name + "s" : "  values", " { name: ", Text(names[i]),
                      printed, " }\n");
    }
    return is_built_in ? lines : absl::StrCat("axes {\n  name: ", Text(name), "\n", lines, "}\n");
  }

  void AddExtras(const Value& include) {
    for (size_t i = 0; i < values.size(); ++i) {
      for (const auto& [other, value] : include.object().members) {
        if (!EqualsFolded(other, key) && Fits(values[i], *include.Find(key)))
          extras[i].Set(other, value);
      }
    }
  }

  // Returns a selector term for the values that match `pattern`, or nullopt if none does.
  std::optional<std::string> Term(const Value& pattern) const {
    std::vector<std::string> fitting;
    for (size_t i = 0; i < values.size(); ++i) {
      if (Fits(values[i], pattern)) fitting.push_back(names[i]);
    }
    return fitting.empty() ? std::nullopt : std::optional(Naming(fitting));
  }

  std::string Naming(std::span<const std::string> fitting) const {
    return is_built_in
               ? absl::StrCat(" ", name, ": ", List(fitting))
               : absl::StrCat(" axis { name: ", Text(name), " value: ", List(fitting), " }");
  }

  std::string key;
  std::string name;
  std::span<const Value> values;
  std::vector<std::string> names;
  std::vector<expr::Object> extras{values.size()};
  bool is_built_in = false;
};

// Returns the axis if all includes that extend rows name just that one, and otherwise "".
std::string KeyOfTable(const plan::Matrix& matrix) {
  std::set<std::vector<std::string>> named;
  for (const plan::Matrix::Include& include : matrix.includes) {
    std::vector<std::string> keys = matrix.axes;
    std::erase_if(keys, [&](const std::string& it) { return include.entry.Find(it) == nullptr; });
    if (!include.appended) named.insert(std::move(keys));
  }
  return named.size() == 1 && named.begin()->size() == 1 ? named.begin()->front() : "";
}

class Writer {
 public:
  explicit Writer(const Source& source) : source_(source), matrix_(*source.matrix) {}

  // Writes every row out.
  std::string AsList() {
    for (size_t i = 0; i < matrix_.rows.size(); ++i) {
      const bool always =
          source_.events.empty() || source_.row_events[i].size() == source_.events.size();
      absl::StrAppend(&rows_, "  rows { ", Json(matrix_.rows[i].values),
                      always ? "" : " event: " + List(source_.row_events[i]), " }\n");
    }
    return Assemble();
  }

  // Writes rows on the axes that were found in them, with a filter for what each event lacks.
  std::string OnGrid(const Grid& grid, std::span<const Value> rows) {
    for (size_t i = 0; i < grid.keys.size(); ++i)
      axes_.emplace_back(grid.keys[i], grid.values[i], false);
    for (const Grid::Box& box : grid.missing)
      absl::StrAppend(&rows_, "    except {", Terms(box), " }\n");
    if (!rows_.empty()) rows_ = absl::StrCat("  where {\n", rows_, "  }\n");
    for (const Grid::Point& point : std::span(grid.points).first(grid.written))
      absl::StrAppend(&rows_, "  rows {",
                      Terms(Mapped(point, [](size_t at) { return std::set{at}; })), " }\n");
    for (const std::string& event : source_.events) AddFilters(grid, event);
    for (const Value& row : rows) {
      for (const auto& [key, value] : row.object().members) AppendUnique(columns_, key);
    }
    for (const std::string& key : columns_) {
      if (!Contains(grid.keys, key)) AddOverrides(grid, rows, key);
    }
    return Assemble();
  }

  // Follows the axes, excludes and includes of the workflow.
  std::string AsWritten() {
    const std::string table_key = KeyOfTable(matrix_);
    for (const std::string& key : matrix_.axes)
      axes_.emplace_back(key, matrix_.source.Find(key)->array().items, key == table_key);
    columns_ = matrix_.axes;
    for (const plan::Matrix::Exclude& exclude : matrix_.excludes) {
      if (const auto selector = Selector(exclude.entry))
        absl::StrAppend(&rules_, "filters { drop {", *selector, " } }\n");
    }
    for (const plan::Matrix::Include& include : matrix_.includes) {
      if (include.appended) continue;
      if (const auto table = std::ranges::find(axes_, table_key, &Axis::key);
          table != axes_.end()) {
        table->AddExtras(include.entry);
        continue;
      }
      if (const auto selector = Selector(include.entry)) AddOverride(*selector, include.entry);
    }
    for (const plan::MatrixRow& row : matrix_.rows) {
      if (row.appended) absl::StrAppend(&rows_, "  rows { ", Json(row.values), " last: true }\n");
    }
    return Assemble();
  }

 private:
  std::string Assemble() const {
    const std::string event =
        source_.other_events.empty() ? "" : " event: " + Text(EventOf(source_));
    std::vector<std::string> parts = Mapped(axes_, &Axis::Definition);
    parts.push_back(JoinMapped(runners_, "", [](const std::string& it) {
      return absl::StrCat("runners { name: ", Text(it), " }\n");
    }));
    parts.insert(parts.end(), {MatrixText(), rules_,
                               absl::StrCat("feeds { matrix: ", Text(source_.job),
                                            " workflow: ", Text(BaseName(source_.workflow)),
                                            " job: ", Text(source_.gather_job), event, " }\n")});
    std::erase(parts, "");
    return absl::StrJoin(parts, "\n");
  }

  std::string InMatrix() const { return " matrix: " + Text(source_.job); }

  std::string Terms(const Grid::Box& box) const {
    std::string terms;
    for (size_t i = 0; i < box.size(); ++i) {
      if (!box[i].empty())
        terms += axes_[i].Naming(Mapped(box[i], [&](size_t at) { return axes_[i].names[at]; }));
    }
    return terms;
  }

  void AddFilters(const Grid& grid, const std::string& event) {
    const auto filters = [&](bool keeps) {
      const auto boxes =
          grid.Cover([&](size_t row) { return Contains(source_.row_events[row], event) == keeps; });
      return Mapped(boxes, [&](const Grid::Box& box) {
        return absl::StrCat("filters {\n  where {", InMatrix(), " event: ", Text(event), " }\n  ",
                            keeps ? "keep {" : "drop {", Terms(box), " }\n}\n");
      });
    };
    const std::string drops = absl::StrJoin(filters(false), "");
    const std::vector<std::string> keeps = filters(true);
    rules_ += keeps.size() == 1 && keeps[0].size() < drops.size() ? keeps[0] : drops;
  }

  // The most common value comes first, and for all rows if each has the key.
  void AddOverrides(const Grid& grid, std::span<const Value> rows, const std::string& key) {
    const std::vector<std::string> cells = Mapped(rows, [&](const Value& row) {
      return row.Find(key) == nullptr ? "" : expr::Canonical(*row.Find(key));
    });
    std::vector<std::string> distinct;
    for (const std::string& cell : cells) AppendUnique(distinct, cell);
    std::ranges::stable_sort(distinct, std::greater(),
                             [&](const std::string& it) { return std::ranges::count(cells, it); });
    const bool has_default = std::erase(distinct, "") == 0;
    for (const std::string& cell : distinct) {
      const Value& row = rows[std::ranges::find(cells, cell) - cells.begin()];
      for (const Grid::Box& box : grid.Cover(
               [&](size_t i) { return cells[i] == cell || (has_default && cell == distinct[0]); }))
        AddOverride(InMatrix() + Terms(box), Value::Of(expr::Object{{{key, *row.Find(key)}}}));
    }
  }

  // Returns a selector for an exclude or include entry, or nullopt if it matches no row.
  std::optional<std::string> Selector(const Value& entry) const {
    std::string selector = InMatrix();
    for (const Axis& axis : axes_) {
      const Value* pattern = entry.Find(axis.key);
      const std::optional<std::string> term = pattern == nullptr ? "" : axis.Term(*pattern);
      if (!term) return std::nullopt;
      selector += *term;
    }
    return selector;
  }

  void AddOverride(const std::string& selector, const Value& entry) {
    std::string lines;
    for (const auto& [key, value] : entry.object().members) {
      if (std::ranges::any_of(axes_, [&](const Axis& it) { return EqualsFolded(it.key, key); }))
        continue;
      AppendUnique(columns_, key);
      if (key == catalog::kRunner && value.is_string()) {
        AppendUnique(runners_, value.string());
        absl::StrAppend(&lines, "  runner: ", Text(value.string()), "\n");
      } else if (key == catalog::kTimeout && value.is_number()) {
        absl::StrAppend(&lines, "  timeout_minutes: ", expr::ToText(value), "\n");
      } else {
        absl::StrAppend(&lines, "  columns { name: ", Text(key), " ", Typed(value), " }\n");
      }
    }
    if (!lines.empty())
      absl::StrAppend(&rules_, "overrides {\n  where {", selector, " }\n", lines, "}\n");
  }

  std::string MatrixText() const {
    std::string text = absl::StrCat("matrices {\n  name: ", Text(source_.job), "\n");
    if (!axes_.empty()) absl::StrAppend(&text, "  axes: ", List(NamesOf(axes_)), "\n");
    for (const std::string& key : columns_ == NamesOf(axes_) ? Names() : columns_) {
      const auto axis = std::ranges::find(axes_, key, &Axis::key);
      absl::StrAppend(&text, "  columns { name: ", Text(key),
                      axis == axes_.end() || axis->name == key ? "" : " from: " + Text(axis->name),
                      " }\n");
    }
    return absl::StrCat(text, rows_, "}\n");
  }

  const Source& source_;
  const plan::Matrix& matrix_;

  std::vector<Axis> axes_;
  std::vector<std::string> columns_;
  std::vector<std::string> runners_;
  std::string rows_;
  std::string rules_;
};

absl::StatusOr<Imported> Verified(const Source& source, std::string text) {
  Diagnostics problems;
  ASSIGN_OR_RETURN(
      const auto loaded,
      catalog::LoadCatalog(SnapshotOfFiles({{std::string(kCatalogPath), text}}), problems));
  if (problems.has_errors()) return absl::FailedPreconditionError(problems.all().front().message);
  const std::vector<plan::MatrixRow>& rows = source.matrix->rows;
  Imported imported{std::move(text), std::vector<Value>(rows.size())};
  for (const std::string& event :
       source.events.empty() ? Names{std::string(plan::kPush)} : source.events) {
    ASSIGN_OR_RETURN(
        const catalog::Gathered gathered,
        catalog::GatherRows(*loaded, loaded->matrices.front(), {event}, plan::kMaxJobsPerRun));
    std::vector<std::string> wanted;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!source.events.empty() && !Contains(source.row_events[i], event)) continue;
      if (wanted.size() < gathered.rows.size())
        imported.rows[i] = catalog::RowValue(gathered.rows[wanted.size()]);
      wanted.push_back(expr::Canonical(rows[i].values));
    }
    if (Mapped(Mapped(gathered.rows, catalog::RowValue), expr::Canonical) != wanted)
      return absl::FailedPreconditionError("no catalog gives the same rows");
  }
  return imported;
}

}  // namespace

absl::StatusOr<Imported> WriteCatalog(const Source& source) {
  const std::vector<Value> rows = Mapped(source.matrix->rows, &plan::MatrixRow::values);
  if (!expr::IsFinite(source.matrix->source) || !std::ranges::all_of(rows, expr::IsFinite))
    return absl::FailedPreconditionError(
        "the matrix cannot be imported: it contains infinity or NaN, which JSON cannot express");
  absl::StatusOr<Imported> imported;
  if (!source.matrix->axes.empty()) {
    imported = Verified(source, Writer(source).AsWritten());
  } else if (const auto grid = source.events.empty() ? std::nullopt : Grid::Of(rows)) {
    imported = Verified(source, Writer(source).OnGrid(*grid, rows));
  }
  // Some keys and values cannot be written as axes and columns, so fall back to whole rows.
  if (!imported.ok()) imported = Verified(source, Writer(source).AsList());
  RETURN_IF_ERROR(Prefixed("the matrix cannot be imported", imported.status()));
  return imported;
}

}  // namespace muster::importer
