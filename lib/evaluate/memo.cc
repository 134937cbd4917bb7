#include "lib/evaluate/memo.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::evaluate {
namespace {

std::string KeyOfPath(const expr::Node& path) {
  if (path.operands.empty()) return path.name;
  const std::string& key = path.operands[1].literal.string();
  return absl::StrCat(KeyOfPath(path.operands[0]), ".", key.size(), ":", key);
}

}  // namespace

std::optional<int> Questions::NumberOf(const expr::Node& path, const expr::Value* literal) {
  const auto [entry, is_new] = by_node_.try_emplace(&path);
  if (is_new) entry->second = Intern(path, literal);
  const std::optional<int> number = entry->second;
  return number && (all_[*number].literal == nullptr) != (literal == nullptr)
             ? Intern(path, literal)
             : number;
}

std::optional<int> Questions::Intern(const expr::Node& path, const expr::Value* literal) {
  const std::string& context = path.PathRoot()->name;
  Question question{&path, literal};
  if (EqualsFolded(context, "inputs")) {
    question.source = Source::kInputs;
  } else if (EqualsFolded(context, "needs")) {
    question.source = Source::kNeeds;
  } else if (!EqualsFolded(context, "github") && !EqualsFolded(context, "vars")) {
    return std::nullopt;
  }
  question.slot = slots_.try_emplace(KeyOfPath(path), slots_.size()).first->second;
  const auto [entry, is_new] = by_text_.try_emplace(
      {question.slot, literal == nullptr ? "" : expr::Describe(*literal)}, all_.size());
  if (is_new) all_.push_back(question);
  return entry->second;
}

ReadTracker::ReadTracker(Questions* questions, Contexts contexts, bool open, expr::Condition starts)
    : questions_(questions),
      contexts_(std::move(contexts)),
      untracked_(ScopeWith(contexts_.inputs, nullptr)),
      open_(open),
      starts_(std::move(starts)) {}

expr::Scope ReadTracker::ScopeWith(const expr::Value& inputs, Listener* listener) const {
  expr::Scope scope{.listener = questions_ == nullptr ? nullptr : listener};
  std::vector<expr::Object::Member>& contexts = scope.contexts.members;
  contexts.reserve(3);
  contexts.emplace_back("github", contexts_.github);
  contexts.emplace_back("inputs", inputs);
  contexts.emplace_back("vars", contexts_.vars);
  if (!contexts_.results.is_null()) scope.contexts.Set(expr::kGivenResults, contexts_.results);
  return scope;
}

expr::Scope ReadTracker::NewScope() { return ScopeWith(contexts_.inputs, &at_top_); }

expr::Scope ReadTracker::NewScope(const expr::Value& callee_inputs) {
  return ScopeWith(callee_inputs, &in_call_);
}

bool ReadTracker::IsOpen() {
  Ask(Questions::kOpen);
  return open_;
}

expr::Condition ReadTracker::InFull(const expr::Condition& within) {
  if (rows_scope_ == nullptr) return within;
  Ask(Questions::kReached);
  return reached_ & within;
}

void ReadTracker::EnterRows(const expr::Scope& scope, const expr::Condition& reached) {
  rows_scope_ = &scope;
  reached_ = reached;
  trace().clear();
}

void ReadTracker::LeaveRows() {
  rows_scope_ = nullptr;
  for (const auto& asked : traces_[1]) {
    if (!FollowsFromJob(asked.first) && !Contains(trace(), asked)) trace().push_back(asked);
  }
}

// A whole job's key already covers the results of its needs and when its run starts.
bool ReadTracker::FollowsFromJob(int question) const {
  return question == Questions::kReached ||
         (*questions_)[question].source == Questions::Source::kNeeds;
}

void ReadTracker::Ask(int question) {
  if (questions_ == nullptr || (rows_scope_ == nullptr && FollowsFromJob(question))) return;
  if (!Contains(trace(), question, &Trace::value_type::first))
    trace().emplace_back(question, AnswerTo(question));
}

int64_t ReadTracker::AnswerTo(int question) {
  Numbering& numbering = questions_->numbering();
  if (question == Questions::kOpen) return open_ ? 1 : 0;
  if (question == Questions::kReached)
    return numbering.Pair(numbering.Of(starts_), numbering.Of(reached_));
  const auto& [path, literal, slot, source] = (*questions_)[question];
  if (slot >= std::ssize(values_)) values_.resize(slot + 1);
  std::optional<expr::Value>& value = values_[slot];
  if (source == Questions::Source::kNeeds) {
    value = expr::Evaluate(*path, {rows_scope_->contexts}).value();
  } else if (!value) {
    value = expr::Evaluate(*path, untracked_).value();
  }
  if (literal == nullptr) return numbering.Of(question, *value);
  expr::Condition equals = expr::Equals(*value, *literal);
  return numbering.Of(equals);
}

void ReadTracker::Listener::Saw(const expr::Node& path, const expr::Value* literal) {
  const std::optional<int> number = tracker_.questions_->NumberOf(path, literal);
  // A called workflow's inputs and needs are its own.
  if (number &&
      (!in_call_ || (*tracker_.questions_)[*number].source == Questions::Source::kScenario))
    tracker_.Ask(*number);
}

const Memo::Entry* Memo::Find(int64_t key, ReadTracker& tracker) {
  for (auto next = next_.find(key); next != next_.end(); next = next_.find(key)) {
    const auto& [question, entry] = next->second;
    if (entry != nullptr) return entry;
    key = numbering().Pair(
        key, tracker.trace().emplace_back(question, tracker.AnswerTo(question)).second);
  }
  return nullptr;
}

const Memo::Entry& Memo::Keep(int job, std::optional<int64_t> key, const ReadTracker::Trace& trace,
                              Outcome outcome) {
  JobResult& job_result = outcome.job_result;
  int64_t number = 0;
  for (expr::Condition* part :
       {&job_result.ran, &job_result.failed, &job_result.all_succeeded, &job_result.any_failed})
    number = numbering().Pair(number, numbering().Of(*part));
  if (job_result.assumed_result)
    number = numbering().Pair(number, numbering().Of(job, *job_result.assumed_result));
  if (!job_result.outputs.members.empty() || job_result.outputs.rest)
    number = numbering().Pair(number, numbering().Of(job, expr::Value::Of(job_result.outputs)));
  const Entry& entry = entries_.emplace_back(std::move(outcome), number);
  if (!key) return entry;
  for (const auto& [question, answer] : trace) {
    next_.try_emplace(*key, Next{question});
    key = numbering().Pair(*key, answer);
  }
  next_.try_emplace(*key, Next{.entry = &entry});
  return entry;
}

}  // namespace muster::evaluate
