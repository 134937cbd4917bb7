// Builds the fix for a misspelt word, in a file of any format.

#ifndef MUSTER_LIB_BASE_SPELLING_FIX_H_
#define MUSTER_LIB_BASE_SPELLING_FIX_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"

namespace muster {

// Replaces a word wherever it stands by itself in a span. Neither 3.1 nor a is in 3.1.2 or a-b.
inline TextEdits ReplaceWord(const Location& span, std::string_view word, std::string_view meant) {
  const std::string_view text = word.empty() || meant.empty() ? "" : span.text();
  const auto continues = [&](size_t at, size_t next) {
    if (at >= text.size()) return false;
    if (text[at] == '.') return next < text.size() && absl::ascii_isdigit(text[next]);
    return absl::ascii_isalnum(text[at]) || text[at] == '_' || text[at] == '-';
  };
  TextEdits edits;
  for (size_t at = 0; !text.empty() && (at = text.find(word, at)) < text.size(); ++at) {
    if (const size_t end = at + word.size(); !continues(at - 1, at - 2) && !continues(end, end + 1))
      edits.emplace_back(Location::Of(*span.file, text.substr(at, word.size())),
                         std::string(meant));
  }
  return edits;
}

// Returns the problem with a fix that replaces `word` at its location, unless `meant` is empty.
inline Diagnostic Misspelt(Diagnostic problem, std::string_view word, std::string_view meant) {
  const TextEdits edits = ReplaceWord(problem.location, word, meant);
  problem.fix = std::make_shared<Fix>("Write " + Quote(meant), edits, false, Fix::kAnything);
  return problem;
}

}  // namespace muster

#endif  // MUSTER_LIB_BASE_SPELLING_FIX_H_
