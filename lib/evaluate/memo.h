// Reuses the evaluation of a job between scenarios that agree on everything that it reads.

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

// Gives numbers to values, conditions and sequences of them. Two get the same number only if they
// are identical in every detail.
class Numbering {
 public:
  // Values that differ only in their origins have one hash, so each `group` is kept apart.
  int64_t Of(int group, const expr::Value& value);

  // This also replaces the condition by the first identical one, so that formulas which are built
  // on it can be compared by pointer.
  int64_t Of(expr::Condition& condition);

  // Returns the number of the sequence `first` with the item `second` appended.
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

// Numbers the reads, or questions, that evaluation has made in any run of one workflow.
class Questions {
 public:
  // Two questions always exist: is the scenario open, and when is the job reached?
  enum Fixed { kOpen, kReached, kFixedCount };

  enum class Source { kScenario, kInputs, kNeeds };

  // A question asks for the value at a path, or whether that value equals a literal.
  struct Question {
    const expr::Node* path = nullptr;
    const expr::Value* literal = nullptr;
    int slot = 0;  // The same for all questions about one path.
    Source source = Source::kScenario;
  };

  // Returns nullopt for a context that evaluation makes itself, such as `matrix`.
  std::optional<int> NumberOf(const expr::Node& path, const expr::Value* literal);

  const Question& operator[](int number) const { return all_[number]; }

  // Returns the numbering of the answers.
  Numbering& numbering() { return numbering_; }

 private:
  std::optional<int> Intern(const expr::Node& path, const expr::Value* literal);

  std::vector<Question> all_{kFixedCount};
  absl::flat_hash_map<const expr::Node*, std::optional<int>> by_node_;
  absl::flat_hash_map<std::pair<int, std::string>, int> by_text_;
  absl::flat_hash_map<std::string, int> slots_;
  Numbering numbering_;
};

// Evaluation reads its scenario only through this class, which records each question. A result then
// holds for every run that gives the same answers.
class ReadTracker {
 public:
  // Questions in the order that they were first asked, with the number of each answer.
  using Trace = std::vector<std::pair<int, int64_t>>;

  // If `questions` is null, nothing is recorded.
  ReadTracker(Questions* questions, Contexts contexts, bool open, expr::Condition starts);

  // These return the scope of the run's own jobs, and that of a called workflow's jobs.
  expr::Scope NewScope();
  expr::Scope NewScope(const expr::Value& callee_inputs);

  // Returns a scope whose reads are not recorded, for what is evaluated again in every run.
  const expr::Scope& untracked() const { return untracked_; }

  bool IsOpen();

  // Within a job's rows, conditions leave out that the job is reached. This puts it back.
  expr::Condition InFull(const expr::Condition& within);

  // Returns whether `within` holds whenever the run starts.
  bool IsCertain(const expr::Condition& within) { return starts_.Implies(InFull(within)); }

  // The rows of one of the run's own jobs are evaluated between these.
  void EnterRows(const expr::Scope& scope, const expr::Condition& reached);
  void LeaveRows();

  // Records the question and its answer in the trace.
  void Ask(int question);

  // Returns the number of the answer without recording it.
  int64_t AnswerTo(int question);

  // Returns the current trace: that of the rows after EnterRows, and else that of the job.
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
  expr::Scope untracked_;
  bool open_;
  expr::Condition starts_;
  expr::Condition reached_;
  const expr::Scope* rows_scope_ = nullptr;
  std::vector<std::optional<expr::Value>> values_;  // By slot.
  std::array<Trace, 2> traces_;
  Listener at_top_{*this, false};
  Listener in_call_{*this, true};
};

// Most jobs come out the same in many scenarios. A memo stores each outcome under the answers that
// its evaluation got, so that a run with the same answers can reuse it. Each workflow has its own.
class Memo {
 public:
  struct Entry {
    Outcome outcome;
    int64_t result_number = 0;
  };

  Questions& questions() { return questions_; }
  Numbering& numbering() { return questions_.numbering(); }

  // Returns a reusable outcome, or null. `key` stands for all that the evaluation is given, as
  // opposed to what it asks for. The questions asked on the way are added to the tracker's trace.
  const Entry* Find(int64_t key, ReadTracker& tracker);

  // Stores an outcome. With no key, it is kept alive but never found.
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
