#include "lib/base/text_stream.h"

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstddef>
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

void TextStream::DecodeUtf16(bool more, std::string& text) {
  const std::endian order =
      encoding_ == Encoding::kUtf16BigEndian ? std::endian::big : std::endian::little;
  std::string_view rest = raw_;
  // The end of a chunk may cut a character in two.
  while (rest.size() >= (more ? 4 : 1)) {
    const char32_t code = ConsumeUtf16(rest, order);
    // Whoever parses the text can place the mistake.
    AppendCodePoint(IsSurrogate(code) ? kReplacementCharacter : code, text);
  }
  raw_.erase(0, raw_.size() - rest.size());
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
  DecodeUtf16(more, text);
  return more || text.size() > size;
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
