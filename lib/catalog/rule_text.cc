#include "lib/catalog/rule_text.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/quoting.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/catalog/catalog.h"
#include "lib/plan/job.h"

namespace muster::catalog {

std::string MatrixFields(const plan::CatalogKey& key) {
  return absl::StrCat("matrix: ", CString(key.matrix),
                      key.target_os.empty() ? "" : " target_os: " + CString(key.target_os));
}

std::string ValueFields(const plan::CatalogKey& key) {
  return JoinMapped(key.axes, " ", [](const auto& cell) {
    const auto& [axis, value] = cell;
    return Contains(std::array{kModel, kBackend, kFlow, kSuite}, axis)
               ? absl::StrCat(axis, ": ", CString(value))
               : absl::StrCat("axis { name: ", CString(axis), " value: ", CString(value), " }");
  });
}

std::string RuleText(std::string_view kind, std::span<const std::string> fields) {
  return absl::StrCat(kind, " {\n  ", absl::StrJoin(fields, "\n  "), "\n}");
}

TextEdit AppendRule(const SourceFile& file, std::string_view rule) {
  const size_t end = absl::StripSuffix(file.text(), "\n").size();
  return {Location::Between(file, end, end), absl::StrCat("\n\n", rule)};
}

TextEdit RemoveRule(const Location& rule) {
  const std::string_view text = rule.file->text();
  std::string_view before = absl::StripTrailingAsciiWhitespace(text.substr(0, rule.begin));
  std::string_view gap = text.substr(before.size(), rule.begin - before.size());
  // The line breaks before a rule go with it, unless another rule shares its line.
  if (before.empty() || (rule.end < text.size() && text[rule.end] != '\n'))
    return {Location::Between(*rule.file, rule.begin,
                              std::min(text.find_first_not_of(" \n", rule.end), text.size())),
            ""};
  const size_t blank = gap.rfind("\n\n");
  return {Location::Between(
              *rule.file, before.size() + (blank == std::string_view::npos ? 0 : blank), rule.end),
          ""};
}

}  // namespace muster::catalog
