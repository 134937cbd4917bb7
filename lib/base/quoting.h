// Quotes text for other languages.

#ifndef MUSTER_LIB_BASE_QUOTING_H_
#define MUSTER_LIB_BASE_QUOTING_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace muster {

// Quotes text as C does, which is also how git and catalogs take it.
inline std::string CString(std::string_view text) {
  // git does not take an escaped apostrophe.
  return absl::StrCat("\"", absl::StrReplaceAll(absl::Utf8SafeCEscape(text), {{"\\'", "'"}}), "\"");
}

// Returns one word of a POSIX shell, with quotes only if it needs them.
inline std::string ForShell(std::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_@%+=:,./-", c);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
}

}  // namespace muster

#endif  // MUSTER_LIB_BASE_QUOTING_H_
