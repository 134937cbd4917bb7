#include "lib/expr/condition.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"

namespace muster::expr {
namespace {

constexpr size_t kMostSplicedParts = 32;
constexpr size_t kMostVisibleTerms = 128;
constexpr size_t kCountlessTerms = 1'000'000;
constexpr int kSearchBudget = 5000;  // In terms.

size_t Mix(size_t hash) {
  hash = (hash ^ (hash >> 31)) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 29);
}

}  // namespace

// A term, or else the conjunction of its parts. An alternative is a conjunction, negated.
struct Condition::Node {
  std::vector<Condition> parts;
  std::string text;
  std::string opposite_text;  // Empty if it is just "!" before the text.
  Sources sources;
  size_t hash = 0;
  size_t fingerprint = 0;
  size_t terms = 1;
  size_t visible_terms = 1;  // An opaque part counts as one.
  // Each visible term sets one bit of either. If they have none in common, no term occurs both
  // ways.
  uint64_t plain_terms = 0;
  uint64_t negated_terms = 0;
};

Condition Condition::Term(std::string text, Sources sources, std::string negation) {
  const size_t hash = std::hash<std::string>()(text);
  const size_t fingerprint = hash + expr::Fingerprint(sources);
  return {std::make_shared<Node>(Node{.text = std::move(text),
                                      .opposite_text = std::move(negation),
                                      .sources = std::move(sources),
                                      .hash = hash,
                                      .fingerprint = fingerprint}),
          true};
}

size_t Condition::Hash() const {
  const size_t hash = known() ? 0 : node_->hash;
  return positive_ ? hash : ~hash;
}

size_t Condition::Fingerprint() const {
  return Mix((known() ? 0 : node_->fingerprint) ^ Hash() * 3);
}

bool Condition::is_compound() const { return !known() && !node_->parts.empty(); }

bool Condition::IsOpaque() const {
  return !is_compound() || node_->visible_terms > kMostVisibleTerms;
}

Condition Condition::Join(std::span<const Condition> parts, bool value) {
  if (parts.size() == 1) return parts.front().Signed(value);
  std::vector<Condition> flat;
  Facts facts;
  for (const Condition& given : parts) {
    const Condition part = given.Signed(value);
    if (part.is_false()) return false;
    if (part.is_true()) continue;
    const bool splices =
        part.positive_ && part.is_compound() && part.node_->parts.size() <= kMostSplicedParts;
    const std::span pieces = splices ? std::span(part.node_->parts) : std::span(&part, 1);
    if (flat.empty()) {
      flat.reserve(pieces.size() + parts.size());
      facts.reserve(pieces.size() + parts.size());
    }
    for (const Condition& piece : pieces) {
      if (facts.contains(~piece.Hash())) return false;
      if (facts.insert(piece.Hash()).second) flat.push_back(piece);
    }
  }
  // Each part matters only while its siblings hold: a && (!a || b) is a && b.
  bool simplified = false;
  for (Condition& part : flat) {
    if (part.IsOpaque()) continue;
    Condition reduced = part.WithPartsGiven(facts);
    simplified |= reduced.node_ != part.node_;
    part = std::move(reduced);
  }
  return simplified ? All(flat) : Assemble(std::move(flat));
}

Condition Condition::Assemble(std::vector<Condition> parts) {
  if (parts.size() <= 1) return parts.empty() ? true : parts.front();
  auto node = std::make_shared<Node>(Node{.terms = 0, .visible_terms = 0});
  for (const Condition& part : parts) {
    const Node& inner = *part.node_;
    // A sum is the same in any order, and whether or not a conjunction was spliced.
    node->hash += part.positive_ && part.is_compound() ? inner.hash : Mix(part.Hash());
    node->fingerprint = Mix(node->fingerprint) + part.Fingerprint();
    node->terms = std::min(node->terms + inner.terms, kCountlessTerms);
    const bool opaque = part.IsOpaque();
    node->visible_terms += opaque ? 1 : inner.visible_terms;
    (part.positive_ ? node->plain_terms : node->negated_terms) |=
        opaque ? uint64_t{1} << inner.hash % 64 : inner.plain_terms;
    (part.positive_ ? node->negated_terms : node->plain_terms) |= opaque ? 0 : inner.negated_terms;
  }
  node->parts = std::move(parts);
  return {std::move(node), true};
}

Condition Condition::WithPartsGiven(const Facts& facts) const {
  std::vector<Condition> parts;
  for (size_t i = 0; i < node_->parts.size(); ++i) {
    const Condition& part = node_->parts[i];
    const bool holds = facts.contains(part.Hash());
    const bool decided = holds || facts.contains(~part.Hash());
    if (!decided && part.IsOpaque()) continue;
    Condition reduced = decided ? holds : part.WithPartsGiven(facts);
    if (reduced.node_ == part.node_) continue;
    if (parts.empty()) parts = node_->parts;
    parts[i] = std::move(reduced);
  }
  return parts.empty() ? *this : All(parts).Signed(positive_);
}

std::optional<size_t> Condition::FindTwoWayTerm(Facts& seen) const {
  for (const Condition& inner : node_->parts) {
    const Condition part = inner.Signed(positive_);
    if (!part.IsOpaque()) {
      if (const std::optional<size_t> term = part.FindTwoWayTerm(seen)) return term;
    } else if (seen.insert(part.Hash()).second && seen.contains(~part.Hash())) {
      return part.Hash();
    }
  }
  return std::nullopt;
}

bool Condition::CanHold(int& budget) const {
  if (known()) return positive_;
  // Only a term that occurs both ways can stand in the way.
  if ((node_->plain_terms & node_->negated_terms) == 0) return true;
  budget -= static_cast<int>(node_->visible_terms);
  Facts seen;
  const std::optional<size_t> term = budget < 0 ? std::nullopt : FindTwoWayTerm(seen);
  return !term || WithPartsGiven({*term}).CanHold(budget) ||
         WithPartsGiven({~*term}).CanHold(budget);
}

Condition Condition::Settled() const {
  for (const bool value : {true, false}) {
    if (int budget = kSearchBudget; !Signed(value).CanHold(budget)) return !value;
  }
  return *this;
}

// Nested conjunctions that were not spliced read as one, with each part once.
void Condition::AppendTo(std::string& text) const {
  if (!is_compound()) {
    if (!positive_ && node_->opposite_text.empty()) text += '!';
    text += positive_ || node_->opposite_text.empty() ? node_->text : node_->opposite_text;
    return;
  }
  std::string_view separator;
  Facts seen;
  const auto append = [&](const auto& self, const Node& node) -> void {
    for (const Condition& part : node.parts) {
      if (!seen.insert(part.Hash()).second) continue;
      if (part.is_compound() && part.positive_) {
        self(self, *part.node_);
        continue;
      }
      absl::StrAppend(&text, std::exchange(separator, positive_ ? " && " : " || "),
                      part.is_compound() ? "(" : "");
      part.Signed(positive_).AppendTo(text);
      if (part.is_compound()) text += ')';
    }
  };
  append(append, *node_);
}

std::string Condition::ToString(size_t most_terms) const {
  if (known()) return positive_ ? "true" : "false";
  if (node_->terms > most_terms)
    return absl::StrFormat("<over %d terms, digest %x>", most_terms, Hash());
  std::string text;
  AppendTo(text);
  return text;
}

void Condition::CollectTerms(std::vector<std::string>& terms, Facts& seen) const {
  if (known() || !seen.insert(Hash()).second) return;
  if (!is_compound()) terms.push_back(ToString());
  for (const Condition& part : node_->parts) part.Signed(positive_).CollectTerms(terms, seen);
}

std::vector<std::string> Condition::Terms() const {
  std::vector<std::string> terms;
  Facts seen;
  CollectTerms(terms, seen);
  return terms;
}

void Condition::CollectSources(Sources& sources, absl::flat_hash_set<const void*>& seen) const {
  if (known() || !seen.insert(node_.get()).second) return;
  Append(sources, node_->sources);
  for (const Condition& part : node_->parts) part.CollectSources(sources, seen);
}

Sources Condition::sources() const {
  Sources all;
  absl::flat_hash_set<const void*> seen;
  CollectSources(all, seen);
  Sources distinct;
  MergeSources(distinct, all);
  return distinct;
}

}  // namespace muster::expr
