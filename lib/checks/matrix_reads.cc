#include "lib/checks/matrix_reads.h"

#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "lib/base/file_tree.h"
#include "lib/checks/written_jobs.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

bool IsOnlyShown(const Read& read) {
  return read.within->key == "name" || (read.within->key == "concurrency" && !read.within->step);
}

std::optional<std::set<std::string>> KeysRead(const WrittenJob& written, const FileTree& files) {
  std::set<std::string> keys;
  for (const Read& read : written.reads) {
    if (IsOnlyShown(read)) continue;
    if (read.path[0] == "strategy" || (read.path[0] == "matrix" && read.path.size() == 1))
      return std::nullopt;
    if (read.path[0] == "matrix") keys.insert(read.path[1]);
  }
  // A composite action sees the matrix too.
  for (const workflow::Step& step : written.job->steps) {
    if (!step.uses.starts_with("./")) continue;
    absl::StatusOr<std::string> text = files.Read(step.uses + "/action.yml");
    if (!text.ok()) text = files.Read(step.uses + "/action.yaml");
    if (!text.ok() || absl::StrContains(*text, "matrix") || absl::StrContains(*text, "uses: ./"))
      return std::nullopt;
  }
  return keys;
}

}  // namespace muster::checks
