#include "lib/catalog/expansion.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/filter/pattern.h"

namespace muster::catalog {
namespace {

std::vector<const Axis*> AxesOf(const Catalog& catalog, const Matrix& matrix) {
  std::vector<const Axis*> axes;
  axes.reserve(matrix.axes.size() + 1);
  for (const std::string& name : matrix.axes) axes.push_back(&catalog.axis(name));
  if (matrix.HasAxis(kBackend)) AppendUnique(axes, &catalog.axis(kBackend));
  return axes;
}

filter::Space SpaceOf(const std::vector<const Axis*>& axes, const Matrix& matrix,
                      const Occasion& occasion) {
  filter::Space space;
  for (const Axis* axis : axes) {
    filter::Dimension& dimension = space.emplace_back(axis->name);
    for (const AxisValue& value : axis->values)
      dimension.values.push_back({value.name, value.tags});
  }
  space.push_back({std::string(kMatrix), {{matrix.name}}});
  space.push_back({std::string(kEvent), {{occasion.event}}});
  if (!matrix.target_os.empty()) space.push_back({std::string(kTargetOs), {{occasion.target_os}}});
  return space;
}

}  // namespace

Expansion::Expansion(const Catalog& catalog, const Matrix& matrix, const Occasion& occasion)
    : catalog_(catalog),
      matrix_(matrix),
      occasion_(occasion),
      axes_(AxesOf(catalog, matrix)),
      space_(SpaceOf(axes_, matrix, occasion)),
      rules_(space_, catalog.rules),
      members_(space_, std::array{&matrix.where}),
      point_(space_.size()) {
  LinkAxes();
  for (const WrittenRow& row : matrix.rows) {
    if (filter::Matches(row.events, occasion.event) &&
        filter::Matches(row.target_os, occasion.target_os) &&
        written_points_.insert(row.values).second) {
      written_.push_back(&row);
    }
  }
}

void Expansion::LinkAxes() {
  for (size_t i = 0; i < axes_.size(); ++i) {
    if (axes_[i]->name == kModel) model_ = i;
    if (axes_[i]->name == kBackend) backend_ = i;
    if (axes_[i]->name == kFlow) flow_ = i;
    counting_.resize(std::max(counting_.size(), axes_[i]->values.size()));
  }
  std::iota(counting_.begin(), counting_.end(), 0);
  const Axis& backends = catalog_.axis(kBackend);
  flows_of_backend_.resize(backends.values.size());
  for (const AxisValue& flow : catalog_.axis(kFlow).values) {
    const int backend = *backends.IndexOf(flow.backend);
    flows_of_backend_[backend].push_back(static_cast<int>(backend_of_flow_.size()));
    backend_of_flow_.push_back(backend);
  }
  if (!model_ || !backend_) return;
  for (const AxisValue& model : axes_[*model_]->values) {
    std::vector<bool>& supported = backends_of_model_.emplace_back();
    if (model.supported_backends.empty()) continue;
    for (const AxisValue& backend : backends.values) {
      supported.push_back(filter::Matches(model.supported_backends, backend.name));
    }
  }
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
  VisitWrittenRows(/*last=*/false, visit);
  if (combinations > 0) Cross(0, visit);
  VisitWrittenRows(/*last=*/true, visit);
  return absl::OkStatus();
}

void Expansion::VisitWrittenRows(bool last, Visitor visit) {
  for (const WrittenRow* row : written_) {
    if (row->last != last) continue;
    std::ranges::copy(row->values, point_.begin());
    if (flow_) point_[*backend_] = backend_of_flow_[point_[*flow_]];
    visit({point_, row, rules_.Decide(point_)});
  }
}

void Expansion::Cross(size_t axis, Visitor visit) {
  if (axis < axes_.size()) {
    const bool completes_pair = model_ && backend_ && axis == std::max(*model_, *backend_);
    for (const int value : Choices(axis)) {
      point_[axis] = value;
      if (!completes_pair || ModelSupportsBackend()) Cross(axis + 1, visit);
    }
    return;
  }
  members_.MoveTo(point_);
  if (!members_.Picks(0)) return;
  if (!written_.empty() &&
      written_points_.contains({point_.begin(), point_.begin() + std::ssize(matrix_.axes)})) {
    return;
  }
  visit({point_, nullptr, rules_.Decide(point_)});
}

std::span<const int> Expansion::Choices(size_t axis) const {
  if (axis == flow_ && *backend_ < axis) return flows_of_backend_[point_[*backend_]];
  if (axis == backend_ && flow_ && *flow_ < axis) return {&backend_of_flow_[point_[*flow_]], 1};
  return {counting_.data(), axes_[axis]->values.size()};
}

bool Expansion::ModelSupportsBackend() const {
  const std::vector<bool>& supported = backends_of_model_[point_[*model_]];
  return supported.empty() || supported[point_[*backend_]];
}

const filter::Setting* Expansion::SettingOf(const Candidate& candidate,
                                            std::string_view name) const {
  const filter::Rule* winner = candidate.decision.Winner(name);
  return FindByName(winner != nullptr ? winner->settings : matrix_.defaults, name);
}

}  // namespace muster::catalog
