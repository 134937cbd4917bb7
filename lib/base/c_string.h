// Quotes text as C does, which is also how git and catalogs take it.

#ifndef MUSTER_LIB_BASE_C_STRING_H_
#define MUSTER_LIB_BASE_C_STRING_H_

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace muster {

inline std::string CString(std::string_view text) {
  // git does not take an escaped apostrophe.
  return absl::StrCat("\"", absl::StrReplaceAll(absl::Utf8SafeCEscape(text), {{"\\'", "'"}}), "\"");
}

}  // namespace muster

#endif  // MUSTER_LIB_BASE_C_STRING_H_
