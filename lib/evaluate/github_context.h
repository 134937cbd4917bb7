#ifndef MUSTER_LIB_EVALUATE_GITHUB_CONTEXT_H_
#define MUSTER_LIB_EVALUATE_GITHUB_CONTEXT_H_

#include <initializer_list>
#include <string>
#include <string_view>

#include "lib/evaluate/contexts.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"

namespace muster::evaluate {

inline constexpr std::string_view kContextHint = "--context {}=VALUE";

// The `github` context, less what differs from workflow to workflow.
expr::Value SharedGithubContext(const plan::Scenario& scenario, const Repository& repository);

// An object with no known members yet. Any other is an unknown that is named after `path`.
expr::Object OpenObject(std::string path,
                        expr::Unknown::Type property_type = expr::Unknown::Type::kAny);

// An object below `github.event`, of which these members are known.
expr::Value PayloadPart(std::string_view path, std::initializer_list<expr::Object::Member> members);

// The unknown text at a path below `github`.
expr::Value Unsaid(std::string_view path, std::string_view hint = kContextHint,
                   std::string prefix = "");

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_GITHUB_CONTEXT_H_
