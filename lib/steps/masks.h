#ifndef MUSTER_LIB_STEPS_MASKS_H_
#define MUSTER_LIB_STEPS_MASKS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/base/source.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"

namespace muster::steps {

// Unknowns that only a running job could settle. Their sources have ingredients, if only empty
// ones, and for a location the step of the job from which they come.

// A text.
expr::Value AtRunTime(std::string name, const Location& location);

// An object, such as `secrets`.
expr::Value ContextAtRunTime(std::string name, const Location& location = {});

// Those of all the value's sources. Nothing if it rests on no such unknown.
std::optional<expr::InputDigests> InputDigestsOf(const expr::Value& value);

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
