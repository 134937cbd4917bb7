#ifndef MUSTER_LIB_BASE_DECODE_H_
#define MUSTER_LIB_BASE_DECODE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"

namespace muster {

// Turns a file's bytes into UTF-8 with LF line ends. Takes UTF-8 with or without a byte order mark,
// and UTF-16 with one. For anything else it reports where the text goes wrong and returns null.
// The file is kept.
const SourceFile* DecodeSource(std::string path, std::string_view bytes, Diagnostics& diagnostics);

// Reads and decodes a file on disk. Errors name the file.
absl::StatusOr<const SourceFile*> ReadSource(const std::string& path);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_DECODE_H_
