// Turns the answer of a search in an open plan into a scenario, and a scenario into a command.

#ifndef MUSTER_LIB_CHECKS_EXPECTATIONS_EXAMPLE_H_
#define MUSTER_LIB_CHECKS_EXPECTATIONS_EXAMPLE_H_

#include <span>
#include <string>
#include <vector>

#include "lib/expr/value.h"
#include "lib/plan/scenario.h"

namespace muster::checks {

struct Example {
  plan::Scenario scenario;
  std::vector<expr::Condition> rest;  // What must hold too, but has no flag.
};

// `atoms` make a job of the open scenario run.
Example ExampleOf(const plan::Scenario& open, std::span<const expr::Condition> atoms);

// Returns the `jobs` command that explains a job in this scenario.
std::string CommandFor(const plan::Scenario& scenario, const std::string& job);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_EXPECTATIONS_EXAMPLE_H_
