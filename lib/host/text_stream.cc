#include "lib/host/text_stream.h"

#include <fcntl.h>
#include <unistd.h>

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
#include "lib/base/wording.h"
#include "lib/host/file_io.h"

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
  NoteInput(stream->descriptor_);
  return stream;
}

TextStream::~TextStream() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status TextStream::ReadBytes() {
  const size_t kept = undecoded_.size();
  std::memmove(buffer_.data(), undecoded_.data(), kept);
  buffer_.resize(kChunkBytes);
  ssize_t count = 0;
  do {
    count = read(descriptor_, buffer_.data() + kept, kChunkBytes - kept);
  } while (count < 0 && errno == EINTR);
  if (count < 0)
    return absl::UnavailableError(absl::StrCat("cannot read ", name_, ": ", std::strerror(errno)));
  undecoded_ = std::string_view(buffer_).substr(0, kept + count);
  if (count == 0) close(std::exchange(descriptor_, -1));
  return absl::OkStatus();
}

absl::StatusOr<bool> TextStream::ReadMore(std::string& text) {
  if (descriptor_ >= 0) RETURN_IF_ERROR(ReadBytes());
  const bool last = descriptor_ < 0;
  const size_t size = text.size();
  RETURN_IF_ERROR(decoder_.Decode(undecoded_, last, text));
  return !last || text.size() > size;
}

absl::StatusOr<SourceFile> ReadText(const std::string& path) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  ASSIGN_OR_RETURN(const std::unique_ptr<TextStream> stream, TextStream::Open(path));
  std::string text;
  for (bool more = true; more;) {
    const absl::StatusOr<bool> read = stream->ReadMore(text);
    if (absl::IsDataLoss(read.status())) {
      const SourceFile start(stream->name(), std::move(text));
      return Prefixed(Location::AtOffset(start, start.text().size()).ToString(), read.status());
    }
    ASSIGN_OR_RETURN(more, read);
    if (text.size() > kMostBytes)
      return absl::OutOfRangeError(stream->name() + " is larger than 1 GiB");
  }
  return SourceFile(stream->name(), std::move(text));
}

}  // namespace muster
