#include "lib/importer/check_names.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/expr/describe.h"
#include "lib/expr/json.h"
#include "lib/expr/parser.h"
#include "lib/expr/value.h"
#include "lib/importer/source.h"
#include "lib/plan/definition.h"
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
  explicit Row(const plan::MatrixRow& row) {
    AddLeaves("matrix", row.values, leaves);
    const Paths keys = NamesOf(std::span(row.values.object().members).first(row.shown.size()));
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
      Mapped(matrix.rows, [&](const plan::MatrixRow& it) { return Row(it); });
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

}  // namespace muster::importer
