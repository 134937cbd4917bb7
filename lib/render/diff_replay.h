#ifndef MUSTER_LIB_RENDER_DIFF_REPLAY_H_
#define MUSTER_LIB_RENDER_DIFF_REPLAY_H_

#include "lib/diff/replay.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Document ReplayDocument(const diff::Replay& replay);
Json ReplayJson(const diff::Replay& replay);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_REPLAY_H_
