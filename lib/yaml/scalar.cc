#include "lib/yaml/scalar.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/value.h"

namespace muster::yaml {
namespace {

using expr::Value;

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return Contains(words, text);
}

Value ResolvePlain(std::string_view text) {
  if (!text.empty() && absl::ascii_isalpha(text[0]) && text.size() != 4 && text.size() != 5)
    return Value::String(text);
  if (IsOneOf(text, {"", "~", "null", "Null", "NULL"})) return {};
  if (IsOneOf(text, {"true", "True", "TRUE"})) return Value::Boolean(true);
  if (IsOneOf(text, {"false", "False", "FALSE"})) return Value::Boolean(false);
  if (IsOneOf(text, {".nan", ".NaN", ".NAN"}))
    return Value::Number(std::numeric_limits<double>::quiet_NaN());
  const std::string_view digits = text.substr(text[0] == '-' || text[0] == '+' ? 1 : 0);
  if (IsOneOf(digits, {".inf", ".Inf", ".INF"})) {
    return Value::Number((text[0] == '-' ? -1 : 1) * std::numeric_limits<double>::infinity());
  }
  if (!digits.empty() && (absl::ascii_isdigit(digits[0]) || digits[0] == '.')) {
    if (const double number = expr::ParseNumber(text); !std::isnan(number))
      return Value::Number(number);
  }
  return Value::String(text);
}

// Whether an escape stands for white space, or for nothing.
bool IsBlankEscape(std::string_view escape) {
  if (int code = 0; absl::SimpleHexAtoi(escape.substr(2), &code))
    return code < 0x80 && absl::ascii_isspace(code);
  return absl::StrContains("tnvfr \t\n", escape[1]);
}

}  // namespace

absl::StatusOr<Value> ResolveScalar(std::string_view text, bool plain, std::string_view tag) {
  const bool core = absl::ConsumePrefix(&tag, "tag:yaml.org,2002:");
  if ((core && tag == "str") || (tag.empty() && !plain)) return Value::String(text);
  Value value = ResolvePlain(text);
  if (tag.empty()) return value;
  if (!core || !IsOneOf(tag, {"int", "float", "bool", "null"})) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected YAML tag ", Quote(tag),
                     "; text that starts with '!' needs quotes, or ${{ }} around it"));
  }
  const bool fits =
      tag == "null" ? value.is_null()
                    : (tag == "bool" && value.is_boolean()) || (tag != "bool" && value.is_number());
  if (plain && fits) return value;
  return absl::InvalidArgumentError(absl::StrCat(Quote(text), " is not a plain !!", tag));
}

void ScalarLocator::Restart() {
  matched_ = 0;
  rest_ = scalar_.text();
  // An anchor or a tag comes first, and a comment may follow it.
  while (rest_.starts_with('&') || rest_.starts_with('!') || rest_.starts_with('#')) {
    Advance(rest_.find_first_of(rest_.starts_with('#') ? "\n" : " \t\n"));
    Advance(rest_.find_first_not_of(" \t\n"));
  }
  style_ = rest_.empty() ? '\0' : rest_.front();
  if (style_ == '|' || style_ == '>') Advance(rest_.find('\n'));
  if (style_ == '\'' || style_ == '"') Advance(1);
}

void ScalarLocator::Advance(size_t bytes) { rest_.remove_prefix(std::min(bytes, rest_.size())); }

// Returns the length of the escape that comes next, or 0 if none does.
size_t ScalarLocator::EscapeLength() const {
  if (style_ == '\'') return rest_.starts_with("''") ? 2 : 0;
  if (style_ != '"' || rest_.size() < 2 || rest_[0] != '\\') return 0;
  if (std::string_view after = rest_; ConsumeUtf16Escape(after)) return rest_.size() - after.size();
  if (rest_[1] == 'U') return 10;
  return rest_[1] == 'x' ? 4 : 2;
}

void ScalarLocator::SkipBlanks() {
  while (true) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    const size_t escape = EscapeLength();
    if (escape == 0 || !IsBlankEscape(rest_.substr(0, escape))) return;
    Advance(escape);
  }
}

// Returns how many of the value's next bytes, up to `offset`, are written without an escape.
size_t ScalarLocator::PlainLength(size_t offset) const {
  const std::string_view ahead = value_.substr(matched_, offset - matched_);
  size_t length = std::ranges::mismatch(ahead, rest_).in1 - ahead.begin();
  if (style_ == '\'' || style_ == '"')
    length = std::min(length, ahead.substr(0, length).find(style_ == '"' ? '\\' : '\''));
  while (length > 0 && length < rest_.size() && ContinuesCharacter(rest_[length])) --length;
  return length;
}

// Folding changes only white space, so the other characters of the value and of the source pair up.
Location ScalarLocator::operator()(size_t offset) {
  if (offset < matched_) Restart();
  while (matched_ < value_.size()) {
    matched_ = value_.size() - absl::StripLeadingAsciiWhitespace(value_.substr(matched_)).size();
    if (matched_ == value_.size()) break;
    SkipBlanks();
    std::string_view after = value_.substr(matched_);
    ConsumeCodePoint(after);
    const size_t first = value_.size() - after.size() - matched_;
    if (matched_ + first > offset) break;
    const size_t escape = EscapeLength();
    const size_t length = escape > 0 ? first : std::max(first, PlainLength(offset));
    Advance(escape > 0 ? escape : length);
    matched_ += length;
  }
  std::string_view after = matched_ < value_.size() ? rest_ : "";
  if (after.empty()) return Location::Of(*scalar_.file, rest_.substr(0, 0));
  ConsumeCodePoint(after);
  return Location::Of(*scalar_.file,
                      rest_.substr(0, std::max(EscapeLength(), rest_.size() - after.size())));
}

}  // namespace muster::yaml
