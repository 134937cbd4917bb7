#include "lib/catalog/read_definitions.h"

#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/filter/pattern.h"

namespace muster::catalog {
namespace {

constexpr std::array kReservedAxisNames = {kModel,    kBackend, kFlow,    kSuite, kMatrix, kEvent,
                                           kTargetOs, kRunner,  kTimeout, kShard, kShards};

Axis& AxisNamed(Resolver& resolver, std::string_view name) {
  Catalog& catalog = resolver.catalog();
  return catalog.axes[catalog.axis_positions.at(name)];
}

template <typename Messages>
void ReadValues(const Messages& messages, const Outline& parent, std::string_view field,
                std::string_view axis_name, Resolver& resolver) {
  Axis& axis = AxisNamed(resolver, axis_name);
  ForEachValue(messages, parent, field, [&](const auto& message, const Outline& at) {
    for (const Outline& tag : at.All("tags")) resolver.Declare("tag", tag.text, tag.location);
    const Location& location = at.Field("name").location;
    if (!resolver.Define(KindOfValue(axis_name), message.name(), location)) return;
    resolver.NoteLabel(KindOfValue(axis_name), message.label(), message.name());
    axis.positions[message.name()] = static_cast<int>(axis.values.size());
    axis.values.push_back({.name = message.name(),
                           .label = message.label(),
                           .tags = {message.tags().begin(), message.tags().end()},
                           .location = location,
                           .paths = resolver.ReadPaths(at),
                           .json = resolver.ReadJson(at),
                           .extras = resolver.ReadJson(at, "extras")});
    if (const auto& extras = axis.values.back().extras; extras && !extras->is_object())
      resolver.Error(extras->origin(), "`extras` is an object");
    if (at.fields.contains("json") && at.fields.contains("label"))
      resolver.Error(at.Field("json").location, "a value has a `label` or `json`, not both");
  });
}

void ReadAxis(const v1::Axis& message, const Outline& at, Resolver& resolver) {
  const Location& location = at.Field("name").location;
  if (Contains(kReservedAxisNames, message.name())) {
    resolver.Error(location, absl::StrCat(Quote(message.name()),
                                          " is built in, so an axis needs another name"));
    return;
  }
  if (!resolver.Define("axis", message.name(), location)) return;
  resolver.catalog().Add(Axis{.name = message.name(), .location = location});
  ReadValues(message.values(), at, "values", message.name(), resolver);
}

void ReadRunner(const v1::Runner& message, const Outline& at, Resolver& resolver) {
  Runner runner{.name = message.name(), .location = at.Field("name").location};
  for (const Outline& label : at.All("labels")) {
    if (label.text.empty()) resolver.Error(label.location, "a runner's label cannot be empty");
    runner.labels.push_back(label.text);
  }
  if (runner.labels.empty()) runner.labels = {runner.name};
  if (resolver.Define(kRunner, runner.name, runner.location)) {
    resolver.catalog().Add(std::move(runner));
  }
}

AxisValue* FindValue(Resolver& resolver, std::string_view axis_name, std::string_view name) {
  Axis& axis = AxisNamed(resolver, axis_name);
  const std::optional<int> index = axis.IndexOf(name);
  return index ? &axis.values[*index] : nullptr;
}

}  // namespace

void ReadDefinitions(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ReadValues(file.models(), outline, "models", kModel, resolver);
  ReadValues(file.backends(), outline, "backends", kBackend, resolver);
  ReadValues(file.flows(), outline, "flows", kFlow, resolver);
  ReadValues(file.suites(), outline, "suites", kSuite, resolver);
  ForEachValue(file.axes(), outline, "axes",
               [&](const auto& axis, const Outline& at) { ReadAxis(axis, at, resolver); });
  ForEachValue(file.runners(), outline, "runners",
               [&](const auto& runner, const Outline& at) { ReadRunner(runner, at, resolver); });
  ForEachValue(file.matrices(), outline, "matrices", [&](const auto& matrix, const Outline& at) {
    resolver.Define(kMatrix, matrix.name(), at.Field("name").location);
    for (const Outline& os : at.All("target_os")) resolver.Declare(kTargetOs, os.text, os.location);
  });
}

void LinkBackends(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ForEachValue(file.models(), outline, "models", [&](const v1::Model& message, const Outline& at) {
    filter::Patterns backends = resolver.ReadPatterns(kBackend, at, "backends");
    if (AxisValue* model = FindValue(resolver, kModel, message.name())) {
      model->supported_backends = std::move(backends);
    }
  });
  ForEachValue(file.flows(), outline, "flows", [&](const v1::Flow& message, const Outline& at) {
    if (message.backend().empty()) {
      resolver.Error(at.location,
                     absl::StrCat("flow ", Quote(message.name()), " needs a `backend`"));
      return;
    }
    resolver.Require(kBackend, message.backend(), at.Field("backend").location);
    if (AxisValue* flow = FindValue(resolver, kFlow, message.name()))
      flow->backend = message.backend();
  });
}

}  // namespace muster::catalog
