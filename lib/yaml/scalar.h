// Gives YAML scalars their types, and finds where a byte of a string is written in the file.

#ifndef MUSTER_LIB_YAML_SCALAR_H_
#define MUSTER_LIB_YAML_SCALAR_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::yaml {

// Returns a scalar's value under YAML 1.2's core schema, in which `yes` and `on` are strings.
absl::StatusOr<expr::Value> ResolveScalar(std::string_view text, bool plain, std::string_view tag);

// Finds where each byte of a string scalar's value is written, through quotes, escapes and folded
// lines. It is fastest when the offsets increase.
class ScalarLocator {
 public:
  ScalarLocator(std::string_view value, const Location& scalar) : value_(value), scalar_(scalar) {
    Restart();
  }

  // Returns the character or escape that gives this byte. White space maps to what follows it.
  Location operator()(size_t offset);

  // Returns the offset reached in the file. It starts past any anchor, tag and block header.
  size_t offset() const { return scalar_.end - rest_.size(); }

 private:
  void Restart();
  void Advance(size_t bytes);
  void SkipBlanks();
  size_t EscapeLength() const;
  size_t PlainLength(size_t offset) const;

  std::string_view value_;
  Location scalar_;
  size_t matched_ = 0;  // Bytes of the value that are before `rest_`.
  char style_ = 0;      // The scalar's first character.
  std::string_view rest_;
};

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_SCALAR_H_
