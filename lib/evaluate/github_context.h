// Builds the `github` context of a scenario, with unknowns for what the scenario does not say.

#ifndef MUSTER_LIB_EVALUATE_GITHUB_CONTEXT_H_
#define MUSTER_LIB_EVALUATE_GITHUB_CONTEXT_H_

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "lib/evaluate/contexts.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"

namespace muster::evaluate {

inline constexpr std::string_view kContextHint = "--context {}=VALUE";

// Returns the `github` context without the members that differ between workflows.
expr::Value SharedGithubContext(const plan::Scenario& scenario, const Repository& repository);

// Returns an object of the `github` context with no known members yet. Reading any other member
// gives an unknown that is named after `path`.
expr::Object OpenObject(std::string path);

// Returns an object below `github.event`, of which only these members are known.
expr::Value PayloadPart(std::string_view path, std::initializer_list<expr::Object::Member> members);

// These return the source for a path below `github`, and an unknown string with that source.
expr::Source GithubSource(std::string_view path, std::string_view hint = kContextHint);
expr::Value UnknownText(std::string_view path, std::string_view hint = kContextHint);

// Returns an unknown name of a branch or a tag.
expr::Value UnknownRefName(expr::Source source);

// Returns an unknown `github.event.action` that is one of `types`, or any text if there are none.
expr::Value UnknownAction(std::span<const std::string> types);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_GITHUB_CONTEXT_H_
