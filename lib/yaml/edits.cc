#include "lib/yaml/edits.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"

namespace muster::yaml {

std::string Edited(std::string_view text, std::span<const Edit> edits) {
  std::string edited;
  size_t copied = 0;
  for (const Edit& edit : edits) {
    absl::StrAppend(&edited, text.substr(copied, edit.offset - copied), edit.replacement);
    copied = edit.offset + edit.length;
  }
  absl::StrAppend(&edited, text.substr(copied));
  return edited;
}

size_t Cursor::MoveTo(size_t characters) {
  while (characters_ < characters && offset_ < text_.size()) {
    const size_t next_edit = edits_.empty() ? text_.size() : edits_.front().offset;
    if (offset_ < next_edit) {
      // No character is shorter than a byte, so this never goes too far.
      const size_t bytes = std::min(characters - characters_, next_edit - offset_);
      characters_ += CountCharacterStarts(text_.substr(offset_, bytes));
      offset_ += bytes;
      while (offset_ < next_edit && ContinuesCharacter(text_[offset_])) ++offset_;
    } else {
      offset_ += edits_.front().length;
      characters_ += CountCodePoints(edits_.front().replacement);
      edits_ = edits_.subspan(1);
    }
  }
  return offset_;
}

}  // namespace muster::yaml
