#ifndef MUSTER_LIB_EXPR_CONDITION_H_
#define MUSTER_LIB_EXPR_CONDITION_H_

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/source.h"

namespace muster::expr {

// Something that Muster cannot know from the files, such as a step's output.
struct Source {
  std::string name;
  std::string hint;  // How the user can settle it.
  Location location;

  // Stands for the steps that compute it, so that an edit to them shows. Zero if there are none.
  size_t fingerprint = 0;
};

using Sources = std::vector<std::shared_ptr<const Source>>;

// Adds those whose names are new.
void MergeSources(Sources& sources, const Sources& more);

// True, false, or a formula over terms whose truth is unknown. Immutable and cheap to copy.
//
// Formulas are simplified as they are built, and compare equal whatever the order of their parts.
class Condition {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a known truth is a condition like any other.
  Condition(bool value = true) : value_(value) {}

  // Terms with the same text are the same term. `negation` is how its opposite reads.
  static Condition Term(std::string text, Sources sources, std::string negation = "");

  static Condition All(std::span<const Condition> parts) { return Join(/*all=*/true, parts); }
  static Condition Any(std::span<const Condition> parts) { return Join(/*all=*/false, parts); }

  friend Condition operator&(const Condition& a, const Condition& b) {
    if (a.known()) return a.value_ ? b : a;
    if (b.known()) return b.value_ ? a : b;
    return All(std::array{a, b});
  }
  friend Condition operator|(const Condition& a, const Condition& b) {
    if (a.known()) return a.value_ ? a : b;
    if (b.known()) return b.value_ ? b : a;
    return Any(std::array{a, b});
  }
  Condition operator!() const;
  bool operator==(const Condition& other) const { return Hash() == other.Hash(); }

  bool known() const { return node_ == nullptr; }
  bool is_true() const { return known() && value_; }
  bool is_false() const { return known() && !value_; }
  bool is_compound() const;

  // True or false if it comes out so for all values of its terms, and otherwise itself. Gives up
  // on formulas that would take long.
  Condition Settled() const;
  bool Implies(const Condition& other) const {
    return *this == other || (*this & !other).Settled().is_false();
  }

  std::string ToString() const;
  std::vector<std::string> Terms() const;
  Sources sources() const;

  // Stricter than ==: it also tells the order of the parts, and their sources.
  size_t Fingerprint() const;

 private:
  struct Node;

  explicit Condition(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  static Condition Join(bool all, std::span<const Condition> parts);
  static Condition Assemble(bool all, std::vector<Condition> parts);

  // This, once `fact` is known to be `value`.
  Condition Given(const Condition& fact, bool value) const;
  bool CanBe(bool value, int& budget) const;
  void CollectTerms(std::vector<Condition>& terms) const;
  void CollectSources(Sources& sources) const;

  size_t Hash() const;
  size_t OppositeHash() const;

  std::shared_ptr<const Node> node_;
  bool value_ = false;
};

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_CONDITION_H_
