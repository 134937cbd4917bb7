#include "lib/catalog/explain.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/rows.h"
#include "lib/expr/describe.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"

namespace muster::catalog {
namespace {

plan::Reason ByRule(std::string_view what, const filter::Rule& rule) {
  const std::string_view article = HasWord("filter sample", rule.noun()) ? " by a " : " by an ";
  return {absl::StrCat(what, article, rule.noun()), rule.location, NoteOf(rule)};
}

void ExplainSetting(const Expansion& expansion, const Candidate& candidate, std::string_view name,
                    std::vector<plan::Reason>& reasons) {
  const filter::Setting* setting = expansion.SettingOf(candidate, name);
  if (setting == nullptr) return;
  const auto describe = [&](const filter::Setting& it) {
    const bool is_json = std::holds_alternative<filter::Json>(it.value);
    return absl::StrCat(name, " ", is_json ? expr::Describe(ValueOf(it)) : CellText(ValueOf(it)));
  };
  const filter::Rule* winner = candidate.decision.Winner(name);
  if (winner == nullptr) {
    reasons.push_back({describe(*setting) + " is the matrix's default", setting->location});
    return;
  }
  reasons.push_back(ByRule(describe(*setting) + " is set", *winner));
  for (const filter::Rule* rule : candidate.decision.overrides) {
    const filter::Setting* loser = FindByName(rule->settings, name);
    if (rule == winner || loser == nullptr) continue;
    reasons.push_back(
        {loser->value == setting->value
             ? "an earlier override sets the same value"
             : absl::StrCat("that replaces ", describe(*loser), " from an earlier override"),
         rule->location});
  }
}

bool Fits(const Expansion& expansion, const Candidate& candidate, const plan::Coordinates& query) {
  if (candidate.point.empty()) {
    const plan::Coordinates key = KeyOf(expansion, candidate);
    return std::ranges::all_of(query, [&](const auto& term) { return Contains(key, term); });
  }
  for (size_t axis = 0; axis < expansion.axes().size(); ++axis) {
    for (const auto& [name, value] : query) {
      if (name == expansion.axes()[axis]->name &&
          value != expansion.ValueOf(candidate, axis).name) {
        return false;
      }
    }
  }
  return true;
}

const AxisValue* Queried(const Catalog& catalog, const plan::Coordinates& query,
                         std::string_view name) {
  const Axis& axis = catalog.axis(name);
  const auto term = std::ranges::find(query, name, &plan::Coordinates::value_type::first);
  return term == query.end() ? nullptr : &axis.values[*axis.IndexOf(term->second)];
}

// Explains why the matrix has no such combination, before any rule applies.
plan::Reason ExplainAbsence(const Catalog& catalog, const Matrix& matrix,
                            const plan::Coordinates& query) {
  const AxisValue* model = Queried(catalog, query, kModel);
  const AxisValue* backend = Queried(catalog, query, kBackend);
  const AxisValue* flow = Queried(catalog, query, kFlow);
  if (flow != nullptr && backend != nullptr && flow->backend != backend->name) {
    return {absl::StrCat("flow ", flow->name, " belongs to backend ", flow->backend),
            flow->location};
  }
  if (model != nullptr && (backend != nullptr || flow != nullptr)) {
    const std::string& wanted = backend != nullptr ? backend->name : flow->backend;
    if (!filter::Matches(model->supported_backends, wanted)) {
      return {absl::StrCat("model ", model->name, " does not support backend ", wanted),
              model->location};
    }
  }
  if (matrix.where.empty()) return {"the matrix's axes make no such combination", matrix.location};
  return {"no such combination is within the matrix's `where`", matrix.where_location};
}

bool SameAnswer(const Verdict& a, const Verdict& b) {
  const auto same = [](const plan::Reason& x, const plan::Reason& y) {
    return x.text == y.text && x.location.ToString() == y.location.ToString();
  };
  return std::ranges::equal(a.reasons, b.reasons, same);
}

// Returns about how many bytes it has added.
size_t AddVerdict(Verdict verdict, Groups<plan::Coordinates, Verdict>& by_row) {
  std::vector<Verdict>& verdicts = by_row[verdict.key];
  for (Verdict& earlier : verdicts) {
    if (!SameAnswer(earlier, verdict)) continue;
    Append(earlier.scenarios, verdict.scenarios);
    return sizeof(MatrixScenario);
  }
  size_t bytes = 0;
  for (const auto& [text, location, note] : verdict.reasons)
    bytes += sizeof(plan::Reason) + text.size() + note.size();
  verdicts.push_back(std::move(verdict));
  return bytes;
}

}  // namespace

absl::StatusOr<plan::Coordinates> ParseRowQuery(const Catalog& catalog, std::string_view text) {
  plan::Coordinates query;
  for (const std::string_view term : absl::StrSplit(text, ',')) {
    if (!absl::StrContains(term, '=')) {
      return absl::InvalidArgumentError(
          absl::StrCat("expected AXIS=VALUE, such as model=dl3, but got ", Quote(term)));
    }
    const std::string_view name = absl::StripAsciiWhitespace(term.substr(0, term.find('=')));
    const std::string_view wanted = absl::StripAsciiWhitespace(term.substr(term.find('=') + 1));
    const Axis* axis = FindByName(catalog.axes, name);
    if (axis == nullptr)
      return absl::InvalidArgumentError(UnknownName("axis", name, NamesOf(catalog.axes)));
    auto value = std::ranges::find(axis->values, wanted, &AxisValue::name);
    if (value == axis->values.end())
      value = std::ranges::find(axis->values, wanted, &AxisValue::printed);
    if (value == axis->values.end()) {
      return absl::InvalidArgumentError(UnknownName(name, wanted, NamesOf(axis->values)));
    }
    if (Queried(catalog, query, name) != nullptr) {
      return absl::InvalidArgumentError(
          absl::StrCat("a row has only one ", name, ", so name that axis only once"));
    }
    query.emplace_back(name, value->name);
  }
  return query;
}

absl::StatusOr<std::vector<Verdict>> ExplainRows(const Catalog& catalog, const Matrix& matrix,
                                                 std::span<const MatrixScenario> scenarios,
                                                 const plan::Coordinates& query) {
  constexpr size_t kMaxRows = 10'000;
  Groups<plan::Coordinates, Verdict> by_row;
  size_t bytes = 0;
  absl::Status fits;
  for (const MatrixScenario& scenario : scenarios) {
    Expansion expansion(catalog, matrix, scenario);
    bool found = false;
    RETURN_IF_ERROR(expansion.ForEachCandidate([&](const Candidate& candidate) {
      if (by_row.size() > kMaxRows || !fits.ok() || !Fits(expansion, candidate, query)) return;
      found = true;
      bytes += AddVerdict({matrix.name,
                           KeyOf(expansion, candidate),
                           {scenario},
                           !candidate.decision.removed(),
                           ReasonsFor(expansion, candidate)},
                          by_row);
      fits = CheckListedBytes(matrix, bytes);
    }));
    RETURN_IF_ERROR(fits);
    if (by_row.size() > kMaxRows) {
      return absl::OutOfRangeError(absl::StrCat("more than ", kMaxRows, " rows have ",
                                                DescribeKey(query), "; name more axes"));
    }
    if (!found) {
      AddVerdict({matrix.name, query, {scenario}, false, {ExplainAbsence(catalog, matrix, query)}},
                 by_row);
    }
  }
  std::vector<Verdict> all;
  for (const auto& [key, verdicts] : by_row) Append(all, verdicts);
  return all;
}

std::vector<plan::Reason> ReasonsFor(const Expansion& expansion, const Candidate& candidate) {
  std::vector<plan::Reason> reasons;
  for (const filter::Rule* rule : candidate.decision.removed_by)
    reasons.push_back(ByRule("left out", *rule));
  if (Contains(candidate.decision.removed_by, candidate.decision.sample)) {
    constexpr std::array kUnits = {"value", "pair of values", "triple of values",
                                   "such combination"};
    absl::StrAppend(&reasons.back().text, " of strength ", candidate.decision.sample->strength,
                    ": the remaining rows cover each ",
                    kUnits.at(std::min(candidate.decision.sample->strength, 4) - 1),
                    " in this row");
  }
  if (!candidate.is_affected) {
    const std::vector<const Paths*> paths = expansion.PathsOf(candidate);
    reasons.push_back(paths.empty() ? plan::Reason{"it has no `paths`, so no change affects it"}
                                    : plan::Reason{"no changed file matches its `paths`",
                                                   paths.back()->places.front()});
  }
  if (candidate.decision.removed()) return reasons;

  const Matrix& matrix = expansion.matrix();
  reasons.push_back(candidate.written != nullptr
                        ? plan::Reason{"written out as a row", candidate.written->location}
                        : plan::Reason{"a combination of the matrix's axes", matrix.location});
  if (candidate.depends_on_files)
    reasons.push_back({"the changed files are unknown, so it counts as affected"});
  for (const filter::Rule* rule : candidate.decision.kept_by)
    reasons.push_back(ByRule("kept", *rule));
  for (const std::string_view setting : {kRunner, kTimeout, kShards}) {
    ExplainSetting(expansion, candidate, setting, reasons);
  }
  for (const Column& column : matrix.columns) {
    if (column.from.empty()) ExplainSetting(expansion, candidate, column.name, reasons);
  }
  return reasons;
}

std::string NoteOf(const filter::Rule& rule) {
  std::vector<std::string> details;
  if (!rule.issue.empty()) details.push_back(rule.issue);
  if (!rule.expires.empty()) details.push_back("expires " + rule.expires);
  if (details.empty()) return rule.reason;
  return absl::StrCat(rule.reason, rule.reason.empty() ? "(" : " (", absl::StrJoin(details, ", "),
                      ")");
}

}  // namespace muster::catalog
