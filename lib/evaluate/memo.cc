#include "lib/evaluate/memo.h"

#include <cstddef>
#include <optional>
#include <utility>

#include "absl/hash/hash.h"
#include "lib/evaluate/inquiry.h"
#include "lib/evaluate/outcome.h"

namespace muster::evaluate {

const Memo::Entry* Memo::Find(size_t key, Inquiry& inquiry) const {
  for (auto next = next_.find(key); next != next_.end(); next = next_.find(key)) {
    const auto& [question, entry] = next->second;
    if (entry != nullptr) return entry;
    key = absl::HashOf(key,
                       inquiry.trace().emplace_back(question, inquiry.AnswerTo(question)).second);
  }
  return nullptr;
}

const Memo::Entry& Memo::Keep(std::optional<size_t> key, const Inquiry::Trace& trace,
                              Outcome outcome) {
  const size_t fingerprint = outcome.ending.Fingerprint();
  const Entry& entry = entries_.emplace_back(std::move(outcome), fingerprint);
  if (!key) return entry;
  for (const auto& [question, answer] : trace) {
    next_.try_emplace(*key, Next{question});
    key = absl::HashOf(*key, answer);
  }
  next_.try_emplace(*key, Next{.entry = &entry});
  return entry;
}

}  // namespace muster::evaluate
