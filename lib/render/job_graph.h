// The jobs of a plan and their `needs` as nodes and edges, ready to be drawn.

#ifndef MUSTER_LIB_RENDER_JOB_GRAPH_H_
#define MUSTER_LIB_RENDER_JOB_GRAPH_H_

#include <cstddef>
#include <span>
#include <vector>

#include "lib/plan/job_group.h"
#include "lib/plan/plan.h"

namespace muster::render {

// It points into the plans that it was made from.
struct JobGraph {
  enum class Mark { kPlain, kDepends, kSkipped, kAdded, kRemoved };

  struct Node {
    plan::JobGroup group;
    Mark mark = Mark::kPlain;
    int hidden_needs = 0;  // How many of its needs are not among the nodes.
  };

  // `to` needs `from`. Both are positions in `nodes`.
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    Mark mark = Mark::kPlain;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  int hidden_changes = 0;  // Added and removed needs for which there was no room.
};

// Returns a node for each job or matrix, or for each row, and the edges that no others imply.
JobGraph GraphOf(const plan::Plan& plan, plan::Grouping grouping = plan::Grouping::kByMatrix);

// Returns the jobs whose `needs` was edited, with their neighbours. As in the file, a call is one
// node. There are no nodes if no job that both sides have was edited so.
JobGraph NeedsChangeGraph(std::span<const plan::Plan> before, std::span<const plan::Plan> after);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOB_GRAPH_H_
