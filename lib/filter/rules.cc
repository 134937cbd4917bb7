#include "lib/filter/rules.h"

#include <ranges>
#include <span>
#include <string_view>

#include "lib/base/containers.h"

namespace muster::filter {
namespace {

Matcher ReachOf(const Rule& rule, KeyTable& table) {
  if (rule.kind == Rule::Kind::kDrop) return {rule.where, rule.subject, table};
  Matcher matcher(rule.where, table);
  matcher.RequireDimensionsOf(rule.subject, table);
  return matcher;
}

}  // namespace

std::string_view Rule::noun() const {
  if (kind == Kind::kOverride) return "override";
  if (kind == Kind::kSample) return "sample";
  return kind == Kind::kExclude ? "exclude" : "filter";
}

const Rule* Decision::Winner(std::string_view setting) const {
  for (const Rule* rule : std::views::reverse(overrides)) {
    if (FindByName(rule->settings, setting) != nullptr) return rule;
  }
  return nullptr;
}

RuleSet::RuleSet(std::span<const Rule> rules, KeyTable& table)
    : rules_(rules),
      index_(Mapped(rules, [&](const Rule& rule) { return ReachOf(rule, table); }), table) {
  for (int position = 0; position < std::ssize(rules); ++position) {
    if (rules[position].kind == Rule::Kind::kKeep || rules[position].keeps)
      kept_.try_emplace(position, rules[position].subject, table);
  }
}

void RuleSet::Decide(RowKeys& row, Decision& decision) const {
  decision.removed_by.clear();
  decision.kept_by.clear();
  decision.overrides.clear();
  decision.sample = nullptr;
  index_.FindPicks(row, decision.picks);
  for (const int position : decision.picks) {
    const Rule* rule = &rules_[position];
    if (rule->kind == Rule::Kind::kOverride) {
      decision.overrides.push_back(rule);
    } else if (rule->kind == Rule::Kind::kSample) {
      decision.sample = rule;
      decision.is_pinned = rule->keeps && kept_.at(position).Picks(row);
    } else if (rule->kind == Rule::Kind::kKeep && kept_.at(position).Picks(row)) {
      decision.kept_by.push_back(rule);
    } else {
      decision.removed_by.push_back(rule);
    }
  }
}

}  // namespace muster::filter
