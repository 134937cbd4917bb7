#include "lib/catalog/expansion.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/index.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/glob/glob.h"
#include "lib/plan/scenario.h"

namespace muster::catalog {
namespace {

void CollectEventPatterns(const filter::Selector& selector, filter::Patterns& patterns) {
  for (const filter::Selector::Term& term : selector.terms) {
    if (term.dimension == kEvent) Append(patterns, term.patterns);
  }
  for (const filter::Selector& exception : selector.exceptions) {
    CollectEventPatterns(exception, patterns);
  }
}

}  // namespace

std::vector<std::string> EventsInUse(const Catalog& catalog) {
  filter::Patterns patterns;
  for (const filter::Rule& rule : catalog.rules) {
    CollectEventPatterns(rule.where, patterns);
    CollectEventPatterns(rule.subject, patterns);
  }
  for (const Matrix& matrix : catalog.matrices) {
    CollectEventPatterns(matrix.where, patterns);
    for (const WrittenRow& row : matrix.rows) Append(patterns, row.events);
  }
  constexpr std::array kEveryday = {plan::kPullRequest, plan::kPush, plan::kSchedule,
                                    plan::kWorkflowDispatch};
  std::vector<std::string> events;
  for (const plan::Event& event : plan::Events()) {
    const auto names_it = [&](const filter::Pattern& pattern) {
      return pattern.glob != "*" && pattern.Fits(event.name);
    };
    if (Contains(kEveryday, event.name) || std::ranges::any_of(patterns, names_it)) {
      events.push_back(event.name);
    }
  }
  return events;
}

std::vector<std::string> SystemsOf(const Matrix& matrix) {
  return matrix.target_os.empty() ? std::vector<std::string>{""} : matrix.target_os;
}

std::string DefaultSystem(const Matrix& matrix) {
  return Contains(matrix.target_os, "linux") ? "linux" : SystemsOf(matrix).front();
}

absl::StatusOr<const Matrix*> FindMatrix(const Catalog& catalog, std::string_view name) {
  if (const Matrix* matrix = catalog.FindMatrix(name)) return matrix;
  return absl::InvalidArgumentError(UnknownName("matrix", name, NamesOf(catalog.matrices)));
}

absl::Status CheckSystem(const Matrix& matrix, const std::string& target_os) {
  if (Contains(SystemsOf(matrix), target_os)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      matrix.target_os.empty()
          ? absl::StrCat("matrix ", Quote(matrix.name),
                         " lists no `target_os`, so it cannot be gathered for ", Quote(target_os))
          : UnknownName("target OS", target_os, matrix.target_os));
}

namespace {

std::vector<const Axis*> AxesOf(const Catalog& catalog, const Matrix& matrix) {
  std::vector<const Axis*> axes;
  axes.reserve(matrix.axes.size() + 1);
  for (const std::string& name : matrix.axes) axes.push_back(&catalog.axis(name));
  if (matrix.HasAxis(kBackend)) AppendUnique(axes, &catalog.axis(kBackend));
  return axes;
}

}  // namespace

std::optional<Diagnostic> RefuseTogether(const Catalog& catalog,
                                         std::span<const Matrix* const> matrices) {
  if (matrices.empty()) return std::nullopt;
  if (const std::optional<Diagnostic>& refusal = Index::Of(catalog).keys.refusal()) return refusal;
  double tries = 0;
  for (const Matrix* matrix : matrices) {
    const std::vector<std::string> systems = SystemsOf(*matrix);
    const Expansion expansion(catalog, *matrix, {std::string(plan::kPush), systems.front()});
    if (expansion.CountCombinations() > kMaxCombinations) continue;
    tries += expansion.CountTries() * static_cast<double>(systems.size());
    if (tries <= kMaxCombinations) continue;
    return Diagnostic{
        .location = matrix->location,
        .message = absl::StrCat(
            "with matrix ", Quote(matrix->name), ", the matrices and their systems make more than ",
            kMaxCombinations, " combinations, which is the limit; use smaller matrices")};
  }
  return std::nullopt;
}

absl::Status AsStatus(const Diagnostic& refusal) {
  return Prefixed(refusal.location.ToString(), absl::OutOfRangeError(refusal.message));
}

Expansion::Expansion(const Catalog& catalog, const Matrix& matrix, const MatrixScenario& scenario)
    : catalog_(catalog),
      index_(Index::Of(catalog)),
      matrix_(matrix),
      scenario_(scenario),
      axes_(AxesOf(catalog, matrix)),
      members_(index_.members[&matrix - catalog.matrices.data()]),
      row_(index_.StartRow(catalog, axes_, matrix, scenario)),
      allowed_steps_(kSpareSteps / index_.matrices_and_systems),
      point_(axes_.size()),
      restricted_(axes_.size()) {
  for (size_t i = 0; i < axes_.size(); ++i) {
    if (axes_[i]->name == kModel) model_ = i;
    if (axes_[i]->name == kBackend) backend_ = i;
    if (axes_[i]->name == kFlow) flow_ = i;
    values_.emplace_back(index_.counting.data(), axes_[i]->values.size());
  }
  if (CountCombinations() <= kMaxCombinations) ChooseValues();
  for (const WrittenRow& row : matrix.rows) {
    if (filter::Matches(row.events, scenario.event) &&
        filter::Matches(row.target_os, scenario.target_os) &&
        (row.json || written_points_.insert(row.values).second)) {
      written_.push_back(&row);
    }
  }
}

// Narrows an axis to the values that the matrix's `where` requires, to avoid trying the others.
void Expansion::ChooseValues() {
  for (const filter::Keys& need : members_.needs()) {
    if (need.empty() && !values_.empty()) values_.front() = {};
    const auto meaning = [&](filter::Key key) -> auto& { return index_.keys.MeaningOf(key); };
    const auto on_axis = [&](const Axis* axis) {
      return std::ranges::all_of(need, [&](filter::Key key) {
        return meaning(key).dimension == axis - catalog_.axes.data();
      });
    };
    const size_t axis = std::ranges::find_if(axes_, on_axis) - axes_.begin();
    size_t count = 0;
    for (const filter::Key key : need) count += meaning(key).values.size();
    if (axis == axes_.size() || count >= values_[axis].size()) continue;
    std::vector<int> values;
    for (const filter::Key key : need) Append(values, meaning(key).values);
    Restrict(axis, std::move(values));
  }
  if (flow_) PairFlowsWithBackends();
}

// Narrows the flow and backend axes so that the remaining flows belong to the remaining backends.
void Expansion::PairFlowsWithBackends() {
  const size_t all_flows = index_.backend_of_flow.size();
  if (values_[*flow_].size() < all_flows) {
    Restrict(*backend_,
             Mapped(values_[*flow_], [&](int flow) { return index_.backend_of_flow[flow]; }));
  } else if (values_[*backend_].size() < index_.flows_of_backend.size()) {
    std::vector<int> flows;
    for (const int backend : values_[*backend_]) Append(flows, index_.flows_of_backend[backend]);
    Restrict(*flow_, std::move(flows));
    if (values_[*flow_].size() < all_flows) PairFlowsWithBackends();
  }
  if (values_[*flow_].size() == all_flows) values_[*backend_] = index_.backends_with_flows;
}

void Expansion::Restrict(size_t axis, std::vector<int> values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  values_[axis] = restricted_[axis] = std::move(values);
}

double Expansion::CountTries() const {
  double product = 1;
  size_t chosen = 0;
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    chosen += restricted_[axis].size();
    if (flow_ && axis == backend_) continue;
    size_t count = values_[axis].size();
    if (axis == flow_ && *backend_ < axis && count < index_.backend_of_flow.size()) {
      count = 0;
      for (const int backend : values_[*backend_]) count += index_.flows_of_backend[backend].size();
    }
    product *= static_cast<double>(count);
  }
  return std::max(product, static_cast<double>(chosen + matrix_.rows.size()));
}

double Expansion::CountCombinations() const {
  double count = 1;
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    if (!flow_ || axis != backend_) count *= static_cast<double>(axes_[axis]->values.size());
  }
  return count;
}

absl::Status Expansion::ForEachCandidate(Visitor visit) {
  const double combinations = CountCombinations();
  if (combinations > kMaxCombinations) {
    return absl::OutOfRangeError(absl::StrFormat(
        "%s: the axes of matrix %s make %.0f combinations, and the limit is %d; use smaller "
        "matrices",
        matrix_.location.ToString(), Quote(matrix_.name), combinations, kMaxCombinations));
  }
  if (index_.keys.refusal()) return AsStatus(*index_.keys.refusal());
  if (!index_.has_samples) return VisitAll(visit);

  // A sample must see all of its rows before it can say which of them stay.
  const size_t width = matrix_.axes.size();
  const auto is_sampled = [](const Candidate& it) {
    return it.decision.sample != nullptr && !it.decision.removed() && !it.point.empty();
  };
  std::map<const filter::Rule*, Population> populations;
  RETURN_IF_ERROR(VisitAll([&](const Candidate& it) {
    if (is_sampled(it))
      populations[it.decision.sample].Add(it.point.first(width), it.decision.is_pinned);
  }));
  std::map<const filter::Rule*, std::pair<std::vector<bool>, size_t>> stays;
  for (const auto& [rule, population] : populations) {
    absl::StatusOr<std::vector<bool>> chosen = index_.sampler.Choose(population, rule->strength);
    RETURN_IF_ERROR(Prefixed(rule->location.ToString(), chosen.status()));
    stays[rule].first = *std::move(chosen);
  }
  return VisitAll([&](const Candidate& it) {
    if (is_sampled(it)) {
      auto& [chosen, next] = stays[it.decision.sample];
      (chosen[next++] ? decision_.kept_by : decision_.removed_by).push_back(it.decision.sample);
    }
    visit(it);
  });
}

absl::Status Expansion::VisitAll(Visitor visit) {
  VisitWrittenRows(/*last=*/false, visit);
  if (!axes_.empty() && std::ranges::none_of(values_, &std::span<const int>::empty))
    Cross(0, visit);
  VisitWrittenRows(/*last=*/true, visit);
  if (!exhausted()) return absl::OkStatus();
  return AsStatus(
      {.location = matrix_.location,
       .message = absl::StrCat("the rules take more than ", kStepsPerRow,
                               " steps for each row of matrix ", Quote(matrix_.name),
                               ", which is the limit; merge the rules that apply to most rows")});
}

bool Expansion::Afford(size_t steps) {
  row_.AddSteps(steps);
  return !exhausted();
}

void Expansion::Set(size_t axis, int value) {
  point_[axis] = value;
  row_.Set(axis, value);
}

void Expansion::Visit(const WrittenRow* written, Visitor visit) {
  const bool is_whole = written != nullptr && written->json;
  Candidate candidate{is_whole ? filter::Point() : point_, written, decision_};
  const auto decide = [&](bool is_affected, filter::Decision& decision) {
    if (index_.asks_affected)
      row_.Set(axes_.size() + Index::kAffectedPosition, is_affected ? 1 : 0);
    const bool is_member = !index_.asks_affected || written != nullptr || members_.Picks(row_);
    if (is_member) index_.rules.Decide(row_, decision);
    return is_member;
  };
  candidate.is_affected = !index_.asks_affected || IsAffected(candidate);
  if (!decide(candidate.is_affected, decision_)) return;
  if (index_.asks_affected && !scenario_.changed_files) {
    candidate.depends_on_files = !decide(/*is_affected=*/false, if_unaffected_) ||
                                 if_unaffected_.removed() != decision_.removed() ||
                                 if_unaffected_.overrides != decision_.overrides ||
                                 if_unaffected_.sample != decision_.sample;
  }
  visit(candidate);
}

std::vector<const Paths*> Expansion::PathsOf(const Candidate& candidate) const {
  std::vector<const Paths*> all = {&matrix_.paths};
  if (candidate.written != nullptr) all.push_back(&candidate.written->paths);
  for (size_t axis = 0; axis < candidate.point.size(); ++axis)
    all.push_back(&ValueOf(candidate, axis).paths);
  std::erase_if(all, [](const Paths* it) { return it->globs.empty(); });
  return all;
}

bool Expansion::IsAffected(const Candidate& candidate) {
  return !scenario_.changed_files ||
         std::ranges::any_of(PathsOf(candidate), [&](const Paths* paths) {
           const auto [touched, is_new] = touched_.try_emplace(paths);
           if (is_new)
             touched->second = glob::SelectsAny(paths->globs, scenario_.changed_files->index());
           return touched->second;
         });
}

void Expansion::VisitWrittenRows(bool last, Visitor visit) {
  for (const WrittenRow* row : written_) {
    if (row->last != last || exhausted()) continue;
    allowed_steps_ += kStepsPerRow;
    for (size_t axis = 0; axis < row->values.size(); ++axis) Set(axis, row->values[axis]);
    if (flow_ && !row->json) Set(*backend_, index_.backend_of_flow[point_[*flow_]]);
    for (size_t axis = 0; row->json && axis < axes_.size(); ++axis) row_.Set(axis, std::nullopt);
    Visit(row, visit);
  }
}

void Expansion::Cross(size_t axis, Visitor visit) {
  if (axis < axes_.size()) {
    const bool completes_pair = model_ && backend_ && axis == std::max(*model_, *backend_);
    for (const int value : Choices(axis)) {
      if (exhausted()) return;
      Set(axis, value);
      if (!completes_pair || index_.supported[point_[*model_]].Picks(row_)) {
        Cross(axis + 1, visit);
      } else {
        allowed_steps_ += kStepsPerRow;
      }
    }
    return;
  }
  allowed_steps_ += kStepsPerRow;
  // If a selector tests `affected`, Visit applies the matrix's `where` instead.
  if (!index_.asks_affected && !members_.Picks(row_)) return;
  if (!written_.empty() &&
      written_points_.contains({point_.begin(), point_.begin() + std::ssize(matrix_.axes)})) {
    return;
  }
  Visit(nullptr, visit);
}

std::span<const int> Expansion::Choices(size_t axis) const {
  if (axis == flow_ && *backend_ < axis) return index_.flows_of_backend[point_[*backend_]];
  if (axis == backend_ && flow_ && *flow_ < axis)
    return {&index_.backend_of_flow[point_[*flow_]], 1};
  return values_[axis];
}

const filter::Setting* Expansion::SettingOf(const Candidate& candidate,
                                            std::string_view name) const {
  const filter::Rule* winner = candidate.decision.Winner(name);
  return FindByName(winner != nullptr ? winner->settings : matrix_.defaults, name);
}

}  // namespace muster::catalog
