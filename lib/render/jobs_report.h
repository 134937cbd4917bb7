#ifndef MUSTER_LIB_RENDER_JOBS_REPORT_H_
#define MUSTER_LIB_RENDER_JOBS_REPORT_H_

#include <span>
#include <string>

#include "lib/plan/plan.h"
#include "lib/plan/replay.h"
#include "lib/planner/why.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Document ReplayDocument(const plan::Replay& replay);
Json ReplayJson(const plan::Replay& replay);

// The jobs of one scenario, by workflow.
Document JobsDocument(const plan::Plan& plan);

// What a pull request starts beside its own event. Empty if that is nothing.
Document AlsoStartedDocument(const plan::Plan& plan);

// One line for each scenario.
Document ScenariosDocument(std::span<const plan::Plan> plans);

Json JobsJson(std::span<const plan::Plan> plans);

Document AnswersDocument(std::span<const planner::Answer> answers);
std::string AnswersJson(std::span<const planner::Answer> answers);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOBS_REPORT_H_
