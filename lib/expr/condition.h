#ifndef MUSTER_LIB_EXPR_CONDITION_H_
#define MUSTER_LIB_EXPR_CONDITION_H_

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/expr/source.h"

namespace muster::expr {

// True, false, or a formula over terms whose truth is unknown. Immutable and cheap to copy.
//
// Formulas are simplified as they are built, and compare equal whatever the order of their parts.
// A large one is shared and not looked into, so that each job of a long chain costs the same.
class Condition {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a known truth is a condition like any other.
  Condition(bool value = true) : positive_(value) {}

  // Terms with the same text are the same term. `negation` is how its opposite reads.
  static Condition Term(std::string text, Sources sources, std::string negation = "");

  static Condition All(std::span<const Condition> parts) { return Join(parts, true); }
  static Condition Any(std::span<const Condition> parts) { return !Join(parts, false); }

  friend Condition operator&(const Condition& a, const Condition& b) {
    if (a.known()) return a.positive_ ? b : a;
    if (b.known()) return b.positive_ ? a : b;
    return All(std::array{a, b});
  }
  friend Condition operator|(const Condition& a, const Condition& b) { return !(!a & !b); }
  Condition operator!() const { return {node_, !positive_}; }
  bool operator==(const Condition& other) const { return Hash() == other.Hash(); }

  bool known() const { return node_ == nullptr; }
  bool is_true() const { return known() && positive_; }
  bool is_false() const { return known() && !positive_; }
  bool is_compound() const;

  // True or false if it comes out so for all values of its terms, and otherwise itself. Gives up
  // on formulas that would take long.
  Condition Settled() const;

  bool Implies(const Condition& other) const {
    return *this == other || (*this & !other).Settled().is_false();
  }

  // A formula of more than `most_terms` is given as a digest.
  std::string ToString(size_t most_terms = 1000) const;

  std::vector<std::string> Terms() const;

  Sources sources() const;

  // Appends the sources of the parts that are not in `seen` yet. Some may repeat.
  void CollectSources(Sources& sources, absl::flat_hash_set<const void*>& seen) const;

  // Stricter than ==: it also tells the order of the parts, and their sources.
  size_t Fingerprint() const;

 private:
  struct Node;
  using Facts = absl::flat_hash_set<size_t>;  // The hashes of conditions that hold.

  Condition(std::shared_ptr<const Node> node, bool positive)
      : node_(std::move(node)), positive_(positive) {}

  // That each part is `value`.
  static Condition Join(std::span<const Condition> parts, bool value);
  static Condition Assemble(std::vector<Condition> parts);

  Condition Signed(bool positive) const { return {node_, positive_ == positive}; }
  bool IsOpaque() const;
  Condition WithPartsGiven(const Facts& facts) const;
  bool CanHold(int& budget) const;
  std::optional<size_t> FindTwoWayTerm(Facts& seen) const;
  void CollectTerms(std::vector<std::string>& terms, Facts& seen) const;
  void AppendTo(std::string& text) const;
  size_t Hash() const;  // Its opposite has the complement.

  std::shared_ptr<const Node> node_;
  bool positive_ = true;
};

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_CONDITION_H_
