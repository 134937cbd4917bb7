#include "lib/catalog/index.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/base/containers.h"
#include "lib/filter/keys.h"
#include "lib/plan/scenario.h"

namespace muster::catalog {
namespace {

using Positions = absl::flat_hash_map<std::string, int>;

Positions AllSystems(const Catalog& catalog) {
  Positions systems;
  for (const Matrix& matrix : catalog.matrices) {
    for (const std::string& system : matrix.target_os) systems.try_emplace(system, systems.size());
  }
  return systems;
}

int AffectedDimension(const Catalog& catalog) {
  return static_cast<int>(catalog.axes.size() + Index::kAffectedPosition);
}

filter::Space SpaceOf(const Catalog& catalog, const Positions& systems) {
  using Value = filter::Dimension::Value;
  filter::Space space;
  for (const Axis& axis : catalog.axes) {
    space.push_back({axis.name, Mapped(axis.values, [](const AxisValue& value) {
                       return Value{value.name, value.tags};
                     })});
  }
  const auto named = [](const auto& it) { return Value{it.name}; };
  space.push_back({std::string(kMatrix), Mapped(catalog.matrices, named)});
  space.push_back({std::string(kEvent), Mapped(plan::Events(), named)});
  space.push_back({std::string(kAffected), {{"false"}, {"true"}}});
  space.push_back({std::string(kTargetOs), std::vector<Value>(systems.size())});
  for (const auto& [system, position] : systems) space.back().values[position].name = system;
  return space;
}

}  // namespace

const Index& Index::Of(const Catalog& catalog) {
  Catalog::IndexSlot& slot = *catalog.index_slot;
  std::call_once(slot.made, [&] { slot.index = std::make_shared<const Index>(catalog); });
  return *slot.index;
}

Index::Index(const Catalog& catalog)
    : systems(AllSystems(catalog)),
      keys(SpaceOf(catalog, systems)),
      rules(catalog.rules, keys),
      events_in_use(EventsInUse(catalog)) {
  // Without matrices, a catalog may lack even the built-in axes.
  if (catalog.matrices.empty()) return;
  members.reserve(catalog.matrices.size());
  for (const Matrix& matrix : catalog.matrices) {
    members.emplace_back(matrix.where, keys);
    matrices_and_systems += std::ssize(SystemsOf(matrix));
  }
  asks_affected = !keys.KeysOf(AffectedDimension(catalog), 0).empty() ||
                  !keys.KeysOf(AffectedDimension(catalog), 1).empty();
  has_samples = Contains(catalog.rules, filter::Rule::Kind::kSample, &filter::Rule::kind);
  supported = Mapped(catalog.axis(kModel).values, [&](const AxisValue& model) {
    filter::Selector selector;
    if (!model.supported_backends.empty())
      selector.terms.push_back({std::string(kBackend), model.supported_backends});
    return filter::Matcher(selector, keys);
  });

  for (const Axis& axis : catalog.axes)
    counting.resize(std::max(counting.size(), axis.values.size()));
  std::iota(counting.begin(), counting.end(), 0);
  const Axis& backends = catalog.axis(kBackend);
  flows_of_backend.resize(backends.values.size());
  for (const AxisValue& flow : catalog.axis(kFlow).values) {
    const int backend = *backends.IndexOf(flow.backend);
    flows_of_backend[backend].push_back(static_cast<int>(backend_of_flow.size()));
    backend_of_flow.push_back(backend);
  }
  for (int backend = 0; backend < std::ssize(flows_of_backend); ++backend) {
    if (!flows_of_backend[backend].empty()) backends_with_flows.push_back(backend);
  }
}

filter::RowKeys Index::StartRow(const Catalog& catalog, const std::vector<const Axis*>& axes,
                                const Matrix& matrix, const MatrixScenario& scenario) const {
  const auto position = [](const auto* item, const auto& all) {
    return static_cast<int>(item - all.data());
  };
  const auto& events = plan::Events();
  std::vector<int> fixed = {position(&matrix, catalog.matrices),
                            position(FindByName(events, scenario.event), events), /*affected=*/1};
  if (!matrix.target_os.empty()) fixed.push_back(systems.at(scenario.target_os));

  std::vector<int> dimensions =
      Mapped(axes, [&](const Axis* axis) { return position(axis, catalog.axes); });
  for (size_t i = 0; i < fixed.size(); ++i)
    dimensions.push_back(static_cast<int>(catalog.axes.size() + i));
  filter::RowKeys row(keys, std::move(dimensions));
  for (size_t i = 0; i < fixed.size(); ++i) row.Set(axes.size() + i, fixed[i]);
  return row;
}

}  // namespace muster::catalog
