#include "lib/expr/condition.h"

#include <algorithm>
#include <cstdint>
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/expr/syntax.h"

namespace muster::expr {
namespace {

// A larger formula becomes one term, which keeps long chains of `needs` from growing without end.
constexpr size_t kMaxTerms = 1000;
constexpr int kSearchBudget = 200;

size_t Mix(size_t hash, size_t salt) {
  hash = (hash ^ (hash >> 31) ^ salt) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 29);
}

}  // namespace

// Only terms are negated, never formulas.
struct Condition::Node {
  enum class Kind { kTerm, kAll, kAny };

  Kind kind = Kind::kTerm;
  std::vector<Condition> parts;
  std::string text;
  std::string opposite_text;
  Sources sources;
  size_t hash = 0;
  size_t opposite_hash = 0;
  size_t terms = 1;

  // Each term sets one bit of either. If they have none in common, no term occurs both ways.
  uint64_t plain_terms = 0;
  uint64_t negated_terms = 0;
};

void MergeSources(Sources& sources, const Sources& more) {
  for (const auto& source : more) {
    const auto same = [&](const auto& other) {
      return other == source || other->name == source->name;
    };
    if (std::ranges::none_of(sources, same)) sources.push_back(source);
  }
}

Condition Condition::Term(std::string text, Sources sources, std::string negation) {
  const size_t hash = std::hash<std::string>()(text);
  if (negation.empty()) negation = "!" + text;
  return Condition(std::make_shared<Node>(Node{.text = std::move(text),
                                               .opposite_text = std::move(negation),
                                               .sources = std::move(sources),
                                               .hash = Mix(hash, 1),
                                               .opposite_hash = Mix(hash, 2),
                                               .plain_terms = uint64_t{1} << hash % 64}));
}

size_t Condition::Hash() const { return known() ? size_t{value_} : node_->hash; }
size_t Condition::OppositeHash() const { return known() ? size_t{!value_} : node_->opposite_hash; }
bool Condition::is_compound() const { return !known() && node_->kind != Node::Kind::kTerm; }

Condition Condition::operator!() const {
  if (known()) return !value_;
  if (is_compound()) {
    return Assemble(node_->kind != Node::Kind::kAll, Mapped(node_->parts, std::logical_not<>()));
  }
  auto opposite = std::make_shared<Node>(*node_);
  opposite->text.swap(opposite->opposite_text);
  std::swap(opposite->hash, opposite->opposite_hash);
  std::swap(opposite->plain_terms, opposite->negated_terms);
  return Condition(std::move(opposite));
}

Condition Condition::Join(bool all, std::span<const Condition> parts) {
  const Node::Kind kind = all ? Node::Kind::kAll : Node::Kind::kAny;
  if (parts.size() == 1) return parts.front();
  std::vector<Condition> flat;
  flat.reserve(parts.size());
  for (const Condition& part : parts) {
    if (part.known()) {
      if (part.value_ != all) return !all;
      continue;
    }
    for (const Condition& piece :
         part.node_->kind == kind ? std::span(part.node_->parts) : std::span(&part, 1)) {
      const auto is_opposite = [&](const Condition& it) {
        return it.Hash() == piece.OppositeHash();
      };
      if (std::ranges::any_of(flat, is_opposite)) return !all;
      AppendUnique(flat, piece);
    }
  }
  // Each part matters only while its siblings leave the answer open: a && (!a || b) is a && b.
  bool simplified = false;
  for (Condition& part : flat) {
    for (const Condition& sibling : flat) {
      if (&part == &sibling || !part.is_compound() || sibling.known()) continue;
      Condition reduced = part.Given(sibling, all);
      simplified |= reduced.node_ != part.node_;
      part = std::move(reduced);
    }
  }
  return simplified ? Join(all, flat) : Assemble(all, std::move(flat));
}

Condition Condition::Assemble(bool all, std::vector<Condition> parts) {
  if (parts.empty()) return all;
  if (parts.size() == 1) return parts.front();
  auto node =
      std::make_shared<Node>(Node{.kind = all ? Node::Kind::kAll : Node::Kind::kAny, .terms = 0});
  for (const Condition& part : parts) {
    node->hash += Mix(part.Hash(), all ? 3 : 4);
    node->opposite_hash += Mix(part.OppositeHash(), all ? 4 : 3);
    node->terms += part.node_->terms;
    node->plain_terms |= part.node_->plain_terms;
    node->negated_terms |= part.node_->negated_terms;
  }
  node->parts = std::move(parts);
  Condition whole(node);
  if (node->terms <= kMaxTerms) return whole;
  return Term(absl::StrFormat("<%d terms, digest %x>", node->terms, node->hash), whole.sources());
}

Condition Condition::Given(const Condition& fact, bool value) const {
  if (Hash() == fact.Hash()) return value;
  if (Hash() == fact.OppositeHash()) return !value;
  if (!is_compound()) return *this;
  std::vector<Condition> parts;
  for (size_t i = 0; i < node_->parts.size(); ++i) {
    Condition reduced = node_->parts[i].Given(fact, value);
    if (reduced.node_ == node_->parts[i].node_) continue;
    if (parts.empty()) parts = node_->parts;
    parts[i] = std::move(reduced);
  }
  return parts.empty() ? *this : Join(node_->kind == Node::Kind::kAll, parts);
}

bool Condition::CanBe(bool value, int& budget) const {
  if (known()) return value_ == value;
  if (--budget < 0) return true;
  // Only a term that occurs both ways can stand in the way.
  if ((node_->plain_terms & node_->negated_terms) == 0) return true;
  std::vector<Condition> terms;
  CollectTerms(terms);
  for (const Condition& term : terms) {
    const auto is_opposite = [&](const Condition& it) { return it.Hash() == term.OppositeHash(); };
    if (std::ranges::none_of(terms, is_opposite)) continue;
    return Given(term, true).CanBe(value, budget) || Given(term, false).CanBe(value, budget);
  }
  return true;
}

Condition Condition::Settled() const {
  if (!is_compound()) return *this;
  int budget = kSearchBudget;
  if (!CanBe(true, budget)) return false;
  budget = kSearchBudget;
  return CanBe(false, budget) ? *this : Condition(true);
}

void Condition::CollectTerms(std::vector<Condition>& terms) const {
  if (known()) return;
  if (!is_compound()) AppendUnique(terms, *this);
  for (const Condition& part : node_->parts) part.CollectTerms(terms);
}

std::string Condition::ToString() const {
  if (known()) return value_ ? "true" : "false";
  if (!is_compound()) return node_->text;
  return JoinMapped(
      node_->parts, node_->kind == Node::Kind::kAll ? " && " : " || ", [](const Condition& part) {
        return part.is_compound() ? absl::StrCat("(", part.ToString(), ")") : part.ToString();
      });
}

std::vector<std::string> Condition::Terms() const {
  std::vector<Condition> terms;
  CollectTerms(terms);
  return Mapped(terms, &Condition::ToString);
}

void Condition::CollectSources(Sources& sources) const {
  if (known()) return;
  MergeSources(sources, node_->sources);
  for (const Condition& part : node_->parts) part.CollectSources(sources);
}

Sources Condition::sources() const {
  Sources all;
  CollectSources(all);
  return all;
}

size_t Condition::Fingerprint() const {
  size_t fingerprint = Hash();
  if (known()) return fingerprint;
  for (const Condition& part : node_->parts) fingerprint = Mix(fingerprint, part.Fingerprint());
  for (const auto& source : node_->sources)
    fingerprint = Mix(Mix(fingerprint, source->fingerprint), source->location.line);
  return fingerprint;
}

}  // namespace muster::expr
