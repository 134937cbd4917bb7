#ifndef MUSTER_LIB_HOST_TEXT_STREAM_H_
#define MUSTER_LIB_HOST_TEXT_STREAM_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/decode.h"
#include "lib/base/source.h"

namespace muster {

// Reads a file of any size through a Decoder.
class TextStream {
 public:
  // "-" is stdin. Errors name the file.
  static absl::StatusOr<std::unique_ptr<TextStream>> Open(const std::string& path);

  // Text that is at hand already.
  TextStream(std::string name, std::string bytes)
      : name_(std::move(name)), buffer_(std::move(bytes)), undecoded_(buffer_) {}
  TextStream(const TextStream&) = delete;
  TextStream& operator=(const TextStream&) = delete;
  ~TextStream();

  const std::string& name() const { return name_; }

  // Appends some more to `text`. False at the end. A DataLoss error is about the place where
  // `text` then ends, which only the caller can name.
  absl::StatusOr<bool> ReadMore(std::string& text);

 private:
  absl::Status ReadBytes();

  std::string name_;
  std::string buffer_;
  std::string_view undecoded_;  // Within `buffer_`.
  int descriptor_ = -1;
  Decoder decoder_;
};

// All of such a file.
absl::StatusOr<SourceFile> ReadText(const std::string& path);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_TEXT_STREAM_H_
