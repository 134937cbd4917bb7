// Boolean formulas over tests of variables, and questions such as whether one can hold.

#ifndef MUSTER_LIB_LOGIC_CONDITION_H_
#define MUSTER_LIB_LOGIC_CONDITION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "lib/logic/variable.h"

namespace muster::logic {

struct Atom;

// True, false, or a formula. Immutable and cheap to copy.
class Condition {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a known truth is a condition like any other.
  Condition(bool value = true) : positive_(value) {}

  // Returns the atom as a formula, or true or false if its domain or its meaning decides it.
  static Condition Of(Atom atom);

  // These simplify by the form of their parts alone.
  static Condition All(std::span<const Condition> parts) { return Join(parts, true); }
  static Condition Any(std::span<const Condition> parts) { return !Join(parts, false); }

  friend Condition operator&(const Condition& a, const Condition& b) {
    if (a.known()) return a.positive_ ? b : a;
    if (b.known()) return b.positive_ ? a : b;
    return All(std::array{a, b});
  }
  friend Condition operator|(const Condition& a, const Condition& b) { return !(!a & !b); }
  Condition operator!() const { return {node_, !positive_}; }

  // Compares the form of two formulas, ignoring the order of parts and letter case.
  bool operator==(const Condition& other) const;

  bool known() const { return node_ == nullptr; }
  bool is_true() const { return known() && positive_; }
  bool is_false() const { return known() && !positive_; }

  // A formula is an atom or the conjunction of its parts, and is negated unless it is positive.
  bool positive() const { return positive_; }
  const Atom* atom() const;
  std::span<const Condition> parts() const;
  const void* node() const { return node_.get(); }
  size_t hash() const;         // The negation's hash is the bitwise complement.
  uint64_t variables() const;  // Each of its variables sets one bit.
  size_t size() const;         // The number of atoms that printing it takes.
  size_t bytes() const;        // Roughly the bytes that printing it takes.

  // These use a bounded search. If it gives up, CanHold is true and the others are false.
  bool CanHold() const;
  bool Implies(const Condition& other) const {
    return *this == other || !(*this & !other).CanHold();
  }
  bool IsEquivalentTo(const Condition& other) const {
    return Implies(other) && other.Implies(*this);
  }

  // Returns true or false if the formula is so for all values, and otherwise the formula.
  Condition Decided() const;

  // Returns atoms or negated atoms that together make it hold, or nullopt if none were found.
  std::optional<std::vector<Condition>> Example() const;

  // Returns its atoms in order, each with the sign that it has in the whole.
  std::vector<Condition> Atoms() const;

  // A formula of over a thousand atoms is given as a digest.
  std::string ToString() const;

 private:
  struct Node;
  struct AtomNode;
  class Facts;

  Condition(std::shared_ptr<const Node> node, bool positive)
      : node_(std::move(node)), positive_(positive) {}

  // Returns the condition that every part equals `value`.
  static Condition Join(std::span<const Condition> parts, bool value);
  static Condition WithoutRedundancy(Facts& facts);
  static Condition Assemble(std::vector<Condition> parts);

  Condition Signed(bool positive) const { return {node_, positive_ == positive}; }
  bool IsOpaque() const;
  Condition WithPartsGiven(const Facts& facts) const;
  void AppendTo(std::string& text) const;

  std::shared_ptr<const Node> node_;
  bool positive_ = true;
};

struct Atom {
  std::shared_ptr<const Variable> variable;
  Test test;
  // This is the test in terms of other variables, if `variable` is made of them. The search uses
  // the meaning, while the atom is still printed as it was written.
  std::optional<Condition> meaning;
};

// Compares formulas and variables exactly. They share their parts, so it remembers large pairs.
class Comparer {
 public:
  // With `details`, whatever a report could show counts too: order, spelling and places.
  explicit Comparer(bool details = false) : details_(details) {}

  bool details() const { return details_; }
  bool Same(const Condition& a, const Condition& b);
  bool Same(const Variable& a, const Variable& b);

 private:
  bool SameParts(std::span<const Condition> a, std::span<const Condition> b);
  bool Remembered(const void* a, const void* b, bool is_large, absl::FunctionRef<bool()> compare);

  bool details_;
  absl::flat_hash_set<std::pair<const void*, const void*>> same_;
};

// Unlike Abseil's, this is the same in every process, so that digests can be printed.
inline size_t MixHashes(size_t a, size_t b) {
  const size_t hash = (a ^ (a >> 31)) * 0x9E3779B97F4A7C15 + b;
  return (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9;
}

}  // namespace muster::logic

#endif  // MUSTER_LIB_LOGIC_CONDITION_H_
