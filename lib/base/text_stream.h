#ifndef MUSTER_LIB_BASE_TEXT_STREAM_H_
#define MUSTER_LIB_BASE_TEXT_STREAM_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/source.h"

namespace muster {

// Reads a file of any size as UTF-8. It may be UTF-8 with or without a byte order mark, or UTF-16.
class TextStream {
 public:
  // "-" is stdin. Errors name the file.
  static absl::StatusOr<std::unique_ptr<TextStream>> Open(const std::string& path);

  // Text that is at hand already.
  TextStream(std::string name, std::string bytes)
      : name_(std::move(name)), raw_(std::move(bytes)) {}
  TextStream(const TextStream&) = delete;
  TextStream& operator=(const TextStream&) = delete;
  ~TextStream();

  const std::string& name() const { return name_; }

  // Appends some more to `text`. False at the end.
  absl::StatusOr<bool> ReadMore(std::string& text);

 private:
  enum class Encoding { kUndecided, kUtf8, kUtf16LittleEndian, kUtf16BigEndian };

  absl::StatusOr<bool> ReadBytes(std::string& bytes);
  absl::Status DetectEncoding();
  void DecodeUtf16(bool more, std::string& text);

  std::string name_;
  std::string raw_;  // Read, but not yet decoded.
  int descriptor_ = -1;
  Encoding encoding_ = Encoding::kUndecided;
};

// All of such a file.
absl::StatusOr<SourceFile> ReadText(const std::string& path);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_TEXT_STREAM_H_
