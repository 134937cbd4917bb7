#ifndef MUSTER_LIB_EVALUATE_MEMO_H_
#define MUSTER_LIB_EVALUATE_MEMO_H_

#include <cstdint>
#include <deque>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "lib/evaluate/inquiry.h"
#include "lib/evaluate/numbering.h"
#include "lib/evaluate/outcome.h"

namespace muster::evaluate {

// Most jobs come out the same in many scenarios. This keeps each outcome under the answers that its
// evaluation got, so that a run which gives the same answers can take it over. One serves one
// workflow.
class Memo {
 public:
  struct Entry {
    Outcome outcome;
    int64_t ending_number = 0;
  };

  Questions& questions() { return questions_; }
  Numbering& numbering() { return questions_.numbering(); }

  // `key` stands for all that the evaluation was given, as opposed to what it asked for. It leaves
  // the questions on the way in the inquiry's trace.
  const Entry* Find(int64_t key, Inquiry& inquiry);

  // With no key, it only keeps the outcome alive.
  const Entry& Keep(int job, std::optional<int64_t> key, const Inquiry::Trace& trace,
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
