#ifndef MUSTER_LIB_STEPS_STOCK_ACTIONS_H_
#define MUSTER_LIB_STEPS_STOCK_ACTIONS_H_

#include <string>
#include <string_view>

#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// What is known of some common actions, beside their outputs. Each takes a step's `uses`.

bool IsCheckout(std::string_view uses);

// Whether the steps after it can be run without it: it is modelled, sets up a tool for which the
// machine's own stands in, or leaves nothing behind.
bool CanBeLeftOut(std::string_view uses);

// Why a step with another action ends a run: "uses x, which is not run".
std::string UsesAnAction(const workflow::Step& step);

// Whether it sets no variable of the workflow's own.
bool LeavesVariablesAlone(std::string_view uses);

// Whether actions/checkout takes the commit that the run is for, or its pull request's
// head. `inputs` are its `with`, evaluated.
bool ChecksOutThisChange(const expr::Object& inputs, const expr::Scope& scope);

// An input as text, or an empty string.
std::string InputText(const expr::Object& inputs, std::string_view name);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_STOCK_ACTIONS_H_
