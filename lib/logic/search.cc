#include "lib/logic/search.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "lib/logic/condition.h"
#include "lib/logic/variable.h"

namespace muster::logic {
namespace {

// The search takes exponential time at worst, so it gives the cautious answer after this long.
// A step is one part of a formula that is looked at.
constexpr int64_t kMostSteps = 20'000;
constexpr int kMostCompared = 32;

// A demand that a formula's node holds, or that it fails.
struct Goal {
  Goal(const Condition& of, bool as_it_is) : formula(&of), holds(of.positive() == as_it_is) {}

  const Condition* formula;
  bool holds;
};

// Assumes all that a goal demands, and then tries the alternatives of each disjunction in turn.
class Searcher {
 public:
  explicit Searcher(size_t largest_conjunction) : largest_conjunction_(largest_conjunction) {}

  // Returns true if the condition can hold, and also if the search gave up.
  bool Solve(const Condition& condition) { return Assume({condition, true}) && Branch(0); }

  bool gave_up() const { return steps_ > kMostSteps; }

  std::vector<Condition> Example() const {
    std::vector<Condition> atoms;
    for (const auto& [goal, answers] : trail_) {
      if (goal.formula->atom() != nullptr)
        atoms.push_back(goal.formula->positive() == goal.holds ? *goal.formula : !*goal.formula);
    }
    return atoms;
  }

 private:
  struct Answers {
    const Domain* domain = nullptr;
    absl::InlinedVector<Answer, 2> given;
    int narrowing = 0;
  };

  struct VariableHash {
    size_t operator()(const Variable* it) const { return it->hash; }
  };
  struct VariableEqual {
    bool operator()(const Variable* a, const Variable* b) const { return Comparer().Same(*a, *b); }
  };

  bool Assume(const Goal& goal) {
    if (++steps_ > kMostSteps) return true;
    const auto [assumed, is_new] = assumed_.try_emplace(goal.formula->node(), goal.holds);
    if (!is_new) return assumed->second == goal.holds || Blame(goal);
    trail_.emplace_back(goal, nullptr);
    if (const Atom* atom = goal.formula->atom())
      return atom->meaning ? Assume({*atom->meaning, goal.holds})
                           : AssumeAnswer(*atom, goal.holds) || Blame(goal);
    if (!goal.holds) {
      disjunctions_.push_back(goal.formula);
      return true;
    }
    return std::ranges::all_of(goal.formula->parts(), [&](const Condition& part) {
      if (!part.positive() || part.size() <= largest_conjunction_) return Assume({part, true});
      return assumed_.contains(part.node()) ? Assume({part, true}) : AssumeWhole({part, true});
    });
  }

  bool AssumeWhole(const Goal& goal) {
    assumed_.emplace(goal.formula->node(), goal.holds);
    trail_.emplace_back(goal, nullptr);
    return true;
  }

  bool Blame(const Goal& goal) {
    blamed_ |= goal.formula->variables();
    has_failed_ = true;
    return false;
  }

  bool AssumeAnswer(const Atom& atom, bool holds) {
    static const absl::NoDestructor<Domain> kAnything;
    const Domain& domain = atom.variable->domain;
    Answers& answers = variables_.try_emplace(atom.variable.get(), Answers{&domain}).first->second;
    // The two sides of a diff can declare one input differently.
    if (answers.domain != &domain && *answers.domain != domain) answers.domain = kAnything.get();
    answers.given.push_back({&atom.test, holds});
    answers.narrowing += atom.test.Narrows(holds);
    trail_.back().second = &answers;
    if (answers.given.size() == 1 || (answers.narrowing == 0 && answers.domain->values.empty()))
      return true;
    steps_ += std::ssize(answers.given) * answers.narrowing / 8;
    return CanAnswer(*answers.domain, answers.given);
  }

  void UndoTo(size_t trail_size, size_t disjunctions) {
    for (; trail_.size() > trail_size; trail_.pop_back()) {
      const auto& [goal, answers] = trail_.back();
      assumed_.erase(goal.formula->node());
      if (answers == nullptr) continue;
      answers->narrowing -= answers->given.back().test->Narrows(goal.holds);
      answers->given.pop_back();
    }
    disjunctions_.resize(disjunctions);
  }

  // Returns the truth that is already assumed for a part, if a quick look finds one.
  std::optional<bool> TruthOf(const Condition& part) const {
    if (const auto assumed = assumed_.find(part.node()); assumed != assumed_.end())
      return assumed->second == part.positive();
    const Atom* atom = part.atom();
    const auto answers = atom == nullptr ? variables_.end() : variables_.find(atom->variable.get());
    if (answers == variables_.end()) return std::nullopt;
    for (const Answer& answer : std::views::take(answers->second.given, kMostCompared)) {
      if (*answer.test == atom->test) return answer.holds == part.positive();
    }
    return std::nullopt;
  }

  // Returns one more than the alternatives that are left, or 0 if one already holds.
  size_t Choices(const Condition& disjunction) const {
    size_t choices = disjunction.parts().size() + 1;
    for (const Condition& part : std::views::take(disjunction.parts(), kMostCompared)) {
      const std::optional<bool> truth = TruthOf(part);
      if (truth == false) return 0;
      choices -= truth ? 1 : 0;
    }
    return choices;
  }

  // Most searches never fail. After a failure, the disjunction with the fewest choices goes first.
  size_t ChooseDisjunction(size_t first) {
    if (!has_failed_) return first;
    const std::span next =
        std::span(disjunctions_)
            .subspan(first, std::min<size_t>(kMostCompared, disjunctions_.size() - first));
    steps_ += std::ssize(next) / 4;
    return first +
           (std::ranges::min_element(next, {}, [&](const Condition* it) { return Choices(*it); }) -
            next.begin());
  }

  // The disjunctions before `first` are satisfied. A failure adds the variables that caused it to
  // `blamed_`.
  bool Branch(size_t first) {
    if (first == disjunctions_.size() || gave_up()) return true;
    const size_t chosen = ChooseDisjunction(first);
    std::swap(disjunctions_[first], disjunctions_[chosen]);
    const Condition& disjunction = *disjunctions_[first];
    const size_t count = disjunctions_.size();
    uint64_t blamed = 0;
    std::span<const Condition> parts = disjunction.parts();
    const auto taken = std::ranges::find_if(
        parts, [&](const Condition& it) { return has_failed_ && TruthOf(it) == false; });
    if (taken != parts.end()) parts = {taken, 1};
    for (const Condition& part : parts) {
      const size_t before = trail_.size();
      blamed_ = 0;
      if (Assume({part, false}) && Branch(first + 1)) return true;
      UndoTo(before, count);
      // If this alternative had no part in the failure, the others would fare no better.
      const bool is_blameless = (blamed_ & part.variables()) == 0;
      blamed = is_blameless ? blamed_ : blamed | blamed_;
      if (is_blameless) break;
    }
    blamed_ = blamed;
    std::swap(disjunctions_[first], disjunctions_[chosen]);
    return false;
  }

  size_t largest_conjunction_;
  absl::flat_hash_map<const void*, bool> assumed_;
  absl::node_hash_map<const Variable*, Answers, VariableHash, VariableEqual> variables_;
  std::vector<std::pair<Goal, Answers*>> trail_;
  std::vector<const Condition*> disjunctions_;
  uint64_t blamed_ = 0;
  bool has_failed_ = false;
  int64_t steps_ = 0;
};

}  // namespace

SearchResult Search(const Condition& condition, const SearchOptions& options) {
  if (condition.is_true()) return {.example = std::vector<Condition>()};
  Searcher searcher(options.largest_conjunction);
  if (condition.is_false() || !searcher.Solve(condition)) return {.impossible = true};
  if (searcher.gave_up()) return {};
  return {.example = options.wants_example ? searcher.Example() : std::vector<Condition>()};
}

}  // namespace muster::logic
