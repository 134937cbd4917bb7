#ifndef MUSTER_LIB_RENDER_JOBS_REPLAY_H_
#define MUSTER_LIB_RENDER_JOBS_REPLAY_H_

#include "lib/plan/replay.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Document ReplayDocument(const plan::Replay& replay);
Json ReplayJson(const plan::Replay& replay);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOBS_REPLAY_H_
