#include "lib/filter/rules.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>

#include "lib/base/containers.h"

namespace muster::filter {
namespace {

template <typename Item>
void SortDistinct(std::vector<Item>& items) {
  // A row's picks mostly come from one key, and so are in order already.
  if (std::ranges::adjacent_find(items, std::greater_equal()) == items.end()) return;
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

SelectorIndex::SelectorIndex() = default;

SelectorIndex::SelectorIndex(std::vector<Matcher> matchers, const KeyTable& table)
    : matchers_(std::move(matchers)) {
  // A key is a poor one to index by if many rows have it, or many selectors need it.
  absl::flat_hash_map<Key, double> crowding;
  for (const Matcher& matcher : matchers_) {
    for (const Keys& keys : matcher.needs()) {
      for (const Key key : keys) crowding[key] += table.ShareOf(key);
    }
  }
  const auto crowding_of = [&](const Keys& keys) {
    double sum = 0;
    for (const Key key : keys) sum += crowding[key];
    return sum;
  };
  for (int position = 0; position < std::ssize(matchers_); ++position) {
    const std::vector<Keys>& needs = matchers_[position].needs();
    if (needs.empty()) {
      unfiled_.push_back(position);
      continue;
    }
    const std::vector<double> costs = Mapped(needs, crowding_of);
    for (const Key key : needs[std::ranges::min_element(costs) - costs.begin()])
      filed_[key].push_back(position);
  }
}

bool SelectorIndex::empty() const { return matchers_.empty(); }

// A selector that is filed under several of the row's keys is visited for each.
template <typename Visit>
void SelectorIndex::ForEachPick(RowKeys& row, Visit visit) const {
  const auto try_each = [&](const std::vector<int>& positions) {
    row.AddSteps(positions.size());
    for (const int position : positions) {
      if (matchers_[position].Picks(row)) visit(position);
    }
  };
  try_each(unfiled_);
  row.ForEach([&](Key key) {
    if (const auto found = filed_.find(key); found != filed_.end()) try_each(found->second);
  });
}

void SelectorIndex::FindPicks(RowKeys& row, std::vector<int>& picks) const {
  picks.clear();
  ForEachPick(row, [&](int position) { picks.push_back(position); });
  SortDistinct(picks);
}

bool SelectorIndex::AnyPicks(RowKeys& row) const {
  bool found = false;
  ForEachPick(row, [&](int /*position*/) { found = true; });
  return found;
}

Matcher::Matcher(const Selector& first, const Selector& second, KeyTable& table) {
  std::vector<Matcher> exceptions;
  for (const Selector* selector : {&first, &second}) {
    for (const Selector::Term& term : selector->terms) AddTerm(term, table);
    AddTags(selector->tags, table);
    for (const Selector& written : selector->exceptions) {
      Matcher exception(written, table);
      // Most exceptions have a single condition, which can simply be forbidden.
      if (exception.needs_.size() == 1 && exception.forbidden_.empty() &&
          exception.exceptions_.empty()) {
        Append(forbidden_, exception.needs_.front());
      } else {
        exceptions.push_back(std::move(exception));
      }
    }
  }
  SortDistinct(forbidden_);
  exceptions_ = SelectorIndex(std::move(exceptions), table);
}

void Matcher::AddTerm(const Selector::Term& term, KeyTable& table) {
  Keys wanted;
  if (!HasPlainPattern(term.patterns)) table.AddForAny(term.dimension, wanted);
  for (const Pattern& pattern : term.patterns)
    table.AddForName(term.dimension, pattern, pattern.negated ? forbidden_ : wanted);
  Require(std::move(wanted));
}

void Matcher::AddTags(const Patterns& tags, KeyTable& table) {
  Keys wanted;
  for (const Pattern& pattern : tags)
    table.AddForTag(pattern, pattern.negated ? forbidden_ : wanted);
  if (HasPlainPattern(tags)) {
    Require(std::move(wanted));
  } else {
    RequireCarrierOf(tags, table);
  }
}

void Matcher::RequireDimensionsOf(const Selector& selector, KeyTable& table) {
  for (const Selector::Term& term : selector.terms) AddTerm({term.dimension}, table);
  RequireCarrierOf(selector.tags, table);
}

void Matcher::RequireCarrierOf(const Patterns& tags, KeyTable& table) {
  if (tags.empty()) return;
  Keys tagged;
  for (const Pattern& pattern : tags) table.AddForTag(pattern, tagged);
  Keys carriers;
  for (const Key key : tagged) table.AddForAny(table.DimensionOf(key), carriers);
  Require(std::move(carriers));
}

void Matcher::Require(Keys keys) {
  SortDistinct(keys);
  needs_.push_back(std::move(keys));
}

bool Matcher::Picks(RowKeys& row) const {
  for (const Keys& keys : needs_) {
    if (!row.HasAny(keys)) return false;
  }
  return !row.HasAny(forbidden_) && (exceptions_.empty() || !exceptions_.AnyPicks(row));
}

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
