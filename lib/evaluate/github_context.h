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

// The `github` context, less what differs from workflow to workflow.
expr::Value SharedGithubContext(const plan::Scenario& scenario, const Repository& repository);

// An object of the `github` context with no known members yet. Any other is an unknown that is
// named after `path`.
expr::Object OpenObject(std::string path);

// An object below `github.event`, of which these members are known.
expr::Value PayloadPart(std::string_view path, std::initializer_list<expr::Object::Member> members);

// What stands at a path below `github`, and the unknown text that is there.
expr::Source GithubSource(std::string_view path, std::string_view hint = kContextHint);
expr::Value UnknownText(std::string_view path, std::string_view hint = kContextHint);

// The same for the name of a branch or a tag.
expr::Value UnknownRefName(expr::Source source);

// `github.event.action`, where it is not known which of these it is. With none, it is any text.
expr::Value UnknownAction(std::span<const std::string> types);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_GITHUB_CONTEXT_H_
