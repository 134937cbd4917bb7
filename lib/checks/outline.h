#ifndef MUSTER_LIB_CHECKS_OUTLINE_H_
#define MUSTER_LIB_CHECKS_OUTLINE_H_

#include <vector>

#include "lib/base/source.h"
#include "lib/checks/subject.h"

namespace muster::checks {

// How a file's lines nest. It goes by indentation, since the file may well not parse.
class Outline {
 public:
  explicit Outline(const SourceFile& file);

  // The line without its comment, and the keys that it stands under:
  // {"text": "if: matrix.os", "under": "jobs.test"}.
  Subject SubjectAt(int line) const;

 private:
  const SourceFile& file_;
  std::vector<int> parents_;  // By line number; 0 for none.
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_OUTLINE_H_
