#include "lib/checks/subject.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/catalog/facts.h"
#include "lib/filter/pattern.h"
#include "lib/filter/rules.h"
#include "lib/filter/selector.h"
#include "lib/required/merge_gate.h"

namespace muster::checks {

Subject SubjectOf(const filter::Rule& rule) {
  Subject subject = {{"rule", std::string(rule.noun())}};
  if (!rule.where.empty()) subject["where"] = Describe(rule.where);
  if (rule.kind == filter::Rule::Kind::kKeep) subject["keep"] = Describe(rule.subject);
  if (rule.kind == filter::Rule::Kind::kDrop) subject["drop"] = Describe(rule.subject);
  return subject;
}

Subject SubjectOf(const catalog::RequiredCheck& check, required::Gate gate) {
  return {{"name", check.name},
          {"gate", gate == required::Gate::kPullRequest ? "pull request" : "merge queue"}};
}

std::string Describe(const filter::Selector& selector) {
  const auto list = [](const filter::Patterns& patterns) {
    return JoinMapped(patterns, "|",
                      [](const filter::Pattern& it) { return (it.negated ? "!" : "") + it.glob; });
  };
  std::vector<std::string> parts = Mapped(selector.terms, [&](const auto& term) {
    return absl::StrCat(term.dimension, "=", list(term.patterns));
  });
  if (!selector.tags.empty()) parts.push_back("tag=" + list(selector.tags));
  for (const filter::Selector& exception : selector.exceptions)
    parts.push_back(absl::StrCat("except (", Describe(exception), ")"));
  return absl::StrJoin(parts, ", ");
}

}  // namespace muster::checks
