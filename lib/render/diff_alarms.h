#ifndef MUSTER_LIB_RENDER_DIFF_ALARMS_H_
#define MUSTER_LIB_RENDER_DIFF_ALARMS_H_

#include "lib/diff/report.h"
#include "lib/render/document.h"

namespace muster::render {

// What would stop runs or merges, or let a failure through. The worst comes first.
Items AlarmItems(const diff::Report& report);

// The workflows that were broken before the change, one line for each kind.
Items OldBreakageItems(const diff::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_ALARMS_H_
