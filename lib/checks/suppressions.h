#ifndef MUSTER_LIB_CHECKS_SUPPRESSIONS_H_
#define MUSTER_LIB_CHECKS_SUPPRESSIONS_H_

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/planner/project.h"

namespace muster::checks {

// The comments `# muster: ignore[CHECK] reason`. One holds for its own line, or if it stands alone,
// for the next that is no comment.
class IgnoreComments {
 public:
  explicit IgnoreComments(const planner::Project& project);

  // Whether one silences the finding.
  bool Silence(const Finding& finding);

  void CountAsUsed(std::string_view check);

  // Those that lack a reason or name no check, and those that are known to silence nothing.
  Diagnostics Problems(const CheckContext& context) const;

 private:
  struct Comment {
    Location location;
    int line = 0;  // The one that it is about.
    std::string check;
    bool has_reason = false;
    bool used = false;
  };

  std::vector<Comment>& CommentsOf(const SourceFile& file);

  OrderedMap<std::string_view, std::vector<Comment>> by_file_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_SUPPRESSIONS_H_
