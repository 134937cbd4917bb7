// Goes through the cases of some unknown conditions, such as with and without a label.

#ifndef MUSTER_LIB_EXPR_CASES_H_
#define MUSTER_LIB_EXPR_CASES_H_

#include <utility>
#include <vector>

#include "lib/expr/value.h"

namespace muster::expr {

// Do the work in a loop that ends with Next(). Each condition that the work asks about, and that is
// still open, splits the current case in two.
class Cases {
 public:
  // Cases in which `given` is false are left out.
  explicit Cases(Condition given = true) : given_(std::move(given)) {}

  // Returns whether the condition holds in the current case.
  bool Holds(const Condition& condition);

  // Returns what a choice, a boolean, one of a list of options, or a text of those is in the
  // current case. Any other unknown stays.
  Value Settle(const Value& value);

  // Returns what tells the current case from the others.
  const Condition& current() const { return current_; }

  // Starts the next case. Returns false if there is none, or if there are too many.
  bool Next();

  static constexpr int kMost = 16;
  bool too_many() const { return count_ > kMost; }

 private:
  Condition given_;
  Condition current_;
  std::vector<Condition> pending_;
  int count_ = 1;
};

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_CASES_H_
