#ifndef MUSTER_LIB_STEPS_AT_RUN_TIME_H_
#define MUSTER_LIB_STEPS_AT_RUN_TIME_H_

#include <optional>
#include <string>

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
std::optional<expr::Ingredients> IngredientsOf(const expr::Value& value);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_AT_RUN_TIME_H_
