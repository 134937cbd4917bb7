#ifndef MUSTER_LIB_RENDER_DIFF_CHANGES_H_
#define MUSTER_LIB_RENDER_DIFF_CHANGES_H_

#include <span>
#include <string>

#include "lib/diff/summary.h"
#include "lib/render/document.h"

namespace muster::render {

// A folded section for each kind of change that occurs.
Document ChangeSections(std::span<const diff::Group> groups);

// "2 jobs removed, 1 changed". Empty if there are none.
std::string CountChanges(std::span<const diff::Group> groups);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_CHANGES_H_
