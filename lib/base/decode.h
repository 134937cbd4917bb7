// Turns the bytes of any input into UTF-8 with LF line ends.

#ifndef MUSTER_LIB_BASE_DECODE_H_
#define MUSTER_LIB_BASE_DECODE_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"

namespace muster {

// Decodes piece by piece. The input is UTF-8 unless a byte order mark names another encoding.
class Decoder {
 public:
  // Moves what it can from `bytes` to the end of `text`. Unless they are the `last`, a few may be
  // left, to be passed again with those that follow. An error is DataLoss, and is about the place
  // where `text` ends.
  absl::Status Decode(std::string_view& bytes, bool last, std::string& text);

  bool reads_utf8() const { return encoding_ == "UTF-8"; }

 private:
  void AppendLines(std::string_view utf8, std::string& text);

  std::string_view encoding_;  // Empty until the first bytes are seen.
  bool after_carriage_return_ = false;
};

// Decodes a whole file. If that fails, it reports the place and returns null.
std::shared_ptr<const SourceFile> DecodeSource(std::string path, std::string_view bytes,
                                               Diagnostics& diagnostics);

// Converts an offset in a file's text to one in its stored bytes. A CRLF is one character.
size_t OriginalOffset(const SourceFile& file, size_t offset);

// Encodes text as the file is stored, with the line end that it has nearest to an offset.
std::string EncodeLike(const SourceFile& file, size_t offset, std::string_view text);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_DECODE_H_
