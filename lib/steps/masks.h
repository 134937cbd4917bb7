#ifndef MUSTER_LIB_STEPS_MASKS_H_
#define MUSTER_LIB_STEPS_MASKS_H_

#include <span>
#include <string_view>

#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::steps {

// A value that a step gives to `add-mask`, if `when` holds.
struct Mask {
  expr::Value value;
  expr::Condition when;
  Location step;
};

// Whether it is a secret, which the runner masks from the start.
bool IsSecret(const expr::Value& value);

// Whether the text of a script seems to mask a value.
bool MentionsMasking(std::string_view text);

// What later jobs get of a job's output: nothing if it holds a masked value.
expr::Value AsSent(const expr::Value& output, std::span<const Mask> masks);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_MASKS_H_
