// Helpers for writing JSON output.

#ifndef MUSTER_LIB_RENDER_JSON_H_
#define MUSTER_LIB_RENDER_JSON_H_

#include <optional>
#include <string>
#include <string_view>

#include "lib/base/source.h"
#include "lib/plan/definition.h"
#include "nlohmann/json.hpp"

namespace muster::render {

// Keeps members in the order they were added.
using Json = nlohmann::ordered_json;

// Returns indented JSON with a final line break, which is safe to print in a CI log.
std::string Dump(const Json& json);

// Returns a JSON number, which has no fraction if it is whole.
Json Number(double number);

template <typename Range, typename Convert>
Json JsonArray(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

// Sets a member, unless the value is empty or absent.
void SetIfKnown(Json& object, const char* key, std::string_view text);
template <typename Value>
void SetIfKnown(Json& object, const char* key, const std::optional<Value>& value) {
  if (value) object[key] = *value;
}

// Adds `file`, and `line` and `column` where they are known.
void SetPlace(const Location& at, Json& json);

Json ReasonJson(const plan::Reason& reason);

// Returns a path as a URI, which is relative if the path is.
std::string UriOf(std::string_view path);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JSON_H_
