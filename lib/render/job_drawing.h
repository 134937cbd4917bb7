// Writes a graph of jobs for Mermaid and for Graphviz. Names cannot act as syntax in either.

#ifndef MUSTER_LIB_RENDER_JOB_DRAWING_H_
#define MUSTER_LIB_RENDER_JOB_DRAWING_H_

#include <cstddef>
#include <string>

#include "lib/plan/plan.h"
#include "lib/render/document.h"
#include "lib/render/job_graph.h"

namespace muster::render {

// Mermaid draws no more than this by default, and so neither does GitHub.
inline constexpr size_t kMostMermaidBytes = 50'000;
inline constexpr size_t kMostMermaidEdges = 500;

std::string ToMermaid(const JobGraph& graph);
std::string ToDot(const JobGraph& graph);

// Returns a Diagram of a NeedsChangeGraph, or nothing if that is empty or too large to draw.
Document NeedsChangeDocument(const JobGraph& graph);

// Returns "runs", "may run" or "skipped", or for jobs that differ "8 run, 4 skipped".
std::string StatusText(const plan::Tally& tally);

// Returns what stands under a node's name, such as "12 jobs, may run". A job that just runs has
// none.
std::string NoteOf(const JobGraph::Node& node);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOB_DRAWING_H_
