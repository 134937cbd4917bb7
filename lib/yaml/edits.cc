#include "lib/yaml/edits.h"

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

Location Cursor::MoveTo(size_t characters) {
  while (characters_ < characters && offset_ < text_.size()) {
    const size_t next_edit = edits_.empty() ? text_.size() : edits_.front().offset;
    for (; characters_ < characters && offset_ < next_edit; ++characters_) PassCharacter();
    if (characters_ == characters || edits_.empty()) break;
    while (offset_ < next_edit + edits_.front().length) PassCharacter();
    characters_ += CountCodePoints(edits_.front().replacement);
    edits_ = edits_.subspan(1);
  }
  return location_;
}

void Cursor::PassCharacter() {
  const bool ends_line = text_[offset_++] == '\n';
  while (offset_ < text_.size() && (text_[offset_] & 0xC0) == 0x80) ++offset_;
  location_.line += ends_line;
  location_.column = ends_line ? 1 : location_.column + 1;
}

}  // namespace muster::yaml
