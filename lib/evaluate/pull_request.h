#ifndef MUSTER_LIB_EVALUATE_PULL_REQUEST_H_
#define MUSTER_LIB_EVALUATE_PULL_REQUEST_H_

#include <optional>
#include <string>

#include "lib/expr/value.h"
#include "lib/plan/scenario.h"

namespace muster::evaluate {

// What a scenario says of its pull request. An ordinary one comes from a person, on a branch of the
// repository itself, with a plain title and branch name. An open one leaves all that unknown.
struct PullRequest {
  expr::Value payload;  // `github.event.pull_request`
  expr::Value number;
  expr::Value head_ref;
  expr::Value merged;
  std::optional<expr::Value> author;  // With `login` and `type`.
};

PullRequest PullRequestOf(const plan::Scenario& scenario, const expr::Value& repository,
                          const expr::Value& base_ref);

// A label as a payload holds it.
expr::Value LabelNamed(const std::string& name);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_PULL_REQUEST_H_
