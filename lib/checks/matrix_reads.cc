#include "lib/checks/matrix_reads.h"

#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/checks/written_jobs.h"
#include "lib/workflow/local_action.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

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
    static const LazyRE2 kMayRead = {R"(matrix|uses["']?:\s*["']?[.$][/\\])"};
    const std::optional<std::string> folder = workflow::LocalActionFolder(step.uses);
    if (!folder) continue;
    absl::StatusOr<std::string> text = files.Read(JoinPath(*folder, "action.yml"));
    if (!text.ok()) text = files.Read(JoinPath(*folder, "action.yaml"));
    if (!text.ok() || RE2::PartialMatch(*text, *kMayRead) ||
        (written.workflow->remote && workflow::IsSelfReference(step.uses)))
      return std::nullopt;
  }
  return keys;
}

}  // namespace muster::checks
