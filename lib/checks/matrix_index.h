#ifndef MUSTER_LIB_CHECKS_MATRIX_INDEX_H_
#define MUSTER_LIB_CHECKS_MATRIX_INDEX_H_

#include <span>
#include <vector>

#include "lib/actions/matrix.h"
#include "lib/actions/run.h"
#include "lib/planner/project.h"

namespace muster::checks {

// An include or an exclude as the user wrote it, with all that became of it.
template <typename Entry>
struct WrittenEntry {
  struct Use {
    const actions::Matrix* matrix;
    const Entry* entry;
  };

  std::vector<Use> uses;
  bool in_doubt = false;  // It may also reach a matrix that is not known.
};

// The expanded matrices of some plans, into which it points.
class MatrixIndex {
 public:
  MatrixIndex() = default;
  explicit MatrixIndex(std::span<const planner::Plan> plans);

  // One visit for each expansion.
  const std::vector<const actions::Visit*>& visits() const { return visits_; }
  const std::vector<WrittenEntry<actions::Matrix::Exclude>>& excludes() const { return excludes_; }
  const std::vector<WrittenEntry<actions::Matrix::Include>>& includes() const { return includes_; }

 private:
  std::vector<const actions::Visit*> visits_;
  std::vector<WrittenEntry<actions::Matrix::Exclude>> excludes_;
  std::vector<WrittenEntry<actions::Matrix::Include>> includes_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_MATRIX_INDEX_H_
