// The passes that turn parsed files into a Catalog. The loader runs each pass over all the files.

#ifndef MUSTER_LIB_CATALOG_READ_CATALOG_H_
#define MUSTER_LIB_CATALOG_READ_CATALOG_H_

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
#include "lib/plan/scenario.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// Reads the runner and timeout that a matrix or an override gives.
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
      resolver.Error(at, "a timeout must be from 1 to 2147483647 minutes");
    }
    settings.push_back({std::string(kTimeout), static_cast<double>(message.timeout_minutes()), at});
  }
  return settings;
}

// Reads the `text`, `number`, `flag` or `json` of a column or a cell, if it has one.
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
    resolver.Error(outline.Field("number").location,
                   "a number must be finite, because JSON has no infinity or NaN");
  }
  return setting(message.number(), "number");
}

// Adds a file's axes, values and runners, and the names of its matrices, systems and columns.
void ReadDefinitions(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Ties the file's models and flows to their backends, which any file may define.
void LinkBackends(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Adds what a file says about workflows. Every file's matrices must have been read.
void ReadFacts(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Adds a file's filters, excludes, samples and overrides. All matrices must have been read.
void ReadRules(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Adds a file's waivers, registries and prices. Every file's definitions must have been read.
void ReadToolSettings(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

plan::Scenario ReadScenario(const v1::Scenario& message, const Outline& at, Resolver& resolver);

void ReadExpectations(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Adds a file's matrices. Every file's definitions must have been read.
void ReadMatrices(const v1::Catalog& file, const Outline& outline, Resolver& resolver);

// Reports the columns that nothing gives a value. Every file's rules must have been read.
void CheckColumnsAreFilled(Resolver& resolver);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_READ_CATALOG_H_
