#include "lib/importer/feeding.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "lib/base/escape.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/importer/old_names.h"
#include "lib/importer/source.h"

namespace muster::importer {
namespace {

// A double-quoted YAML scalar that neither a terminal nor a runner acts on.
std::string YamlString(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const char32_t c = ConsumeCodePoint(text);
    std::string character;
    AppendCodePoint(c, character);
    if (Printable(character) != character || (c == '[' && quoted.ends_with("##"))) {
      absl::StrAppendFormat(&quoted, "\\u%04x", static_cast<uint32_t>(c));
    } else {
      absl::StrAppend(&quoted, c == '"' || c == '\\' ? "\\" : "", character);
    }
  }
  return quoted + "\"";
}

}  // namespace

std::string FeedingLines(const Source& source, std::span<const expr::Value> gathered) {
  std::vector<std::string> needs = source.needs;
  needs.push_back(source.gather_job);
  const std::optional<std::string> name = NameThatKeepsChecks(source, gathered);
  const std::string guard =
      absl::StrCat("needs.", source.gather_job, ".outputs.", source.job, "_count > 0");
  // On a pull request the checkout is a merge, whose first parent is the base.
  return absl::Substitute(
      R"(# Add this job to $0:
  $1:
    runs-on: ubuntu-latest
    outputs:
      $2: $${{ steps.gather.outputs.$2 }}
      $2_count: $${{ steps.gather.outputs.$2_count }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 2}
      # Install Muster here.
      - id: gather
        run: muster-gather --matrix $2 $${{ github.event_name == 'pull_request' && '--changed-since HEAD^' || '' }}
# And set these keys of its job:
  $2:
$3    needs: [$4]
    if: $5
    strategy:
      matrix: $${{ fromJSON(needs.$1.outputs.$2) }}
)",
      source.workflow, source.gather_job, source.job,
      name ? absl::StrCat("    name: ", YamlString(*name), "\n") : "", absl::StrJoin(needs, ", "),
      source.condition.empty() ? guard
                               : YamlString(absl::StrCat(guard, " && (", source.condition, ")")));
}

}  // namespace muster::importer
