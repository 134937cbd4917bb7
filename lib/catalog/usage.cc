#include "lib/catalog/usage.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/index.h"
#include "lib/catalog/rows.h"
#include "lib/filter/rules.h"

namespace muster::catalog {
namespace {

using filter::Rule;

// Each pair of overrides can clash, so memory would grow with the square of their number.
constexpr size_t kMaxClashes = 100'000;

void NoteRemoved(const Expansion& expansion, const Candidate& candidate, Usage::Size& size,
                 Usage& usage) {
  const std::vector<const Rule*>& rules = candidate.decision.removed_by;
  for (const Rule* rule : rules) usage.rules[rule].matched = usage.rules[rule].removed = true;
  usage.rules[rules.front()].decided = true;
  if (!std::ranges::all_of(rules,
                           [](const Rule* rule) { return rule->kind == Rule::Kind::kExclude; }))
    return;
  ++size.excluded;
  for (size_t axis = 0; axis < candidate.point.size(); ++axis) {
    const Rule*& last = usage.excluded_by[&expansion.ValueOf(candidate, axis)];
    last = last == nullptr ? rules.back() : std::max(last, rules.back());
  }
}

void NoteOverride(const Expansion& expansion, const Candidate& candidate, size_t position,
                  Usage& usage) {
  const Rule* rule = candidate.decision.overrides[position];
  ++usage.rules[rule].rows;
  absl::flat_hash_set<const Rule*> counted;
  for (const filter::Setting& setting : rule->settings) {
    const filter::Setting* before = FindByName(expansion.matrix().defaults, setting.name);
    for (const Rule* earlier : std::span(candidate.decision.overrides).first(position)) {
      const filter::Setting* other = FindByName(earlier->settings, setting.name);
      if (other == nullptr) continue;
      before = other;
      if (other->value == setting.value || !counted.insert(earlier).second) continue;
      Usage::Clash& clash = usage.clashes[{earlier, rule}];
      if (clash.rows++ == 0) clash = {1, setting.name, DescribeKey(KeyOf(expansion, candidate))};
    }
    // If two overrides set the same value, the later one has no effect.
    const bool holds = expansion.SettingOf(candidate, setting.name)->value == setting.value;
    if (holds && (before == nullptr || before->value != setting.value))
      usage.rules[rule].decided = true;
  }
}

void Note(Expansion& expansion, const Candidate& candidate, Usage::Size& size, Usage& usage) {
  const filter::Decision& decision = candidate.decision;
  for (const Rule* rule : decision.kept_by) usage.rules[rule].matched = true;
  for (const Rule* rule : decision.overrides) usage.rules[rule].matched = true;
  if (decision.removed()) {
    NoteRemoved(expansion, candidate, size, usage);
    return;
  }
  size.jobs += ShardsOf(expansion, candidate);
  for (size_t axis = 0; axis < candidate.point.size(); ++axis)
    usage.covered.insert(&expansion.ValueOf(candidate, axis));
  // Each setting is compared with those of every other override of the row.
  size_t settings = 0;
  for (const Rule* rule : decision.overrides) settings += rule->settings.size();
  if (!expansion.Afford(settings * decision.overrides.size())) return;
  for (size_t i = 0; i < decision.overrides.size() && usage.clashes.size() <= kMaxClashes; ++i)
    NoteOverride(expansion, candidate, i, usage);
}

// Returns only the error, since counts over some of the rows would suggest false conflicts.
Usage Refused(const Diagnostic& refusal) {
  Usage usage{.complete = false};
  usage.refusals.Add(refusal);
  return usage;
}

}  // namespace

Usage UsageOf(const Catalog& catalog) {
  const auto matrices = Mapped(catalog.matrices, [](const Matrix& matrix) { return &matrix; });
  if (const std::optional<Diagnostic> refusal = RefuseTogether(catalog, matrices))
    return Refused(*refusal);
  Usage usage;
  for (const Matrix& matrix : catalog.matrices) {
    std::vector<MatrixScenario> scenarios = Focus().MatrixScenarios(catalog, matrix);
    // A rule that tests `affected` has an effect only when some rows are not affected.
    if (Index::Of(catalog).asks_affected)
      Append(scenarios, Focus{.changed_files = ModifiedFiles({})}.MatrixScenarios(catalog, matrix));
    for (const MatrixScenario& scenario : scenarios) {
      Usage::Size size{
          absl::StrCat(scenario.event, scenario.target_os.empty() ? "" : " ", scenario.target_os)};
      Expansion expansion(catalog, matrix, scenario);
      const absl::Status expanded = expansion.ForEachCandidate(
          [&](const Candidate& it) { Note(expansion, it, size, usage); });
      if (usage.clashes.size() > kMaxClashes) {
        return Refused({.location = matrix.location,
                        .message = absl::StrCat("more than ", kMaxClashes,
                                                " pairs of overrides give the same rows different "
                                                "values, which is the limit")});
      }
      if (!expanded.ok()) {
        const Diagnostic refusal{.location = matrix.location,
                                 .message = std::string(absl::StripPrefix(
                                     expanded.message(), matrix.location.ToString() + ": "))};
        if (expansion.CountCombinations() <= kMaxCombinations) return Refused(refusal);
        usage.complete = false;
        usage.refusals.Add(refusal);
        break;
      }
      if (scenario.changed_files) continue;
      usage.most_jobs = std::max(usage.most_jobs, size.jobs);
      usage.sizes[&matrix].push_back(std::move(size));
    }
  }
  return usage;
}

absl::StatusOr<std::vector<const Matrix*>> Focus::Matrices(const Catalog& catalog) const {
  if (matrix) RETURN_IF_ERROR(FindMatrix(catalog, *matrix).status());
  std::vector<const Matrix*> chosen;
  absl::Status first_refusal;
  for (const Matrix& candidate : catalog.matrices) {
    if (matrix && candidate.name != *matrix) continue;
    const absl::Status fits = target_os ? CheckSystem(candidate, *target_os) : absl::OkStatus();
    if (fits.ok()) chosen.push_back(&candidate);
    first_refusal.Update(fits);
  }
  if (chosen.empty()) RETURN_IF_ERROR(first_refusal);
  return chosen;
}

std::vector<MatrixScenario> Focus::MatrixScenarios(const Catalog& catalog, const Matrix& of) const {
  std::vector<MatrixScenario> scenarios;
  const std::vector<std::string> events =
      event ? std::vector{*event} : Index::Of(catalog).events_in_use;
  for (const std::string& system : target_os ? std::vector{*target_os} : SystemsOf(of)) {
    for (const std::string& name : events) scenarios.push_back({name, system, changed_files});
  }
  return scenarios;
}

absl::StatusOr<std::vector<MatrixCount>> CountJobs(const Catalog& catalog, const Focus& focus) {
  ASSIGN_OR_RETURN(const std::vector<const Matrix*> matrices, focus.Matrices(catalog));
  if (const std::optional<Diagnostic> refusal = RefuseTogether(catalog, matrices))
    return AsStatus(*refusal);
  std::vector<MatrixCount> counts;
  for (const Matrix* matrix : matrices) {
    for (const MatrixScenario& scenario : focus.MatrixScenarios(catalog, *matrix)) {
      ASSIGN_OR_RETURN(const Gathered gathered, GatherRows(catalog, *matrix, scenario, 0));
      counts.push_back({matrix->name, scenario, gathered.count});
    }
  }
  return counts;
}

}  // namespace muster::catalog
