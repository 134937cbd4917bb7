// Replays a recorded run on a workflow's jobs, with their `needs` and `max-parallel`.

#ifndef MUSTER_LIB_COST_JOB_GRAPH_H_
#define MUSTER_LIB_COST_JOB_GRAPH_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/cost/attempts.h"
#include "lib/cost/ledger.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// What a job takes from the moment at which it may start.
struct Timing {
  int64_t queued = 0;
  int64_t seconds = 0;
};

// A workflow's median wait on one event, before and after an edit.
struct WaitChange {
  std::string workflow;
  std::string event;  // Empty if the records do not say.
  int64_t runs = 0;
  int64_t before = 0;
  int64_t after = 0;
};

// Returns whether a replayed wait is within a fifth, or a minute, of the real one.
inline bool IsFaithful(int64_t replayed, int64_t real) {
  return std::abs(replayed - real) <= std::max<int64_t>(real / 5, 60);
}

// The jobs of one workflow in one plan, skipped ones too. It points into the plan.
class JobGraph {
 public:
  JobGraph(const plan::Plan& plan, std::string_view workflow);

  const std::vector<const plan::Job*>& jobs() const { return jobs_; }

  // Returns the position of a job from any plan, or of the skipped or unknown matrix that stands
  // for it here.
  std::optional<size_t> Find(const plan::Job* job) const;

  // Returns that job, unless it is skipped here. Otherwise it returns null.
  const plan::Job* Present(const plan::Job* job) const;

  // Returns the timing of each job in a run. It is zero for a job that the run lacks.
  std::vector<Timing> TimingsOf(const Attempt& run, const Ledger& ledger) const;

  // Returns how long a run with these timings takes.
  int64_t Wait(std::span<const Timing> timings) const;

  // Returns each `max-parallel` that cannot be replayed, as it or its matrix is not known.
  const std::set<std::string>& unknown_limits() const { return unknown_limits_; }

 private:
  // A job as its file defines it. Each of its rows is a planned job, or the stages that it calls.
  struct Stage {
    const plan::Level* level = nullptr;
    size_t most_at_once = SIZE_MAX;
    struct Row {
      size_t job = 0;
      std::vector<Stage> called;
    };
    std::vector<Row> rows;
  };

  // Returns when a job ends, given its position and when it may start.
  using Runner = absl::FunctionRef<int64_t(size_t, int64_t)>;

  // Returns each stage after those that it needs.
  std::vector<Stage> StagesOf(const std::vector<size_t>& positions, size_t depth);
  static int64_t EndOf(const std::vector<Stage>& stages, int64_t start, Runner run);

  std::vector<const plan::Job*> jobs_;
  absl::flat_hash_map<std::string, size_t> by_id_;
  mutable absl::flat_hash_map<const plan::Job*, std::optional<size_t>> found_;
  std::set<std::string> unknown_limits_;
  std::vector<Stage> stages_;
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_JOB_GRAPH_H_
