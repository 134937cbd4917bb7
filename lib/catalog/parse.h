#ifndef MUSTER_LIB_CATALOG_PARSE_H_
#define MUSTER_LIB_CATALOG_PARSE_H_

#include <optional>

#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/catalog/outline.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

// The newest format that this release reads.
inline constexpr int kFormatVersion = 1;

struct ParsedFile {
  std::optional<v1::Catalog> message;  // Absent if the file has a mistake.
  Outline outline;
};

// Parses one file, and reports its first mistake.
ParsedFile ParseFile(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_PARSE_H_
