// Renders the findings and exclusions of `validate` in each output format.

#ifndef MUSTER_LIB_RENDER_VALIDATE_REPORT_H_
#define MUSTER_LIB_RENDER_VALIDATE_REPORT_H_

#include <span>
#include <string>

#include "lib/checks/exclusions.h"
#include "lib/checks/findings.h"
#include "lib/render/document.h"

namespace muster::render {

// Prints each finding with its source line and a caret, and then the counts. Without `all_notes`,
// many notes are only counted by check.
std::string FindingsText(const checks::Findings& findings, bool all_notes, bool counts_fixes);

Document FindingsDocument(const checks::Findings& findings);
std::string FindingsJson(const checks::Findings& findings);

// Returns workflow commands that make GitHub show each finding at its line.
std::string FindingsAnnotations(const checks::Findings& findings);

Document ExclusionsDocument(std::span<const checks::Exclusion> exclusions);
std::string ExclusionsJson(std::span<const checks::Exclusion> exclusions);

// Returns SARIF 2.1.0 for GitHub's code scanning.
std::string FindingsSarif(const checks::Findings& findings);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_VALIDATE_REPORT_H_
