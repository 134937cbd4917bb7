// Unknowns that only a running job can resolve, and the effect of `add-mask` on a job's outputs.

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

// The sources of these unknowns have `input_digests`, perhaps empty, and the location of the job's
// step that they come from.

// Returns an unknown string.
expr::Value AtRunTime(std::string name, const Location& location);

// Returns an unknown object, such as `secrets`.
expr::Value ContextAtRunTime(std::string name, const Location& location = {});

// Merges the digests of the value's sources. Returns nullopt if it depends on no such unknown.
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

// Returns a job's output as later jobs get it: empty if it contains a masked value.
expr::Value AsSent(const expr::Value& output, std::span<const Mask> masks);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_MASKS_H_
