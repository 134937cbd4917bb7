// What the editor shows about a job: how often it runs, its rows, and where its names lead.

#ifndef MUSTER_LIB_LSP_JOBS_H_
#define MUSTER_LIB_LSP_JOBS_H_

#include <optional>
#include <span>
#include <string>

#include "lib/base/source.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"
#include "lib/workflow/workflow.h"

namespace muster::lsp {

// Returns a text such as "11 jobs on pull_request, 24 on schedule".
std::string CountsOf(const workflow::JobSpec& job, std::span<const plan::Plan> plans);

// Lists a job's rows on each event, and what decides them.
render::Document RowsOf(const workflow::JobSpec& job, std::span<const plan::Plan> plans);

// Returns the job, input or workflow that the text at a place names, or an unknown location.
Location DefinitionAt(const Location& place, const workflow::Workflow& workflow);

// Returns the folder of the local action that a `uses` at this place names.
std::optional<std::string> ActionAt(const Location& place, const workflow::Workflow& workflow);

}  // namespace muster::lsp

#endif  // MUSTER_LIB_LSP_JOBS_H_
