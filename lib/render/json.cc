#include "lib/render/json.h"

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/base/source.h"
#include "lib/plan/definition.h"

namespace muster::render {

std::string Dump(const Json& json) {
  const std::string text = json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  return absl::StrReplaceAll(text, {{"##[", "##\\u005b"}}) + "\n";
}

Json Number(double number) {
  constexpr double kLargestExactInteger = 9007199254740992;
  const bool whole = number == std::trunc(number) && std::abs(number) <= kLargestExactInteger;
  return whole ? Json(static_cast<int64_t>(number)) : Json(number);
}

void SetIfKnown(Json& object, const char* key, std::string_view text) {
  if (!text.empty()) object[key] = text;
}

void SetPlace(const Location& at, Json& json) {
  json["file"] = at.path();
  if (!at.is_span()) return;
  json["line"] = at.line();
  json["column"] = at.column();
}

Json ReasonJson(const plan::Reason& reason) {
  Json json = {{"text", reason.text}};
  SetIfKnown(json, "source", reason.location.FileAndLine());
  SetIfKnown(json, "note", reason.note);
  return json;
}

std::string UriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    if (absl::ascii_isalnum(c) || absl::StrContains("/-._~", c)) {
      uri += c;
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return uri;
}

}  // namespace muster::render
