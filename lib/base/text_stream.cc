#include "lib/base/text_stream.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"

namespace muster {
namespace {

// Small enough to stay in the processor's cache while it is parsed.
constexpr size_t kChunkBytes = size_t{256} << 10;

}  // namespace

absl::StatusOr<std::unique_ptr<TextStream>> TextStream::Open(const std::string& path) {
  auto stream = std::make_unique<TextStream>(path == "-" ? "stdin" : path, "");
  stream->descriptor_ = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (stream->descriptor_ < 0)
    return absl::NotFoundError(absl::StrCat("cannot read ", path, ": ", std::strerror(errno)));
  return stream;
}

TextStream::~TextStream() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<bool> TextStream::ReadBytes(std::string& bytes) {
  if (descriptor_ < 0) return false;
  const size_t size = bytes.size();
  bytes.resize(size + kChunkBytes);
  ssize_t count = 0;
  do {
    count = read(descriptor_, bytes.data() + size, kChunkBytes);
  } while (count < 0 && errno == EINTR);
  if (count < 0)
    return absl::UnavailableError(absl::StrCat("cannot read ", name_, ": ", std::strerror(errno)));
  bytes.resize(size + count);
  if (count == 0) close(std::exchange(descriptor_, -1));
  return count > 0;
}

absl::Status TextStream::DetectEncoding() {
  for (bool more = true; more && raw_.size() < 3;) {
    ASSIGN_OR_RETURN(more, ReadBytes(raw_));
  }
  if (raw_.starts_with("\x1f\x8b"))
    return absl::InvalidArgumentError(name_ +
                                      " is compressed; unpack it first, or pipe it from zcat");
  encoding_ = Encoding::kUtf8;
  if (raw_.starts_with("\xFF\xFE") || (raw_.size() > 1 && raw_[0] != 0 && raw_[1] == 0))
    encoding_ = Encoding::kUtf16LittleEndian;
  if (raw_.starts_with("\xFE\xFF") || (raw_.size() > 1 && raw_[0] == 0 && raw_[1] != 0))
    encoding_ = Encoding::kUtf16BigEndian;
  for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
    if (raw_.starts_with(mark)) raw_.erase(0, mark.size());
  }
  return absl::OkStatus();
}

void TextStream::DecodeUtf16(std::string& text) {
  const size_t high = encoding_ == Encoding::kUtf16BigEndian ? 0 : 1;
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(raw_[at + high]) << 8 | static_cast<uint8_t>(raw_[at + 1 - high]);
  };
  size_t at = 0;
  for (; at + 2 <= raw_.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800) {
      if (at + 4 > raw_.size()) break;
      if ((unit(at + 2) & 0xFC00) == 0xDC00) {
        at += 2;
        code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
      }
    }
    AppendCodePoint(code >= 0xD800 && code <= 0xDFFF ? 0xFFFD : code, text);
  }
  raw_.erase(0, at);
}

absl::StatusOr<bool> TextStream::ReadMore(std::string& text) {
  if (encoding_ == Encoding::kUndecided) RETURN_IF_ERROR(DetectEncoding());
  if (encoding_ == Encoding::kUtf8) {
    if (raw_.empty()) return ReadBytes(text);
    text += std::exchange(raw_, "");
    return true;
  }
  ASSIGN_OR_RETURN(const bool more, ReadBytes(raw_));
  const size_t size = text.size();
  DecodeUtf16(text);
  if (more || text.size() > size) return true;
  if (raw_.empty()) return false;
  // Half a character is left. Whoever parses the text can place the mistake.
  raw_.clear();
  AppendCodePoint(0xFFFD, text);
  return true;
}

absl::StatusOr<SourceFile> ReadText(const std::string& path) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  ASSIGN_OR_RETURN(const std::unique_ptr<TextStream> stream, TextStream::Open(path));
  std::string text;
  for (bool more = true; more;) {
    ASSIGN_OR_RETURN(more, stream->ReadMore(text));
    if (text.size() > kMostBytes)
      return absl::OutOfRangeError(stream->name() + " is larger than 1 GiB");
  }
  return SourceFile(stream->name(), std::move(text));
}

}  // namespace muster
