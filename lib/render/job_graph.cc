#include "lib/render/job_graph.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/plan/job.h"
#include "lib/plan/job_group.h"
#include "lib/plan/plan.h"

namespace muster::render {
namespace {

using Mark = JobGraph::Mark;
using plan::JobGroup;

// Drops each plain edge whose ends a longer path joins as well, not counting removed edges.
void DropImpliedEdges(JobGraph& graph) {
  std::vector<std::vector<size_t>> needs(graph.nodes.size());
  for (const JobGraph::Edge& edge : graph.edges) {
    if (edge.mark != Mark::kRemoved) needs[edge.to].push_back(edge.from);
  }
  absl::flat_hash_set<std::pair<size_t, size_t>> implied;
  for (size_t to = 0; to < needs.size(); ++to) {
    if (needs[to].size() < 2) continue;
    std::vector<bool> is_ancestor(needs.size());
    for (std::vector<size_t> pending = needs[to]; !pending.empty();) {
      const size_t next = pending.back();
      pending.pop_back();
      for (const size_t further : needs[next]) {
        if (!is_ancestor[further]) pending.push_back(further);
        is_ancestor[further] = true;
      }
    }
    for (const size_t from : needs[to]) {
      if (is_ancestor[from]) implied.emplace(from, to);
    }
  }
  std::erase_if(graph.edges, [&](const JobGraph::Edge& it) {
    return it.mark == Mark::kPlain && implied.contains(std::pair(it.from, it.to));
  });
}

// A workflow, and the job ids that lead to a definition in it.
using Key = std::pair<std::string, std::string>;

// The definitions of one side of a change, each from the first plan that does not skip it.
class Side {
 public:
  explicit Side(std::span<const plan::Plan> plans) {
    for (const plan::Plan& plan : plans) {
      for (JobGroup& group : GroupJobs(plan.jobs, plan::Grouping::kByDefinition)) {
        JobGroup& known = groups_[{group.first().workflow, group.job_ids}];
        if (std::ssize(known.jobs) == known.tally.skipped) known = std::move(group);
      }
    }
  }

  const OrderedMap<Key, JobGroup>& groups() const { return groups_; }

  std::set<Key> NeedsOf(const Key& key) const {
    std::set<Key> needs;
    const JobGroup* group = groups_.Find(key);
    if (group == nullptr) return needs;
    const std::string callers =
        key.second.substr(0, key.second.size() - group->level().job_id.size());
    for (const std::string& id : group->level().needs()) {
      // A job whose matrix fails is in no plan.
      if (const Key need(key.first, callers + id); groups_.Find(need) != nullptr)
        needs.insert(need);
    }
    return needs;
  }

 private:
  OrderedMap<Key, JobGroup> groups_;
};

class ChangeBuilder {
 public:
  ChangeBuilder(Side before, Side after) : before_(std::move(before)), after_(std::move(after)) {}

  JobGraph Build() && {
    std::vector<Key> edited;
    std::set<std::string> places;  // A called workflow is drawn for one of its callers.
    for (const auto& [key, group] : after_.groups()) {
      const JobGroup* old = before_.groups().Find(key);
      if (old != nullptr && !std::ranges::equal(old->level().needs(), group.level().needs()) &&
          places.insert(group.level().location.ToString()).second)
        edited.push_back(key);
    }
    for (const Key& key : edited) AddChangedNeeds(key);
    for (const Key& key : edited) AddNeighbours(key);
    for (const auto& [key, position] : positions_) AddEdgesTo(key, position);
    DropImpliedEdges(graph_);
    return std::move(graph_);
  }

 private:
  static constexpr size_t kMostNodes = 40;
  static constexpr size_t kMostNodesWithNeighbours = 12;

  void Add(const Key& key) {
    if (!positions_.try_emplace(key, graph_.nodes.size()).second) return;
    const JobGroup* old = before_.groups().Find(key);
    const JobGroup* now = after_.groups().Find(key);
    if (now == nullptr) {
      graph_.nodes.push_back({*old, Mark::kRemoved});
    } else {
      graph_.nodes.push_back({*now, old == nullptr ? Mark::kAdded : Mark::kPlain});
    }
  }

  void AddChangedNeeds(const Key& key) {
    std::vector<Key> changed;
    std::ranges::set_symmetric_difference(before_.NeedsOf(key), after_.NeedsOf(key),
                                          std::back_inserter(changed));
    for (const Key& need : changed) {
      if (graph_.nodes.size() + 2 <= kMostNodes) {
        Add(need);
        Add(key);
      }
      if (!positions_.contains(need) || !positions_.contains(key)) ++graph_.hidden_changes;
    }
  }

  void AddNeighbours(const Key& key) {
    const std::set<Key> needs = after_.NeedsOf(key);
    for (const auto& [other, group] : after_.groups()) {
      if (graph_.nodes.size() >= kMostNodesWithNeighbours) return;
      if (needs.contains(other) || after_.NeedsOf(other).contains(key)) Add(other);
    }
  }

  void AddEdgesTo(const Key& key, size_t to) {
    const std::set<Key> old = before_.NeedsOf(key);
    const std::set<Key> now = after_.NeedsOf(key);
    for (const Key& need : old) {
      if (positions_.contains(need) && !now.contains(need))
        graph_.edges.push_back({positions_.at(need), to, Mark::kRemoved});
    }
    for (const Key& need : now) {
      if (positions_.contains(need)) {
        graph_.edges.push_back(
            {positions_.at(need), to, old.contains(need) ? Mark::kPlain : Mark::kAdded});
      } else {
        ++graph_.nodes[to].hidden_needs;
      }
    }
  }

  Side before_;
  Side after_;
  std::map<Key, size_t> positions_;
  JobGraph graph_;
};

}  // namespace

JobGraph GraphOf(const plan::Plan& plan, plan::Grouping grouping) {
  JobGraph graph;
  absl::flat_hash_map<const plan::Job*, size_t> node_of;
  for (JobGroup& group : GroupJobs(plan.jobs, grouping)) {
    for (const plan::Job* job : group.jobs) node_of[job] = graph.nodes.size();
    Mark mark = group.tally.runs > 0 ? Mark::kPlain : Mark::kSkipped;
    if (group.tally.depends + group.tally.unexpanded > 0) mark = Mark::kDepends;
    graph.nodes.push_back({std::move(group), mark});
  }
  const plan::Graph jobs(plan);
  for (size_t to = 0; to < graph.nodes.size(); ++to) {
    std::set<size_t> needs;
    for (const plan::Job* job : graph.nodes[to].group.jobs) {
      for (const plan::Job* need : jobs.NeedsOf(*job)) needs.insert(node_of.at(need));
    }
    for (const size_t from : needs) graph.edges.push_back({from, to});
  }
  DropImpliedEdges(graph);
  return graph;
}

JobGraph NeedsChangeGraph(std::span<const plan::Plan> before, std::span<const plan::Plan> after) {
  return ChangeBuilder(Side(before), Side(after)).Build();
}

}  // namespace muster::render
