#ifndef MUSTER_LIB_RENDER_VALIDATE_REPORT_H_
#define MUSTER_LIB_RENDER_VALIDATE_REPORT_H_

#include <string>

#include "lib/checks/findings.h"
#include "lib/render/document.h"

namespace muster::render {

// Each finding with its source line and a caret, and then the counts.
std::string FindingsText(const checks::Findings& findings);

Document FindingsDocument(const checks::Findings& findings);
std::string FindingsJson(const checks::Findings& findings);

// Workflow commands that make GitHub show each finding at its line.
std::string FindingsAnnotations(const checks::Findings& findings);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_VALIDATE_REPORT_H_
