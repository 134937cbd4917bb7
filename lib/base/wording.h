// Helpers for writing messages, and for printing users' text safely.

#ifndef MUSTER_LIB_BASE_WORDING_H_
#define MUSTER_LIB_BASE_WORDING_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace muster {

// Returns "1 job" or "2 jobs". The plural is the singular with an s unless it is given.
std::string Count(int64_t count, std::string_view singular, std::string_view plural = "");

// Returns "a", "a and b" or "a, b and c", and beyond `most` items "a, b and 7 more".
std::string Enumerate(std::span<const std::string> items, size_t most = 8);

// Puts users' text in single quotes for a message, and cuts it if it is long.
std::string Quote(std::string_view text);

// Returns the candidate that `word` most likely misspells, or an empty string.
std::string ClosestSpelling(std::string_view word, std::span<const std::string> candidates);

// Returns "; did you mean 'x'?", or an empty string if no candidate is close.
std::string DidYouMean(std::string_view word, std::span<const std::string> candidates);

// Returns "unknown KIND 'word'", with a suggestion or else some of the candidates.
std::string UnknownName(std::string_view kind, std::string_view word,
                        std::span<const std::string> candidates);

// Puts "context: " before an error's message. An OK status is returned as it is.
absl::Status Prefixed(std::string_view context, const absl::Status& status);

// Returns whether `word` is in `words`, a list separated by spaces.
bool HasWord(std::string_view words, std::string_view word);

// Escapes what would act on a terminal or a CI log instead of showing: control characters, line
// breaks, text direction marks, invalid UTF-8 and the `##[` that opens a workflow command.
std::string Printable(std::string_view text);

// Breaks the `::` at the start of any line, which the Actions runner would read as a command.
std::string DisarmWorkflowCommands(std::string_view lines);

// Returns a JSON string in ASCII, as Python's json.dumps writes it, but with `##[` escaped.
std::string JsonString(std::string_view text);

// Returns a JSON number, without a fraction if it is whole. `number` must be finite.
std::string JsonNumber(double number);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_WORDING_H_
