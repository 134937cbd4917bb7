#ifndef MUSTER_LIB_EVALUATE_MEMO_H_
#define MUSTER_LIB_EVALUATE_MEMO_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/condition.h"

namespace muster::evaluate {

// Small numbers that stand for values, conditions and sequences of them.

// Two things get one number only if nothing at all tells them apart.
class Numbering {
 public:
  // Values that differ only in their origins have one hash, so each `group` is kept apart.
  int64_t Of(int group, const expr::Value& value);

  // Also replaces the condition by the first of its like, so that comparing what is built on it
  // need not look inside.
  int64_t Of(expr::Condition& condition);

  // For a sequence, and one more item.
  int64_t Pair(int64_t first, int64_t second) {
    return pairs_.try_emplace({first, second}, next_++).first->second;
  }

 private:
  struct Key {
    template <typename State>
    friend State AbslHashValue(State state, const Key& key) {
      return State::combine(std::move(state), key.group, key.hash);
    }
    bool operator==(const Key& other) const {
      return group == other.group && hash == other.hash && expr::Identical(value, other.value) &&
             logic::Comparer(/*details=*/true).Same(condition, other.condition);
    }

    int group = -1;
    size_t hash = 0;
    expr::Value value;
    expr::Condition condition;
  };

  int64_t next_ = 2;  // After false and true.
  absl::flat_hash_map<Key, int64_t> numbers_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, int64_t> pairs_;
};

inline int64_t Numbering::Of(int group, const expr::Value& value) {
  return numbers_.try_emplace({group, expr::HashOf(value), value}, next_++).first->second;
}

inline int64_t Numbering::Of(expr::Condition& condition) {
  if (condition.known()) return condition.is_true() ? 1 : 0;
  const auto& [key, number] =
      *numbers_.try_emplace({.hash = condition.hash(), .condition = condition}, next_++).first;
  condition = key.condition;
  return number;
}

// What evaluation has asked in any run of one workflow, by number.
class Questions {
 public:
  // Whether the scenario is open, and under which condition the job is reached.
  enum Fixed { kOpen, kReached, kFixedCount };

  enum class Source { kScenario, kInputs, kNeeds };

  // What is the value at a path, or does it equal a literal?
  struct Question {
    const expr::Node* path = nullptr;
    const expr::Value* literal = nullptr;
    int slot = 0;  // The same for all questions about one path.
    Source source = Source::kScenario;
  };

  // Nothing for a context that evaluation makes itself, such as `matrix`.
  std::optional<int> NumberOf(const expr::Node& path, const expr::Value* literal);

  const Question& operator[](int number) const { return all_[number]; }

  // For the answers.
  Numbering& numbering() { return numbering_; }

 private:
  std::optional<int> Intern(const expr::Node& path, const expr::Value* literal);

  std::vector<Question> all_{kFixedCount};
  absl::flat_hash_map<const expr::Node*, std::optional<int>> by_node_;
  absl::flat_hash_map<std::pair<int, std::string>, int> by_text_;
  absl::flat_hash_map<std::string, int> slots_;
  Numbering numbering_;
};

// Evaluation learns of its scenario only through this, which notes each question. A result then
// holds for every run that gives the same answers.
class ReadTracker {
 public:
  // Questions in the order that they were first asked, with the number of each answer.
  using Trace = std::vector<std::pair<int, int64_t>>;

  // With no `questions`, nothing is noted.
  ReadTracker(Questions* questions, Contexts contexts, bool open, expr::Condition starts);

  // The scope of the run's own jobs, and that of a called workflow's.
  expr::Scope NewScope();
  expr::Scope NewScope(const expr::Value& callee_inputs);

  // For what is evaluated anew in every run.
  const expr::Scope& unnoted() const { return unnoted_; }

  bool IsOpen();

  // Within a job's rows, conditions leave out that the job is reached. This puts it back.
  expr::Condition InFull(const expr::Condition& within);

  // Whether `within` holds whenever the run starts.
  bool IsCertain(const expr::Condition& within) { return starts_.Implies(InFull(within)); }

  const expr::Condition& starts() const { return starts_; }

  // The rows of one of the run's own jobs are evaluated between these.
  void EnterRows(const expr::Scope& scope, const expr::Condition& reached);
  void LeaveRows();

  // Asks, and notes the answer.
  void Ask(int question);

  // The answer alone.
  int64_t AnswerTo(int question);

  // Where questions are noted from now on: the rows' trace within rows, and else the job's.
  Trace& trace() { return traces_[rows_scope_ == nullptr ? 0 : 1]; }

 private:
  class Listener final : public expr::ReadListener {
   public:
    Listener(ReadTracker& tracker, bool in_call) : tracker_(tracker), in_call_(in_call) {}
    void Saw(const expr::Node& path, const expr::Value* literal) override;

   private:
    ReadTracker& tracker_;
    bool in_call_;
  };

  expr::Scope ScopeWith(const expr::Value& inputs, Listener* listener) const;
  bool FollowsFromJob(int question) const;

  Questions* questions_;
  Contexts contexts_;
  expr::Scope unnoted_;
  bool open_;
  expr::Condition starts_;
  expr::Condition reached_;
  const expr::Scope* rows_scope_ = nullptr;
  std::vector<std::optional<expr::Value>> values_;  // By slot.
  std::array<Trace, 2> traces_;
  Listener at_top_{*this, false};
  Listener in_call_{*this, true};
};

// Most jobs come out the same in many scenarios. This keeps each outcome under the answers that its
// evaluation got, so that a run which gives the same answers can take it over. One serves one
// workflow.
class Memo {
 public:
  struct Entry {
    Outcome outcome;
    int64_t result_number = 0;
  };

  Questions& questions() { return questions_; }
  Numbering& numbering() { return questions_.numbering(); }

  // `key` stands for all that the evaluation was given, as opposed to what it asked for. It leaves
  // the questions on the way in the inquiry's trace.
  const Entry* Find(int64_t key, ReadTracker& tracker);

  // With no key, it only keeps the outcome alive.
  const Entry& Keep(int job, std::optional<int64_t> key, const ReadTracker::Trace& trace,
                    Outcome outcome);

 private:
  // What an evaluation did next, after the answers so far.
  struct Next {
    int question = 0;
    const Entry* entry = nullptr;  // If it asked no more.
  };

  Questions questions_;
  absl::flat_hash_map<int64_t, Next> next_;
  std::deque<Entry> entries_;
};

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_MEMO_H_
