#include "lib/logic/condition.h"

#include <algorithm>
#include <array>
#include <atomic>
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

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/logic/search.h"
#include "lib/logic/variable.h"

namespace muster::logic {
namespace {

// A larger part is shared and not looked into, so that each job of a long chain costs the same.
constexpr size_t kMostSplicedParts = 12;
constexpr size_t kMostVisibleAtoms = 48;

constexpr size_t kSizeCap = 1'000'000;

size_t HashOf(const Test& test) {
  const size_t operand = test.kind == Test::Kind::kEqualsNumber
                             ? std::hash<double>()(test.number)
                             : std::hash<std::string>()(test.folded);
  return MixHashes(static_cast<size_t>(test.kind), operand);
}

}  // namespace

// The arrays are indexed by the truth that is asked of the node: 0 to fail, 1 to hold.
struct Condition::Node {
  std::vector<Condition> parts;  // An atom has none.
  size_t hash = 0;
  size_t size = 1;
  size_t bytes = 0;
  size_t visible_size = 1;  // An opaque part counts as one.

  // Each variable sets one bit. Parts can contradict each other only through a variable that one of
  // them narrows, so most formulas are known to be satisfiable with no search.
  uint64_t variables = 0;
  std::array<uint64_t, 2> narrowed = {};
  mutable std::array<std::atomic<bool>, 2> can_hold = {};
};

struct Condition::AtomNode : Node {
  Atom atom;
};

// The parts of a conjunction. Each can be assumed to hold while the others are simplified.
class Condition::Facts {
 public:
  // Returns nullopt unless the condition or its negation is among the facts.
  std::optional<bool> TruthOf(const Condition& condition) const {
    const auto is_it = [&](const Condition& it) {
      return it.node_ == condition.node_ ||
             (it.node_->hash == condition.node_->hash &&
              it.Signed(it.positive_ == condition.positive_) == condition);
    };
    if (all_.size() <= kMostScanned) {
      const auto found = std::ranges::find_if(all_, is_it);
      return found == all_.end() ? std::nullopt
                                 : std::optional(found->positive_ == condition.positive_);
    }
    const auto found = positions_.find(condition.node_->hash);
    if (found == positions_.end() || !is_it(all_[found->second])) return std::nullopt;
    return all_[found->second].positive_ == condition.positive_;
  }

  void Add(const Condition& condition) {
    all_.push_back(condition);
    for (; all_.size() > kMostScanned && indexed_ < all_.size(); ++indexed_)
      positions_.try_emplace(all_[indexed_].node_->hash, indexed_);
  }

  std::vector<Condition>& all() { return all_; }

 private:
  static constexpr size_t kMostScanned = 40;

  std::vector<Condition> all_;
  absl::flat_hash_map<size_t, size_t> positions_;
  size_t indexed_ = 0;
};

Condition Condition::Of(Atom atom) {
  if (atom.meaning && atom.meaning->known()) return *atom.meaning;
  const Variable& variable = *atom.variable;
  const auto node = std::make_shared<AtomNode>();
  node->hash = MixHashes(variable.hash, HashOf(atom.test));
  node->bytes = variable.size + atom.test.written.size();
  node->variables =
      atom.meaning ? atom.meaning->node_->variables : uint64_t{1} << variable.hash % 61;
  for (const bool holds : {false, true}) {
    if (atom.meaning) {
      const bool side = atom.meaning->positive_ == holds;
      node->narrowed[holds] = atom.meaning->node_->narrowed[side];
      node->can_hold[holds] = atom.meaning->node_->can_hold[side].load();
      continue;
    }
    const Answer answer{&atom.test, holds};
    if (!CanAnswer(variable.domain, {&answer, 1})) return !holds;
    node->narrowed[holds] =
        atom.test.Narrows(holds) || !variable.domain.values.empty() ? node->variables : 0;
    node->can_hold[holds] = true;
  }
  node->atom = std::move(atom);
  return {node, true};
}

const Atom* Condition::atom() const {
  return known() || !node_->parts.empty() ? nullptr : &static_cast<const AtomNode&>(*node_).atom;
}

std::span<const Condition> Condition::parts() const {
  return known() ? std::span<const Condition>() : node_->parts;
}

size_t Condition::hash() const {
  const size_t hash = known() ? 0 : node_->hash;
  return positive_ ? hash : ~hash;
}

uint64_t Condition::variables() const { return known() ? 0 : node_->variables; }

size_t Condition::bytes() const { return known() ? 0 : node_->bytes; }

size_t Condition::size() const { return known() ? 0 : node_->size; }

bool Condition::operator==(const Condition& other) const {
  return hash() == other.hash() && Comparer().Same(*this, other);
}

bool Condition::IsOpaque() const {
  return parts().empty() || node_->visible_size > kMostVisibleAtoms;
}

Condition Condition::Join(std::span<const Condition> parts, bool value) {
  if (parts.size() == 1) return parts.front().Signed(value);
  Facts facts;
  for (const Condition& given : parts) {
    const Condition part = given.Signed(value);
    if (part.is_false()) return false;
    if (part.is_true()) continue;
    const bool splices =
        part.positive_ && !part.parts().empty() && part.parts().size() <= kMostSplicedParts;
    const std::span pieces = splices ? part.parts() : std::span(&part, 1);
    const bool is_first = facts.all().empty();
    if (is_first) facts.all().reserve(pieces.size() + parts.size() - 1);
    for (const Condition& piece : pieces) {
      const std::optional<bool> truth = is_first ? std::nullopt : facts.TruthOf(piece);
      if (truth == false) return false;
      if (!truth) facts.Add(piece);
    }
  }
  return WithoutRedundancy(facts);
}

// Each part matters only while its siblings hold: a && (!a || b) is a && b.
Condition Condition::WithoutRedundancy(Facts& facts) {
  std::vector<Condition> simpler;
  for (size_t i = 0; i < facts.all().size(); ++i) {
    const Condition& part = facts.all()[i];
    if (part.IsOpaque()) continue;
    Condition reduced = part.WithPartsGiven(facts);
    if (reduced.node_ == part.node_) continue;
    if (simpler.empty()) simpler = facts.all();
    simpler[i] = std::move(reduced);
  }
  return simpler.empty() ? Assemble(std::move(facts.all())) : All(simpler);
}

Condition Condition::Assemble(std::vector<Condition> parts) {
  if (parts.size() <= 1) return parts.empty() ? true : parts.front();
  const auto node = std::make_shared<Node>();
  node->size = node->visible_size = 0;
  bool all_can_hold = true;
  bool any_can_fail = false;
  for (const Condition& part : parts) {
    const Node& inner = *part.node_;
    node->hash += MixHashes(part.hash(), 1);  // A sum is the same in any order.
    node->size = std::min(node->size + inner.size, kSizeCap);
    node->bytes = std::min(node->bytes + inner.bytes, kSizeCap);
    node->visible_size += part.IsOpaque() ? 1 : inner.visible_size;
    const uint64_t contested =
        (inner.narrowed[part.positive_] & node->variables) | (node->narrowed[1] & inner.variables);
    all_can_hold &= inner.can_hold[part.positive_] && contested == 0;
    any_can_fail |= inner.can_hold[!part.positive_];
    node->variables |= inner.variables;
    node->narrowed[1] |= inner.narrowed[part.positive_];
    node->narrowed[0] |= inner.narrowed[!part.positive_];
  }
  node->can_hold[0].store(any_can_fail, std::memory_order_relaxed);
  node->can_hold[1].store(all_can_hold, std::memory_order_relaxed);
  node->parts = std::move(parts);
  return {node, true};
}

Condition Condition::WithPartsGiven(const Facts& facts) const {
  std::vector<Condition> parts;
  for (size_t i = 0; i < node_->parts.size(); ++i) {
    const Condition& part = node_->parts[i];
    const std::optional<bool> truth = facts.TruthOf(part);
    if (!truth && part.IsOpaque()) continue;
    Condition reduced = truth ? *truth : part.WithPartsGiven(facts);
    if (reduced.node_ == part.node_) continue;
    if (parts.empty()) parts = node_->parts;
    parts[i] = std::move(reduced);
  }
  return parts.empty() ? *this : All(parts).Signed(positive_);
}

bool Condition::CanHold() const {
  if (known()) return positive_;
  std::atomic<bool>& can_hold = node_->can_hold[positive_];
  if (!can_hold && !Search(*this).impossible) can_hold = true;
  return can_hold;
}

Condition Condition::Decided() const {
  if (known()) return *this;
  for (const bool side : {true, false}) {
    std::atomic<bool>& can_hold = node_->can_hold[positive_ == side];
    if (can_hold) continue;
    if (Search(Signed(side), {.largest_conjunction = kMostVisibleAtoms}).impossible) return !side;
    can_hold = true;
  }
  return *this;
}

std::optional<std::vector<Condition>> Condition::Example() const {
  return Search(*this, {.wants_example = true}).example;
}

std::vector<Condition> Condition::Atoms() const {
  Facts holding;
  Facts failing;
  std::vector<Condition> atoms;
  absl::flat_hash_set<std::pair<const void*, bool>> seen;
  const auto collect = [&](const auto& self, const Condition& it) -> void {
    if (it.known() || !seen.emplace(it.node(), it.positive_).second) return;
    for (const Condition& part : it.parts()) self(self, part.Signed(it.positive_));
    Facts& facts = it.positive_ ? holding : failing;
    if (it.atom() != nullptr && !facts.TruthOf(it)) facts.Add(atoms.emplace_back(it));
  };
  collect(collect, *this);
  return atoms;
}

// Nested conjunctions that were not spliced read as one, with each part once.
void Condition::AppendTo(std::string& text) const {
  if (const Atom* own = atom()) {
    own->variable->Print(own->test, positive_, text);
    return;
  }
  std::string_view separator;
  Facts seen;
  const auto append = [&](const auto& self, const Node& node) -> void {
    for (const Condition& part : node.parts) {
      if (seen.TruthOf(part) == true) continue;
      seen.Add(part);
      const bool is_compound = part.atom() == nullptr;
      if (is_compound && part.positive_) {
        self(self, *part.node_);
        continue;
      }
      absl::StrAppend(&text, std::exchange(separator, positive_ ? " && " : " || "),
                      is_compound ? "(" : "");
      part.Signed(positive_).AppendTo(text);
      if (is_compound) text += ')';
    }
  };
  append(append, *node_);
}

std::string Condition::ToString() const {
  // Parts are shared, so the text of a condition can be exponentially longer than its nodes.
  constexpr size_t kMostAtoms = 1000;
  if (known()) return positive_ ? "true" : "false";
  if (size() > kMostAtoms) return absl::StrFormat("<over %d terms, digest %x>", kMostAtoms, hash());
  std::string text;
  AppendTo(text);
  return text;
}

bool Comparer::Remembered(const void* a, const void* b, bool is_large,
                          absl::FunctionRef<bool()> compare) {
  if (a == b || (is_large && same_.contains({a, b}))) return true;
  const bool same = compare();
  if (same && is_large) same_.emplace(a, b);
  return same;
}

bool Comparer::Same(const Variable& a, const Variable& b) {
  constexpr size_t kLarge = 200;
  return a.hash == b.hash && Remembered(&a, &b, a.size > kLarge, [&] {
           return (!details_ || a.domain == b.domain) && a.SameAs(b, *this);
         });
}

bool Comparer::Same(const Condition& a, const Condition& b) {
  constexpr size_t kLarge = 16;
  if (a.hash() != b.hash() || a.positive() != b.positive()) return false;
  return Remembered(a.node(), b.node(), a.size() > kLarge, [&] {
    const Atom* x = a.atom();
    const Atom* y = b.atom();
    if (x == nullptr || y == nullptr) return x == y && SameParts(a.parts(), b.parts());
    return x->test == y->test && (!details_ || x->test.written == y->test.written) &&
           Same(*x->variable, *y->variable);
  });
}

bool Comparer::SameParts(std::span<const Condition> a, std::span<const Condition> b) {
  const auto same = [&](const Condition& x, const Condition& y) { return Same(x, y); };
  if (details_ || std::ranges::equal(a, b, {}, &Condition::hash, &Condition::hash))
    return std::ranges::equal(a, b, same);
  std::vector<Condition> own(a.begin(), a.end());
  std::vector<Condition> others(b.begin(), b.end());
  std::ranges::sort(own, {}, &Condition::hash);
  std::ranges::sort(others, {}, &Condition::hash);
  return std::ranges::equal(own, others, same);
}

}  // namespace muster::logic
