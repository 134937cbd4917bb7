#include "lib/evaluate/memo.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "lib/evaluate/inquiry.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/value.h"

namespace muster::evaluate {

const Memo::Entry* Memo::Find(int64_t key, Inquiry& inquiry) {
  for (auto next = next_.find(key); next != next_.end(); next = next_.find(key)) {
    const auto& [question, entry] = next->second;
    if (entry != nullptr) return entry;
    key = numbering().Pair(
        key, inquiry.trace().emplace_back(question, inquiry.AnswerTo(question)).second);
  }
  return nullptr;
}

const Memo::Entry& Memo::Keep(int job, std::optional<int64_t> key, const Inquiry::Trace& trace,
                              Outcome outcome) {
  Ending& ending = outcome.ending;
  int64_t number = 0;
  for (expr::Condition* part :
       {&ending.ran, &ending.failed, &ending.all_succeeded, &ending.any_failed})
    number = numbering().Pair(number, numbering().Of(*part));
  if (ending.assumed_result)
    number = numbering().Pair(number, numbering().Of(job, *ending.assumed_result));
  if (!ending.outputs.members.empty() || ending.outputs.rest)
    number = numbering().Pair(number, numbering().Of(job, expr::Value::Of(ending.outputs)));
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
