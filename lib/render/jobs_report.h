// Renders the results of `jobs`: job lists, counts by scenario, replays and the answers to --why.

#ifndef MUSTER_LIB_RENDER_JOBS_REPORT_H_
#define MUSTER_LIB_RENDER_JOBS_REPORT_H_

#include <span>
#include <string>

#include "lib/plan/job_group.h"
#include "lib/plan/plan.h"
#include "lib/plan/replay.h"
#include "lib/planner/why.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Document ReplayDocument(const plan::Replay& replay);
Json ReplayJson(const plan::Replay& replay);

struct ListOptions {
  bool all = false;      // Whether a long list has every row.
  bool fetched = false;  // Whether --fetch-remotes was given.
};

// A folded list has one line for each matrix, and its text is this wide at most.
inline constexpr int kFoldedWidth = 160;
bool IsFolded(const plan::Plan& plan, const ListOptions& options);

// Lists the jobs of each workflow and their unknowns.
Document JobsDocument(const plan::Plan& plan, const ListOptions& options);

// Says what the jobs depend on, and last how many run.
Document SummaryDocument(const plan::Plan& plan, const ListOptions& options);

// Says how many jobs a pull request has, in which workflows, and what they depend on.
Document OverviewDocument(const plan::Plan& plan);

// Lists jobs with their status, runner and timeout. Each of the groups is one row.
Table JobsTable(std::span<const plan::JobGroup> rows);

// Names the workflows that a pull request also starts through pull_request_target, if any.
Document AlsoStartedDocument(const plan::Plan& plan);

// Counts the jobs, with one line for each scenario.
Document ScenariosDocument(std::span<const plan::Plan> plans, const ListOptions& options);

Json JobsJson(std::span<const plan::Plan> plans);

Document AnswersDocument(std::span<const planner::Answer> answers);
std::string AnswersJson(std::span<const planner::Answer> answers);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOBS_REPORT_H_
