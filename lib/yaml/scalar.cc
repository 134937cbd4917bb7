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
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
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

}  // namespace

absl::StatusOr<Value> ResolveScalar(std::string text, bool plain, std::string_view tag) {
  const bool core = absl::ConsumePrefix(&tag, "tag:yaml.org,2002:");
  if ((core && tag == "str") || (tag.empty() && !plain)) return Value::Of(std::move(text));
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
  rest_ = source_;
  here_ = start_;
  if (rest_.starts_with('|') || rest_.starts_with('>'))
    Advance(std::min(rest_.find('\n'), rest_.size()));
  if (rest_.starts_with('\'') || rest_.starts_with('"')) Advance(1);
}

void ScalarLocator::Advance(size_t bytes) {
  for (const char c : rest_.substr(0, bytes)) {
    const bool continuation = (c & 0xC0) == 0x80;
    here_.line += c == '\n';
    here_.column = c == '\n' ? 1 : here_.column + !continuation;
  }
  rest_.remove_prefix(bytes);
}

Location ScalarLocator::operator()(size_t offset) {
  // An escape's character is not in the source, and must not match one far ahead.
  constexpr size_t kReach = 200;
  if (offset < matched_) Restart();
  for (; matched_ < value_.size(); ++matched_) {
    if (absl::ascii_isspace(value_[matched_])) continue;
    if (matched_ < offset && rest_.starts_with(value_[matched_])) {
      Advance(1);
      continue;
    }
    const size_t found = rest_.substr(0, kReach).find(value_[matched_]);
    if (found != std::string_view::npos) Advance(found);
    if (matched_ >= offset) break;
    if (found != std::string_view::npos) Advance(1);
  }
  return here_;
}

}  // namespace muster::yaml
