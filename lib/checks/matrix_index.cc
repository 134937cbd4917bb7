#include "lib/checks/matrix_index.h"

#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/groups.h"
#include "lib/base/source.h"
#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"
#include "lib/plan/plan.h"

namespace muster::checks {
namespace {

using plan::Matrix;
using plan::Run;
using plan::Visit;

// A top-level job, with all that it calls.
using Chain = std::pair<std::string_view, std::string_view>;

Chain ChainOf(const Run& run, const Visit& visit) {
  return {run.workflow, std::string_view(visit.job_ids).substr(0, visit.job_ids.find('/'))};
}

// Where a matrix was not known at least once.
struct Doubts {
  bool Cover(const Run& run, const Visit& visit, const Location& written) const {
    const std::string_view file = visit.definition->location.path();
    if (written.path() != file) return chains.contains(ChainOf(run, visit));
    // What a called workflow holds may be meant for callers that we have not seen.
    return jobs.contains(visit.definition.get()) ||
           (file != run.workflow && !started.contains(file));
  }

  absl::flat_hash_set<Chain> chains;
  absl::flat_hash_set<const plan::Definition*> jobs;
  absl::flat_hash_set<std::string_view> started;
};

template <typename Entry>
using Written = OrderedMap<std::tuple<std::string_view, int, int, int>, WrittenEntry<Entry>>;

template <typename Entry>
void Note(const std::vector<Entry>& entries, const Run& run, const Visit& visit,
          const Doubts& doubts, Written<Entry>& all) {
  // The entries of one JSON text share its origin, so their position tells them apart.
  const Location* previous = nullptr;
  int position = 0;
  for (const Entry& entry : entries) {
    const Location& at = entry.entry.origin();
    position = previous != nullptr && previous->begin == at.begin ? position + 1 : 0;
    previous = &at;
    WrittenEntry<Entry>& written = all[{at.path(), at.line(), at.column(), position}];
    written.uses.push_back({visit.matrix.get(), &entry});
    written.in_doubt |= doubts.Cover(run, visit, at);
  }
}

Doubts DoubtsOf(std::span<const plan::Plan> plans) {
  Doubts doubts;
  for (const plan::Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      doubts.started.insert(run.workflow);
      for (const auto& visit : run.visits) {
        if (!visit->matrix_is_unknown) continue;
        doubts.chains.insert(ChainOf(run, *visit));
        doubts.jobs.insert(visit->definition.get());
      }
    }
  }
  return doubts;
}

}  // namespace

MatrixIndex::MatrixIndex(std::span<const plan::Plan> plans) {
  const Doubts doubts = DoubtsOf(plans);
  absl::flat_hash_set<const Matrix*> seen;
  Written<Matrix::Exclude> excludes;
  Written<Matrix::Include> includes;
  for (const plan::Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      for (const auto& shared : run.visits) {
        const Visit& visit = *shared;
        if (visit.matrix == nullptr || !seen.insert(visit.matrix.get()).second) continue;
        visits_.push_back(&visit);
        Note(visit.matrix->excludes, run, visit, doubts, excludes);
        Note(visit.matrix->includes, run, visit, doubts, includes);
      }
    }
  }
  for (auto& [place, written] : excludes) excludes_.push_back(std::move(written));
  for (auto& [place, written] : includes) includes_.push_back(std::move(written));
}

}  // namespace muster::checks
