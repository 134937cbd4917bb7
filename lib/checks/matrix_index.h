#ifndef MUSTER_LIB_CHECKS_MATRIX_INDEX_H_
#define MUSTER_LIB_CHECKS_MATRIX_INDEX_H_

#include <span>
#include <vector>

#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"
#include "lib/plan/plan.h"

namespace muster::checks {

// An include or an exclude as the user wrote it, with all that became of it.
template <typename Entry>
struct WrittenEntry {
  struct Use {
    const plan::Matrix* matrix;
    const Entry* entry;
  };

  std::vector<Use> uses;
  bool in_doubt = false;  // It may also reach a matrix that is not known.
};

// The expanded matrices of some plans, into which it points.
class MatrixIndex {
 public:
  MatrixIndex() = default;
  explicit MatrixIndex(std::span<const plan::Plan> plans);

  // One visit for each expansion.
  const std::vector<const plan::Visit*>& visits() const { return visits_; }
  const std::vector<WrittenEntry<plan::Matrix::Exclude>>& excludes() const { return excludes_; }
  const std::vector<WrittenEntry<plan::Matrix::Include>>& includes() const { return includes_; }

 private:
  std::vector<const plan::Visit*> visits_;
  std::vector<WrittenEntry<plan::Matrix::Exclude>> excludes_;
  std::vector<WrittenEntry<plan::Matrix::Include>> includes_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_MATRIX_INDEX_H_
