// Checks of the values, includes and excludes of a workflow's matrix: all-rows-excluded,
// dead-exclude, replaced-include, include-undoes-exclude, duplicate-row and version-as-number.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/matrix.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/editable.h"

namespace muster::checks {
namespace {

using plan::Matrix;

void CheckAllRowsExcluded(const CheckContext& context, FindingList& found) {
  for (const plan::Visit* visit : context.matrices.visits()) {
    const plan::Matrix& matrix = *visit->matrix;
    if (!matrix.all_excluded || matrix.excludes.empty()) continue;
    found.Warning(matrix.excludes.back().entry.origin(), {{"job", visit->definition->id}},
                  absl::StrCat("every row of job ", Quote(visit->definition->id),
                               " can be excluded; GitHub then runs it once, with no matrix values. "
                               "To skip the job, give it an `if`"));
  }
}

// Why an exclude never matches.
struct Why {
  std::string text;
  std::optional<expr::Value> entry;  // With the value that was written, if an expression gives it.
  bool is_stale = false;             // It is left over from a value that is gone, and does no harm.
  expr::Value wrong;  // A key or a value of the entry, and what was meant if that is known.
  std::string meant;
  std::optional<expr::Value> retyped;  // Set instead if only the type is wrong.
};

void Report(const expr::Value& entry, const Why& why, FindingList& found) {
  found.Report(NoteIf(why.is_stale), entry.origin(), {{"exclude", expr::Describe(entry)}},
               absl::StrCat("the exclude ", expr::Describe(why.entry.value_or(entry)),
                            " never matches", why.text));
  if (why.is_stale) found.Offer("Remove the exclude", found.At().Remove(), Fix::kNothing, true);
  found.OfferWord(why.wrong.origin(), expr::ToText(why.wrong), why.meant, Fix::kRows);
  const yaml::Editable wrong = found.At(why.wrong.origin());
  if (why.retyped && wrong.Parent().Parent().key() == "exclude")
    found.Offer("Write " + expr::Describe(*why.retyped), wrong.Replace(*why.retyped), Fix::kRows);
}

// Returns whether the two entries have equal values for the keys that both have.
bool Agree(const expr::Value& exclude, const expr::Value& include) {
  return std::ranges::all_of(exclude.object().members, [&](const expr::Object::Member& it) {
    const expr::Value* other = include.Find(it.name);
    return other == nullptr || expr::Canonical(*other) == expr::Canonical(it.value);
  });
}

// Returns a message if a value of the entry looks like one on its axis, but has another type.
std::optional<Why> TypeMismatch(const Matrix& matrix, const expr::Value& entry) {
  for (const auto& [key, wanted] : entry.object().members) {
    const expr::Value* axis = matrix.source.Find(key);
    if (axis == nullptr || !axis->is_array() ||
        Contains(axis->array().items, expr::Canonical(wanted), expr::Canonical))
      continue;
    for (const expr::Value& value : axis->array().items) {
      if (value.is_scalar() && value.is_boolean() != wanted.is_boolean() &&
          expr::Display(value) == expr::Display(wanted))
        return Why{.text = absl::StrCat(
                       ": ", key, " is ", value.is_boolean() ? "a boolean" : "text",
                       ", and a boolean never equals text. Write ", expr::Describe(value)),
                   .wrong = wanted,
                   .retyped = value};
    }
  }
  return std::nullopt;
}

// Returns whether the entry, with `meant` as the value of `key`, would leave another of its values
// with no row.
bool WouldRemoveValue(const Matrix& matrix, const expr::Value& entry, const std::string& key,
                      const std::string& meant) {
  expr::Object corrected = entry.object();
  corrected.Set(key, expr::Value::String(meant));
  const auto has = [](const plan::MatrixRow& row, const expr::Object::Member& it) {
    return row.values.Find(it.name) != nullptr &&
           expr::Display(*row.values.Find(it.name)) == expr::Display(it.value);
  };
  return std::ranges::any_of(corrected.members, [&](const expr::Object::Member& other) {
    return other.name != key && matrix.source.Find(other.name)->array().items.size() > 1 &&
           std::ranges::all_of(matrix.rows, [&](const plan::MatrixRow& row) {
             return !has(row, other) || std::ranges::all_of(corrected.members, [&](const auto& it) {
               return has(row, it);
             });
           });
  });
}

// Returns whether a version comes before all the others.
bool IsOlder(const std::string& version, std::span<const std::string> others) {
  const auto numbers = [](const std::string& it) {
    return Mapped(std::vector<std::string>(absl::StrSplit(it, '.')), expr::ParseNumber);
  };
  return std::ranges::all_of(others, [&](const std::string& it) {
    return numbers(version) < numbers(it) && !it.starts_with(version);
  });
}

// An expression such as `a && 'b'` is falsy where it is meant to exclude nothing.
const expr::Value* TruthyChoice(const expr::Value* value) {
  const expr::Unknown* choice = expr::AsChoice(*value);
  if (choice == nullptr) return value;
  return TruthyChoice(&choice->operands[expr::Truth(choice->operands[0]).is_false() ? 1 : 0]);
}

void AddValuesOfAxis(const expr::Value* axis, std::vector<std::string>& values) {
  if (axis == nullptr) return;
  for (const expr::Value& value : axis->array().items) AppendUnique(values, expr::Display(value));
}

Why Explanation(const WrittenEntry<Matrix::Exclude>& written) {
  const auto* chosen = FindLast(written.uses, [](const auto& it) {
    const expr::Value* value = it.entry->entry.Find(it.entry->unmatched_key);
    return value != nullptr && !expr::Truth(*value).is_false();
  });
  const auto& use = chosen != nullptr ? *chosen : written.uses.front();
  const std::string& key = use.entry->unmatched_key;
  const expr::Value& entry = use.entry->entry;
  const expr::Value* wanted = TruthyChoice(entry.Find(key));
  std::vector<std::string> values;
  bool is_included = false;
  for (const auto& [matrix, exclude] : written.uses) {
    if (std::optional<Why> why = TypeMismatch(*matrix, exclude->entry)) return *std::move(why);
    for (const Matrix::Include& include : matrix->includes) {
      const expr::Value* value = include.entry.Find(key);
      if (value == nullptr || expr::Canonical(*value) != expr::Canonical(*wanted)) continue;
      if (Agree(entry, include.entry))
        return {": it cannot remove a row that an include adds. Remove that include instead"};
      is_included = true;
    }
    AddValuesOfAxis(matrix->source.Find(key), values);
  }
  const std::string text = expr::Display(*wanted);
  if (Contains(values, text))
    return {": its values never occur together. Correct it, or remove it"};
  const std::string why = absl::StrCat(": ", key, " is never ", Quote(text),
                                       is_included ? " outside of `include`" : "");
  const std::string meant = ClosestSpelling(text, values);
  expr::Object shown = entry.object();
  shown.Set(key, *wanted);
  if (IsOlder(text, values))
    return {why + ". Remove it", expr::Value::Of(shown), /*is_stale=*/true};
  const bool is_safe = !meant.empty() && !WouldRemoveValue(*use.matrix, entry, key, meant);
  return {
      why + HintOr(is_safe ? DidYouMean(text, values) : "", "Correct the exclude, or remove it"),
      expr::Value::Of(shown), false, *wanted,
      is_safe && !absl::ascii_isdigit(text[0]) ? meant : ""};
}

// Returns why an entry cannot match whatever the rest of the matrix is, if that is so.
std::optional<Why> DeadAsWritten(const expr::Value& matrix, const expr::Value& entry) {
  for (const auto& [key, wanted] : entry.object().members) {
    const expr::Value* axis = matrix.Find(key);
    if (axis == nullptr) {
      const std::vector<std::string> keys = NamesOf(matrix.object().members);
      return Why{
          .text = absl::StrCat(": the matrix has no key ", Quote(key),
                               HintOr(DidYouMean(key, keys), "Correct the exclude, or remove it")),
          .wrong = expr::Value::Of(key).At(entry.origin()),
          .meant = ClosestSpelling(key, keys)};
    }
    if (!axis->IsFullyKnown()) continue;
    const expr::Value exclude =
        expr::Value::Of(expr::Array{{expr::Value::Of(expr::Object{{{key, wanted}}})}});
    Location ignored;
    const auto alone =
        workflow::ExpandMatrix(expr::Value::Of(expr::Object{{{key, *axis}, {"exclude", exclude}}}),
                               {}, ignored)
            .value_or(nullptr);
    if (alone != nullptr && !alone->excludes[0].may_match)
      return Explanation({{{alone.get(), alone->excludes.data()}}});
  }
  return std::nullopt;
}

// A matrix that is partly unknown is never expanded, but its excludes can still be compared with
// its fixed axes.
void CheckAsWritten(const workflow::JobSpec& job, FindingList& found) {
  if (!job.strategy || job.constant_matrix != nullptr) return;
  const expr::Value matrix = evaluate::ValueAt(job.strategy->Skeleton(), "matrix");
  const expr::Value* excludes = matrix.Find("exclude");
  if (excludes == nullptr || !excludes->is_array()) return;
  for (const expr::Value& entry : excludes->array().items) {
    const auto same_place = [&](const Diagnostic& it) {
      return it.location.ToString() == entry.origin().ToString();
    };
    if (!entry.is_object() || !entry.IsFullyKnown() || std::ranges::any_of(found.all(), same_place))
      continue;
    if (const std::optional<Why> why = DeadAsWritten(matrix, entry)) Report(entry, *why, found);
  }
}

void CheckDeadExclude(const CheckContext& context, FindingList& found) {
  for (const WrittenEntry<Matrix::Exclude>& written : context.matrices.excludes()) {
    if (written.may_have_unknown_use ||
        std::ranges::any_of(written.uses, [](const auto& use) { return use.entry->may_match; }))
      continue;
    Report(written.uses.front().entry->entry, Explanation(written), found);
  }
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::JobSpec& job : workflow->jobs) CheckAsWritten(job, found);
  }
}

void CheckReplacedInclude(const CheckContext& context, FindingList& found) {
  for (const WrittenEntry<plan::Matrix::Include>& written : context.matrices.includes()) {
    if (written.may_have_unknown_use ||
        !std::ranges::all_of(written.uses, [](const auto& use) { return use.entry->replaced; }))
      continue;
    const expr::Value& entry = written.uses.front().entry->entry;
    // An entry that a later one repeats in full is only redundant.
    const auto repeats_it = [&](const Matrix::Include& other) {
      return &other > written.uses.front().entry && Agree(entry, other.entry) &&
             std::ranges::all_of(entry.object().members, [&](const auto& it) {
               return other.entry.Find(it.name) != nullptr;
             });
    };
    const bool is_spare = std::ranges::any_of(written.uses.front().matrix->includes, repeats_it);
    found.Report(
        NoteIf(is_spare), entry.origin(), {{"include", expr::Describe(entry)}},
        absl::StrCat(
            "the include ", expr::Describe(entry),
            " has no effect: it extends the rows that exist, and a later include replaces its "
            "values. To get a job for each value, list the values under a key of the matrix"));
    if (is_spare) found.Offer("Remove the include", found.At().Remove(), Fix::kNothing, true);
  }
}

// Excluding many rows and then spelling one of them out in full is how a matrix says "all but".
bool IsException(const Matrix& matrix, const Matrix::Include& include) {
  // Replacing one excluded row with several includes is intended too.
  if (std::ranges::count(matrix.includes, include.undoes, &Matrix::Include::undoes) > 1)
    return true;
  bool narrower = false;
  for (const std::string& axis : matrix.axes) {
    const bool varies = matrix.source.Find(axis)->array().items.size() > 1;
    if (include.entry.Find(axis) == nullptr) return false;
    narrower |= varies && include.undoes->entry.Find(axis) == nullptr;
  }
  return narrower;
}

void CheckIncludeUndoesExclude(const CheckContext& context, FindingList& found) {
  for (const WrittenEntry<Matrix::Include>& written : context.matrices.includes()) {
    const auto use = std::ranges::find_if(
        written.uses, [](const auto& it) { return it.entry->undoes != nullptr; });
    if (use == written.uses.end() || IsException(*use->matrix, *use->entry)) continue;
    found.Warning(
        use->entry->entry.origin(), {{"include", expr::Describe(use->entry->entry)}},
        absl::StrCat("the include ", expr::Describe(use->entry->entry),
                     " brings back a job that the exclude ",
                     expr::Describe(use->entry->undoes->entry), " removed. Remove one of the two"));
    found.Offer("Remove the include", found.At().Remove(), Fix::kRows);
  }
}

void ReportRepeatedValues(const plan::Matrix& matrix, FindingList& found) {
  for (const std::string& axis : matrix.axes) {
    absl::flat_hash_set<std::string> seen;
    for (const expr::Value& value : matrix.source.Find(axis)->array().items) {
      if (seen.insert(expr::Canonical(value)).second) continue;
      found.Warning(value.origin(), {{"axis", axis}, {"value", expr::Describe(value)}},
                    absl::StrCat(axis, " lists ", expr::Describe(value),
                                 " twice, so duplicate jobs run. Remove one"));
      found.Offer("Remove the duplicate", found.At().Remove(), Fix::kRows);
    }
  }
}

void CheckDuplicateRow(const CheckContext& context, FindingList& found) {
  for (const plan::Visit* visit : context.matrices.visits()) {
    absl::flat_hash_set<std::string> seen;
    for (const plan::MatrixRow& row : visit->matrix->rows) {
      if (!row.exists.is_true() || !row.values.IsFullyKnown() ||
          seen.insert(expr::Canonical(row.values)).second)
        continue;
      if (row.appended) {
        found.Warning(row.values.origin(), {{"row", expr::Describe(row.values)}},
                      absl::StrCat("the row ", expr::Describe(row.values),
                                   " is a duplicate, so its job runs twice. Remove it"));
        found.Offer("Remove the duplicate", found.At().Remove(), Fix::kRows);
      } else {
        ReportRepeatedValues(*visit->matrix, found);
      }
    }
  }
}

// Returns a number as it is written. In JSON text, a number's origin is only the start of the text.
std::string_view Spelling(const expr::Value& number) {
  const std::string_view rest = number.origin().FirstLine().text();
  for (const std::string_view word :
       absl::StrSplit(rest, absl::ByAnyChar(" \t,:[]{}"), absl::SkipEmpty())) {
    if (absl::ascii_isdigit(word[0]) && expr::ParseNumber(word) == number.number()) return word;
  }
  return "";
}

void Inspect(std::string_view key, const expr::Value& value, FindingList& found) {
  if (value.is_array()) {
    for (const expr::Value& item : value.array().items) Inspect(key, item, found);
  } else if (value.is_object()) {
    for (const auto& [name, member] : value.object().members) Inspect(name, member, found);
  }
  const std::string_view written = value.is_number() ? Spelling(value) : "";
  if (!absl::StrContains(written, '.') || !written.ends_with('0')) return;
  // 1.0, 0.10 and 2.50 are ordinary ways to write a quantity.
  const bool like_a_quantity =
      value.number() < 1 || 2 * value.number() == std::trunc(2 * value.number());
  if (like_a_quantity && !absl::StrContainsIgnoreCase(key, "version")) return;
  // setup-php reads 8 as 8.0.
  const bool is_harmless = like_a_quantity && absl::StrContainsIgnoreCase(key, "php");
  found.Report(is_harmless ? Severity::kNote : Severity::kWarning, value.origin(),
               {{"key", std::string(key)}, {"number", std::string(written)}},
               absl::StrCat(key, " ", written, " is read as the number ", expr::ToText(value),
                            ". Put it in quotes"));
  const std::string text(written);
  const bool is_whole = value.origin().text().ends_with(text);  // Or else it is a part of JSON.
  found.Offer("Put it in quotes",
              is_whole ? found.At().Replace(text) : found.At().ReplaceWord(text, JsonString(text)),
              Fix::kAnything);
}

void CheckVersionAsNumber(const CheckContext& context, FindingList& found) {
  for (const plan::Visit* visit : context.matrices.visits())
    Inspect("", visit->matrix->source, found);
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const workflow::Input& input : trigger.inputs) {
        if (input.type == "string" && input.fallback)
          Inspect(input.name, input.fallback->constant, found);
      }
    }
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (!job.call || job.call->callee == nullptr) continue;
      for (const workflow::Binding& passed : job.call->with) {
        const workflow::Input* input =
            FindFolded(job.call->callee->On(plan::kWorkflowCall)->inputs, passed.name);
        if (input->type == "string") Inspect(passed.name, passed.value.constant, found);
      }
    }
  }
}

}  // namespace

const Check kAllRowsExcluded = {
    "all-rows-excluded", "Every row of a matrix is excluded.",
    "GitHub then runs the job once, with no matrix values. To skip the job, give it an `if`.",
    CheckAllRowsExcluded};

const Check kDeadExclude = {"dead-exclude", "An entry of a matrix's exclude never matches.",
                            "Correct the entry's keys and values, or remove it. Excludes apply "
                            "before includes, so they cannot remove a row that an include adds.",
                            CheckDeadExclude};

const Check kReplacedInclude = {
    "replaced-include", "Later includes replace every value of an include.",
    "An include that matches existing rows extends them, and adds no job. To get a job for each "
    "value, list the values under a key of the matrix.",
    CheckReplacedInclude};

const Check kIncludeUndoesExclude = {
    "include-undoes-exclude", "An include brings back a row that an exclude removed.",
    "An include that matches no remaining row becomes a job. Remove the include if that job should "
    "not run, or the exclude if it should.",
    CheckIncludeUndoesExclude};

const Check kDuplicateRow = {"duplicate-row", "A matrix has the same row twice.",
                             "Remove the repeated value or include, so that the job runs once.",
                             CheckDuplicateRow};

const Check kVersionAsNumber = {
    "version-as-number", "A version loses its last zero, because it is read as a number.",
    "Put the version in quotes. Without them, 3.10 is the number 3.1.", CheckVersionAsNumber};

}  // namespace muster::checks
