// Rewrites valid YAML that libyaml rejects, and maps positions in the result back to the file.

#ifndef MUSTER_LIB_YAML_RESPELL_H_
#define MUSTER_LIB_YAML_RESPELL_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"

namespace muster::yaml {

// Replaces `length` bytes at `offset`. The edits of a list are in order, and do not overlap.
struct Edit {
  size_t offset = 0;
  size_t length = 0;
  std::string replacement;
};

std::string Edited(std::string_view text, std::span<const Edit> edits);

// Converts positions in the edited text to offsets in the original file.
class Cursor {
 public:
  Cursor(const SourceFile& file, std::span<const Edit> edits) : text_(file.text()), edits_(edits) {}

  // Advances past this many characters of the edited text, and returns the offset in the file.
  size_t MoveTo(size_t characters);

 private:
  std::string_view text_;
  std::span<const Edit> edits_;  // The edits that are not yet passed.
  size_t offset_ = 0;
  size_t characters_ = 0;
};

// libyaml refuses some spellings of YAML 1.2. These edits say the same in spellings that it takes:
//
//   &os.1   *os.1          &0   *0
//   {a:, b: 1}             {a: , b: 1}
//   [:app]                 [':app']
//   "\ud83d\ude80"         "\U0001f680"
//   |, then a tab          |2, then a tab
//   a tab between tokens   a space, unless it indents one
std::vector<Edit> Respell(std::string_view text);

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_RESPELL_H_
