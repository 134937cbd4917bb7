#include "lib/base/text_edit.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/decode.h"
#include "lib/base/source.h"

namespace muster {

bool Overlap(const TextEdit& a, const TextEdit& b) {
  return a.span.file == b.span.file && a.span.begin < b.span.end && b.span.begin < a.span.end;
}

std::string WithLineEndsOfFile(const TextEdit& edit) {
  const bool has_crlf = absl::StrContains(edit.span.file->bytes(), '\r');
  return has_crlf ? absl::StrReplaceAll(edit.text, {{"\n", "\r\n"}}) : edit.text;
}

std::string Apply(const SourceFile& file, TextEdits edits) {
  std::erase_if(edits, [&](const TextEdit& it) { return it.span.file != &file; });
  std::ranges::stable_sort(
      edits, {}, [](const TextEdit& it) { return std::pair(it.span.begin, it.span.end); });
  const std::string_view bytes = file.bytes();
  std::string result;
  size_t copied = 0;
  for (const auto& [span, text] : edits) {
    absl::StrAppend(&result, bytes.substr(copied, OriginalOffset(file, span.begin) - copied),
                    EncodeLike(file, span.begin, text));
    copied = OriginalOffset(file, span.end);
  }
  return absl::StrCat(result, bytes.substr(copied));
}

}  // namespace muster
