// Parses one catalog file, and records where each field is written so that errors can point at it.

#ifndef MUSTER_LIB_CATALOG_OUTLINE_H_
#define MUSTER_LIB_CATALOG_OUTLINE_H_

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// Where each field of a textproto is written. protobuf's own record of positions cannot point at
// the items of a list, and is lost when a file does not parse.
struct Outline {
  // Reads as much of the file as it can, even if the file has syntax errors.
  static Outline Of(const SourceFile& file);

  // Returns one value of a field. If the field is absent, returns this message itself, which is
  // then the best place to report an error.
  const Outline& Field(std::string_view name, int index = 0) const;

  std::span<const Outline> All(std::string_view name) const;

  Location location;       // Of a scalar, or of a message with its name.
  Location name_location;  // Of the field's name.
  std::string text;        // A scalar, unquoted.
  std::map<std::string, std::vector<Outline>, std::less<>> fields;
};

// Converts the positions of protobuf's tokenizer, which count from 0, in bytes, with tab stops.
class TokenPositions {
 public:
  explicit TokenPositions(const SourceFile& file) : file_(&file) {}

  // Returns the offset in the file. It is fastest when called in reading order.
  size_t At(int line, int column);

 private:
  const SourceFile* file_;
  int line_ = -1;
  int column_ = 0;

  std::string_view rest_;
};

// The newest format that this release reads.
inline constexpr int kFormatVersion = 1;

struct ParsedFile {
  std::optional<v1::Catalog> message;  // Absent if the file has a mistake.
  Outline outline;
};

// Parses one file, and reports its first mistake.
ParsedFile ParseFile(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_OUTLINE_H_
