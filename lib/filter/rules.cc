#include "lib/filter/rules.h"

#include <cstddef>
#include <ranges>

#include "lib/base/containers.h"

namespace muster::filter {
namespace {

std::vector<const Rule*> RulesFor(const Space& space, std::span<const Rule> rules) {
  std::vector<const Rule*> applicable;
  for (const Rule& rule : rules) {
    if (rule.where.AppliesTo(space) && rule.subject.AppliesTo(space)) applicable.push_back(&rule);
  }
  return applicable;
}

std::vector<const Selector*> SelectorsOf(const std::vector<const Rule*>& rules) {
  std::vector<const Selector*> selectors(2 * rules.size());
  for (size_t i = 0; i < rules.size(); ++i) {
    selectors[i] = &rules[i]->where;
    selectors[rules.size() + i] = &rules[i]->subject;
  }
  return selectors;
}

}  // namespace

std::string_view Rule::noun() const {
  if (kind == Kind::kOverride) return "override";
  return kind == Kind::kExclude ? "exclude" : "filter";
}

const Rule* Decision::Winner(std::string_view setting) const {
  for (const Rule* rule : std::views::reverse(overrides)) {
    if (FindByName(rule->settings, setting) != nullptr) return rule;
  }
  return nullptr;
}

RuleSet::RuleSet(const Space& space, std::span<const Rule> rules)
    : rules_(RulesFor(space, rules)), index_(space, SelectorsOf(rules_)) {}

const Decision& RuleSet::Decide(Point point) {
  decision_.removed_by.clear();
  decision_.kept_by.clear();
  decision_.overrides.clear();
  index_.MoveTo(point);
  index_.ForEachPick(rules_.size(), [&](size_t position) {
    const Rule* rule = rules_[position];
    const size_t subject = rules_.size() + position;
    switch (rule->kind) {
      case Rule::Kind::kKeep:
        (index_.Picks(subject) ? decision_.kept_by : decision_.removed_by).push_back(rule);
        break;
      case Rule::Kind::kDrop:
        if (index_.Picks(subject)) decision_.removed_by.push_back(rule);
        break;
      case Rule::Kind::kExclude:
        decision_.removed_by.push_back(rule);
        break;
      case Rule::Kind::kOverride:
        decision_.overrides.push_back(rule);
        break;
    }
  });
  return decision_;
}

}  // namespace muster::filter
