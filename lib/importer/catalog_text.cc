#include "lib/importer/catalog_text.h"

#include <algorithm>
#include <cstddef>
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
#include "lib/expr/parser.h"
#include "lib/expr/value.h"
#include "lib/host/snapshot.h"
#include "lib/importer/source.h"
#include "lib/plan/definition.h"
#include "lib/plan/limits.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/job_fields.h"

namespace muster::importer {
namespace {

using expr::Value;

using Paths = std::vector<std::string>;
// The scalars of a row, each by the expression that reads it.
using Leaves = OrderedMap<std::string, Value>;

std::string Member(const std::string& path, const std::string& key) {
  return expr::IsIdentifier(key) ? absl::StrCat(path, ".", key)
                                 : absl::StrCat(path, "[", expr::Describe(Value::String(key)), "]");
}

void AddLeaves(const std::string& path, const Value& value, Leaves& leaves) {
  if (value.is_object()) {
    for (const auto& [key, member] : value.object().members)
      AddLeaves(Member(path, key), member, leaves);
  } else if (value.is_array()) {
    for (size_t i = 0; i < value.array().items.size(); ++i)
      AddLeaves(absl::StrCat(path, "[", i, "]"), value.array().items[i], leaves);
  } else {
    leaves[path] = value;
  }
}

struct Row {
  Row(const plan::Matrix& matrix, const plan::MatrixRow& row) {
    AddLeaves("matrix", row.values, leaves);
    const std::vector<std::string> keys =
        row.appended ? NamesOf(row.values.object().members) : matrix.axes;

    Leaves named;
    for (const std::string& key : keys)
      AddLeaves(Member("matrix", key), *row.values.Find(key), named);
    for (const auto& [path, value] : named) {
      if (!expr::ToText(value).empty()) shown.push_back(path);
    }
  }

  Value At(const std::string& path) const {
    return leaves.Find(path) == nullptr ? Value() : *leaves.Find(path);
  }

  Leaves leaves;
  Paths shown;  // The values that appear in its check name.
};

// Returns an expression that is true for this row, and false for rows named by other keys.
std::string TestFor(const Row& row, std::span<const Row> all) {
  std::vector<std::string> terms;
  std::vector<const Row*> rivals;
  Paths paths = Mapped(row.leaves, [](const auto& it) { return it.first; });
  for (const Row& other : all) {
    if (other.shown != row.shown) rivals.push_back(&other);
    for (const auto& [path, value] : other.leaves) AppendUnique(paths, path);
  }
  // `==` treats 0, '', false and null as equal, so those may need their JSON compared.
  for (const bool as_json : {false, true}) {
    const auto form = [&](const Value& it) {
      return as_json ? Value::Of(expr::PrettyJson(it)) : it;
    };
    for (const std::string& path : paths) {
      const Value own = form(row.At(path));
      if (std::erase_if(rivals, [&](const Row* it) {
            return expr::Compare(form(it->At(path)), own) != 0;
          }) > 0) {
        terms.push_back(absl::StrCat(as_json ? absl::StrCat("toJSON(", path, ")") : path,
                                     " == ", expr::Describe(own)));
      }
    }
  }
  return terms.empty() ? "false" : absl::StrJoin(terms, " && ");
}

std::string Suffix(const Paths& paths) {
  if (paths.empty()) return "' '";  // An evaluated name is trimmed, and '' would count as false.
  size_t position = 0;
  return absl::StrCat(
      "format(' (",
      JoinMapped(paths, ", ", [&](const auto&) { return absl::StrCat("{", position++, "}"); }),
      ")', ", absl::StrJoin(paths, ", "), ")");
}

}  // namespace

std::optional<std::string> NameThatKeepsChecks(const Source& source,
                                               std::span<const Value> gathered) {
  const plan::Matrix& matrix = *source.matrix;
  const auto is_same = [](const plan::MatrixRow& row, const Value& fed) {
    return workflow::NameWithValues("", row.shown) == workflow::NameWithValues("", {&fed, 1});
  };
  if (!source.base_name || std::ranges::equal(matrix.rows, gathered, is_same)) return std::nullopt;

  const std::vector<Row> rows =
      Mapped(matrix.rows, [&](const plan::MatrixRow& it) { return Row(matrix, it); });
  const Paths usual = std::ranges::max(rows, {}, [&](const Row& it) {
                        return std::ranges::count(rows, it.shown, &Row::shown);
                      }).shown;
  std::vector<std::string> cases;
  for (const Row& row : rows) {
    if (row.shown != usual)
      AppendUnique(cases, absl::StrCat(TestFor(row, rows), " && ", Suffix(row.shown)));
  }
  if (cases.empty() && !usual.empty()) {
    return absl::StrCat(
        *source.base_name, " (",
        JoinMapped(usual, ", ",
                   [](const std::string& it) { return absl::StrCat("${{ ", it, " }}"); }),
        ")");
  }
  cases.push_back(Suffix(usual));
  return absl::StrCat(*source.base_name, "${{ ", absl::StrJoin(cases, " || "), " }}");
}

namespace {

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
    if (fitting.empty()) return std::nullopt;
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
  // Without axes, every row is written out.
  Writer(const Source& source, bool with_axes) : source_(source), matrix_(*source.matrix) {
    for (const std::string& key : with_axes ? matrix_.axes : std::span<const std::string>())
      axes_.emplace_back(key, matrix_.source.Find(key)->array().items, key == table_);
  }

  std::string Write() {
    std::string rules;
    for (const plan::Matrix::Exclude& exclude : matrix_.excludes) {
      if (const auto selector = Selector(exclude.entry))
        absl::StrAppend(&rules, "filters { drop {", *selector, " } }\n");
    }
    for (const plan::Matrix::Include& include : matrix_.includes) {
      if (include.appended) continue;
      if (const auto table = std::ranges::find(axes_, table_, &Axis::key); table != axes_.end()) {
        table->AddExtras(include.entry);
        continue;
      }
      const std::optional<std::string> selector = Selector(include.entry);
      if (const std::string settings = selector ? Settings(include.entry) : ""; !settings.empty())
        absl::StrAppend(&rules, "overrides {\n  where {", *selector, " }\n", settings, "}\n");
    }
    std::vector<std::string> parts = Mapped(axes_, &Axis::Definition);
    parts.push_back(JoinMapped(runners_, "", [](const std::string& it) {
      return absl::StrCat("runners { name: ", Text(it), " }\n");
    }));
    parts.insert(parts.end(), {MatrixText(), rules,
                               absl::StrCat("feeds { matrix: ", Text(source_.job),
                                            " workflow: ", Text(BaseName(source_.workflow)),
                                            " job: ", Text(source_.gather_job), " }\n")});
    std::erase(parts, "");
    return absl::StrJoin(parts, "\n");
  }

 private:
  // Returns a selector for an exclude or include entry, or nullopt if it matches no row.
  std::optional<std::string> Selector(const Value& entry) const {
    if (axes_.empty()) return std::nullopt;
    std::string selector;
    for (const Axis& axis : axes_) {
      const Value* pattern = entry.Find(axis.key);
      const std::optional<std::string> term = pattern == nullptr ? "" : axis.Term(*pattern);
      if (!term) return std::nullopt;
      selector += *term;
    }
    return absl::StrCat(" matrix: ", Text(source_.job), selector);
  }

  std::string Settings(const Value& entry) {
    std::string lines;
    for (const auto& [key, value] : entry.object().members) {
      if (std::ranges::any_of(axes_, [&](const Axis& it) { return EqualsFolded(it.key, key); }))
        continue;
      AppendUnique(extras_, key);
      if (key == catalog::kRunner && value.is_string()) {
        AppendUnique(runners_, value.string());
        absl::StrAppend(&lines, "  runner: ", Text(value.string()), "\n");
      } else if (key == catalog::kTimeout && value.is_number()) {
        absl::StrAppend(&lines, "  timeout_minutes: ", expr::ToText(value), "\n");
      } else {
        absl::StrAppend(&lines, "  columns { name: ", Text(key), " ", Typed(value), " }\n");
      }
    }
    return lines;
  }

  std::string MatrixText() const {
    std::string text = absl::StrCat("matrices {\n  name: ", Text(source_.job), "\n");
    if (!axes_.empty()) absl::StrAppend(&text, "  axes: ", List(NamesOf(axes_)), "\n");
    if (!extras_.empty() ||
        std::ranges::any_of(axes_, [](const Axis& it) { return it.name != it.key; })) {
      for (const Axis& axis : axes_)
        absl::StrAppend(&text, "  columns { name: ", Text(axis.key),
                        axis.name == axis.key ? "" : " from: " + Text(axis.name), " }\n");
      for (const std::string& key : extras_)
        absl::StrAppend(&text, "  columns { name: ", Text(key), " }\n");
    }
    for (const plan::MatrixRow& row : matrix_.rows) {
      if (row.appended || axes_.empty())
        absl::StrAppend(&text, "  rows { ", Json(row.values), axes_.empty() ? "" : " last: true",
                        " }\n");
    }
    return text + "}\n";
  }

  const Source& source_;
  const plan::Matrix& matrix_;
  std::string table_ = KeyOfTable(matrix_);
  std::vector<Axis> axes_;
  std::vector<std::string> extras_;
  std::vector<std::string> runners_;
};

absl::StatusOr<Imported> Verified(const Source& source, std::string text) {
  Diagnostics problems;
  ASSIGN_OR_RETURN(
      const auto loaded,
      catalog::LoadCatalog(SnapshotOfFiles({{std::string(kCatalogPath), text}}), problems));
  if (problems.has_errors()) return absl::FailedPreconditionError(problems.all().front().message);
  ASSIGN_OR_RETURN(const catalog::Gathered gathered,
                   catalog::GatherRows(*loaded, loaded->matrices.front(),
                                       {std::string(plan::kPush)}, plan::kMaxJobsPerRun));
  Imported imported{std::move(text), Mapped(gathered.rows, catalog::RowValue)};
  if (!std::ranges::equal(imported.rows, source.matrix->rows, {}, expr::Canonical,
                          [](const plan::MatrixRow& it) { return expr::Canonical(it.values); }))
    return absl::FailedPreconditionError("no catalog gives the same rows");
  return imported;
}

}  // namespace

absl::StatusOr<Imported> WriteCatalog(const Source& source) {
  if (!expr::IsFinite(source.matrix->source))
    return absl::FailedPreconditionError(
        "the matrix cannot be imported: it contains infinity or NaN, which JSON cannot express");
  absl::StatusOr<Imported> imported = Verified(source, Writer(source, /*with_axes=*/true).Write());
  // Some keys and values cannot be written as axes and columns, so fall back to whole rows.
  if (!imported.ok()) imported = Verified(source, Writer(source, /*with_axes=*/false).Write());
  RETURN_IF_ERROR(Prefixed("the matrix cannot be imported", imported.status()));
  return imported;
}

}  // namespace muster::importer
