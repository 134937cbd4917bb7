// Renders what `muster edit` did, and the description of a pull request for it.

#ifndef MUSTER_LIB_RENDER_EDIT_REPORT_H_
#define MUSTER_LIB_RENDER_EDIT_REPORT_H_

#include <span>
#include <string>
#include <vector>

#include "lib/base/patch.h"
#include "lib/cost/report.h"
#include "lib/diff/report.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/render/document.h"

namespace muster::render {

struct Edited {
  const edit::Request& request;
  const edit::Target& target;
  std::span<const FileChange> changes;
  const diff::Report& effect;
  const cost::Report* costs = nullptr;  // Null without a history.
};

// Returns a sentence for each thing that the author should check.
std::vector<std::string> CautionSentences(const Edited& edited);

Document EditDocument(const Edited& edited);
Document PullRequestDocument(const Edited& edited);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_EDIT_REPORT_H_
