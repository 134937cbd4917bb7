// Reads the comments that silence findings. suppressions.cc also defines the checks unused-ignore
// and unused-waiver.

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

// Holds a project's `# muster: ignore[CHECK] reason` comments. Each applies to its own line or, if
// it is alone on its line, to the next line that is not a comment.
class IgnoreComments {
 public:
  explicit IgnoreComments(const planner::Project& project);

  // Returns whether a comment silences the finding, and marks that comment as used.
  bool Silence(const Finding& finding);

  // Marks every comment for a check that could not run, so that none is reported as unused.
  void CountAsUsed(std::string_view check);

  // Returns a warning for each comment that has no reason, names no check or silences nothing.
  Diagnostics Problems(const CheckContext& context) const;

 private:
  struct Comment {
    Location location;
    int line = 0;  // The line that the comment applies to.
    std::string check;
    bool has_reason = false;
    bool used = false;
    int last_line = 0;  // Of a text of several lines that starts on `line`.
  };

  std::vector<Comment>& CommentsOf(const SourceFile& file);

  OrderedMap<std::string_view, std::vector<Comment>> by_file_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_SUPPRESSIONS_H_
