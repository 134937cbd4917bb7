#include "lib/cli/validate_manual.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/wording.h"
#include "lib/cli/manual.h"

namespace muster::cli {

absl::StatusOr<std::string> ManualEntry(std::string_view check) {
  const std::vector<std::string_view> sections = absl::StrSplit(kManual, "\n## ");
  std::vector<std::string> ids;
  for (const std::string_view section : std::span(sections).subspan(1)) {
    if (absl::EqualsIgnoreCase(ids.emplace_back(section.substr(0, section.find('\n'))), check))
      return absl::StrCat(absl::StripTrailingAsciiWhitespace(section), "\n");
  }
  return absl::InvalidArgumentError(UnknownName("check", check, ids));
}

}  // namespace muster::cli
