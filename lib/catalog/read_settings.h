#ifndef MUSTER_LIB_CATALOG_READ_SETTINGS_H_
#define MUSTER_LIB_CATALOG_READ_SETTINGS_H_

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "lib/filter/rules.h"

namespace muster::catalog {

// The runner and timeout that a matrix or an override gives.
template <typename Message>
std::vector<filter::Setting> ReadRunnerAndTimeout(const Message& message, const Outline& outline,
                                                  Resolver& resolver) {
  std::vector<filter::Setting> settings;
  if (outline.fields.contains("runner")) {
    const Location& at = outline.Field("runner").location;
    resolver.Require(kRunner, message.runner(), at);
    settings.push_back({std::string(kRunner), message.runner(), at});
  }
  if (message.has_timeout_minutes()) {
    const Location& at = outline.Field("timeout_minutes").location;
    if (message.timeout_minutes() == 0 ||
        message.timeout_minutes() > std::numeric_limits<int>::max()) {
      resolver.Error(at, "a timeout is from 1 to 2147483647 minutes");
    }
    settings.push_back({std::string(kTimeout), static_cast<double>(message.timeout_minutes()), at});
  }
  return settings;
}

// The `text`, `number`, `flag` or `json` of a column or a cell, if it has one.
template <typename Message>
std::optional<filter::Setting> ReadCell(const Message& message, const Outline& outline,
                                        Resolver& resolver) {
  const auto setting = [&](filter::Scalar value, std::string_view field) {
    return filter::Setting{message.name(), std::move(value), outline.Field(field).location};
  };
  if (message.has_text()) return setting(message.text(), "text");
  if (message.has_flag()) return setting(message.flag(), "flag");
  if (message.has_json())
    return setting(filter::Json{resolver.ReadJson(outline) ? message.json() : "null"}, "json");
  if (!message.has_number()) return std::nullopt;
  if (!std::isfinite(message.number())) {
    resolver.Error(outline.Field("number").location, "JSON has no such number");
  }
  return setting(message.number(), "number");
}

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_READ_SETTINGS_H_
