#include "lib/importer/feeding.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/importer/old_names.h"
#include "lib/importer/source.h"

namespace muster::importer {

std::string FeedingLines(const Source& source, std::span<const expr::Value> gathered) {
  std::vector<std::string> needs = source.needs;
  needs.push_back(source.gather_job);
  const std::optional<std::string> name = NameThatKeepsChecks(source, gathered);
  return absl::Substitute(
      R"(# Add this job to $0:
  $1:
    runs-on: ubuntu-latest
    outputs:
      $2: $${{ steps.gather.outputs.$2 }}
    steps:
      - uses: actions/checkout@v4
      # Install Muster here.
      - id: gather
        run: muster-gather --matrix $2
# And set these keys of its job:
  $2:
$3    needs: [$4]
    strategy:
      matrix: $${{ fromJSON(needs.$1.outputs.$2) }}
)",
      source.workflow, source.gather_job, source.job,
      name
          ? absl::StrCat(
                "    name: \"",
                absl::StrReplaceAll(*name, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}), "\"\n")
          : "",
      absl::StrJoin(needs, ", "));
}

}  // namespace muster::importer
