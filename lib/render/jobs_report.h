// Renders the results of `jobs`: job lists, counts by scenario, replays and the answers to --why.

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

Document JobsDocument(const plan::Plan& plan);

// Names the workflows that a pull request also starts through pull_request_target, if any.
Document AlsoStartedDocument(const plan::Plan& plan);

// Counts the jobs, with one line for each scenario.
Document ScenariosDocument(std::span<const plan::Plan> plans);

Json JobsJson(std::span<const plan::Plan> plans);

Document AnswersDocument(std::span<const planner::Answer> answers);
std::string AnswersJson(std::span<const planner::Answer> answers);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOBS_REPORT_H_
