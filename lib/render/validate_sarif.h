#ifndef MUSTER_LIB_RENDER_VALIDATE_SARIF_H_
#define MUSTER_LIB_RENDER_VALIDATE_SARIF_H_

#include <string>

#include "lib/checks/findings.h"

namespace muster::render {

// SARIF 2.1.0, as code scanning takes it.
std::string FindingsSarif(const checks::Findings& findings);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_VALIDATE_SARIF_H_
