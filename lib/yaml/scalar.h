#ifndef MUSTER_LIB_YAML_SCALAR_H_
#define MUSTER_LIB_YAML_SCALAR_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::yaml {

// What a scalar means under YAML 1.2's core schema, in which `yes` and `on` are strings.
absl::StatusOr<expr::Value> ResolveScalar(std::string_view text, bool plain, std::string_view tag);

// Finds where each byte of a string scalar's value is written, through quotes, escapes and folded
// lines. Quickest when asked about rising offsets.
class ScalarLocator {
 public:
  // `source` is the scalar as it is written, starting at `start`.
  ScalarLocator(std::string_view value, std::string_view source, const Location& start)
      : value_(value), source_(source), start_(start) {
    Restart();
  }

  Location operator()(size_t offset);

 private:
  void Restart();
  void Advance(size_t bytes);
  void SkipBlanks();
  size_t EscapeLength() const;
  size_t PlainLength(size_t offset) const;

  std::string_view value_;
  std::string_view source_;
  const Location& start_;
  size_t matched_ = 0;  // Bytes of the value that are behind `here_`.
  char style_ = 0;      // The scalar's first character.
  std::string_view rest_;
  Location here_;
};

}  // namespace muster::yaml

#endif  // MUSTER_LIB_YAML_SCALAR_H_
