// Renders edits as they are written: those to triggers, and those to keys whose effect is not told.

#ifndef MUSTER_LIB_RENDER_DIFF_KEYS_H_
#define MUSTER_LIB_RENDER_DIFF_KEYS_H_

#include <span>

#include "lib/diff/definitions.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/summary.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"

namespace muster::render {

// Returns a phrase such as "now also runs on pull requests into dev/**".
Line TriggerPhrase(const diff::TriggerChange& change);

// Returns a phrase such as "needs gains lint" or "with.target a → b".
Line KeyPhrase(const diff::KeyEdit& edit);

// Names the edited keys and actions that no group tells. The same edit in many jobs has one line.
Statements KeyStatements(const diff::Definitions& definitions);

Items WiderPermissionItems(std::span<const diff::WiderPermissions> all);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_KEYS_H_
