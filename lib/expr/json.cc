#include "lib/expr/json.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/value.h"
#include "nlohmann/json.hpp"

namespace muster::expr {
namespace {

// The reader recurses, so deeper JSON could overflow the stack.
constexpr int kMaxDepth = 128;

class JsonReader {
 public:
  JsonReader(std::string_view text, const Location& origin)
      : text_(text), rest_(text), origin_(origin) {}

  absl::StatusOr<Value> ReadDocument() {
    ASSIGN_OR_RETURN(Value value, Read(0));
    SkipBlanks();
    // GitHub stops reading at the end of an array or an object.
    if (value.is_scalar() && !rest_.empty()) return Expected("the end");
    return value;
  }

 private:
  absl::Status Expected(std::string_view what) const {
    if (rest_.empty())
      return absl::InvalidArgumentError(absl::StrCat("expected ", what, ", but the text ends"));
    const int position = CountCodePoints(text_.substr(0, text_.size() - rest_.size())) + 1;
    return absl::InvalidArgumentError(absl::StrCat("expected ", what, " at character ", position,
                                                   ", before ", Quote(Ellipsize(rest_, 20))));
  }

  void SkipPast(std::string_view end) {
    const size_t found = rest_.find(end, 2);
    rest_.remove_prefix(found == std::string_view::npos ? rest_.size() : found + end.size());
  }

  void SkipBlanks() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    while (rest_.starts_with("//") || rest_.starts_with("/*")) {
      SkipPast(rest_[1] == '/' ? "\n" : "*/");
      rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    }
  }

  bool Take(std::string_view symbol) {
    SkipBlanks();
    return absl::ConsumePrefix(&rest_, symbol);
  }

  bool AtQuote() const { return rest_.starts_with('"') || rest_.starts_with('\''); }

  absl::StatusOr<Value> Read(int depth) {
    if (depth > kMaxDepth) return Expected("less nesting");
    if (Take("[")) return ReadArray(depth + 1);
    if (Take("{")) return ReadObject(depth + 1);
    if (AtQuote()) {
      ASSIGN_OR_RETURN(const std::string text, ReadString());
      return Value::String(text).At(origin_);
    }
    const std::string_view word = PeekWord();
    Value value;
    if (word == "true" || word == "false") {
      value = Value::Boolean(word == "true");
    } else if (word != "null" && word != "undefined") {
      value = Value::Number(ParseNumber(word));
      if (word.empty() || (std::isnan(value.number()) && word != "NaN")) return Expected("a value");
    }
    rest_.remove_prefix(word.size());
    return value.At(origin_);
  }

  std::string_view PeekWord() const {
    return rest_.substr(0, rest_.find_first_of(" \t\r\n,:[]{}/\"'"));
  }

  absl::StatusOr<Value> ReadArray(int depth) {
    Array array;
    while (!Take("]")) {
      // A hole, as in [1,,2], reads as null.
      ASSIGN_OR_RETURN(Value item, rest_.starts_with(',') ? Value() : Read(depth));
      array.items.push_back(std::move(item));
      if (!Take(",") && !rest_.starts_with(']')) return Expected("',' or ']'");
    }
    return Value::Of(std::move(array)).At(origin_);
  }

  absl::StatusOr<Value> ReadObject(int depth) {
    Object object;
    absl::flat_hash_map<std::string, size_t> positions;
    while (!Take("}")) {
      std::string key(PeekWord());
      if (AtQuote()) {
        ASSIGN_OR_RETURN(key, ReadString());
      } else if (key.empty() || !absl::ConsumePrefix(&rest_, key)) {
        return Expected("a key");
      }
      if (!Take(":")) return Expected("':'");
      const auto [position, is_new] = positions.try_emplace(FoldCase(key), object.members.size());
      if (is_new) object.members.push_back({std::move(key)});
      ASSIGN_OR_RETURN(object.members[position->second].value, Read(depth));
      if (!Take(",") && !rest_.starts_with('}')) return Expected("',' or '}'");
    }
    return Value::Of(std::move(object)).At(origin_);
  }

  absl::StatusOr<std::string> ReadString() {
    const std::string_view quote = rest_.substr(0, 1);
    rest_.remove_prefix(1);
    std::string text;
    while (!absl::ConsumePrefix(&rest_, quote)) {
      if (rest_.empty()) return Expected("a closing quote");
      if (!rest_.starts_with('\\')) {
        text += rest_.front();
        rest_.remove_prefix(1);
      } else if (!ReadEscape(text)) {
        return Expected("a valid escape");
      }
    }
    return text;
  }

  bool ReadEscape(std::string& text) {
    if (const std::optional<char32_t> code_point = ConsumeUtf16Escape(rest_)) {
      AppendCodePoint(*code_point, text);
      return true;
    }
    constexpr std::string_view kWritten = "\"'\\/bfnrt";
    constexpr std::string_view kMeant = "\"'\\/\b\f\n\r\t";
    const size_t which = rest_.size() > 1 ? kWritten.find(rest_[1]) : std::string_view::npos;
    if (which == std::string_view::npos) return false;
    text += kMeant[which];
    rest_.remove_prefix(2);
    return true;
  }

  std::string_view text_;
  std::string_view rest_;
  const Location& origin_;
};

std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string Pretty(const Value& value, const std::string& line_start) {
  if (value.is_null()) return "null";
  if (value.is_scalar()) return value.is_string() ? Quoted(value.string()) : ToText(value);
  const std::string inner = line_start + "  ";
  const std::string body =
      value.is_array()
          ? JoinMapped(value.array().items, ",",
                       [&](const Value& item) { return inner + Pretty(item, inner); })
          : JoinMapped(value.object().members, ",", [&](const Object::Member& member) {
              return absl::StrCat(inner, Quoted(member.name), ": ", Pretty(member.value, inner));
            });
  return absl::StrCat(value.is_array() ? "[" : "{", body, body.empty() ? "" : line_start,
                      value.is_array() ? "]" : "}");
}

}  // namespace

absl::StatusOr<Value> ParseJson(std::string_view text, const Location& origin) {
  return JsonReader(text, origin).ReadDocument();
}

bool IsFinite(const Value& value) {
  if (value.is_array()) return std::ranges::all_of(value.array().items, IsFinite);
  if (value.is_object())
    return std::ranges::all_of(value.object().members, IsFinite, &Object::Member::value);
  return !value.is_number() || std::isfinite(value.number());
}

std::string PrettyJson(const Value& value) { return Pretty(value, "\n"); }

std::string CompactJson(const Value& value) {
  if (value.is_scalar()) return PrettyJson(value);
  if (value.is_array())
    return absl::StrCat("[", JoinMapped(value.array().items, ", ", CompactJson), "]");
  const auto member = [](const Object::Member& it) {
    return absl::StrCat(Quoted(it.name), ": ", CompactJson(it.value));
  };
  return absl::StrCat("{", JoinMapped(value.object().members, ", ", member), "}");
}

}  // namespace muster::expr
