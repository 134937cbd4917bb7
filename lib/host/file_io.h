// Reads and writes files on disk.

#ifndef MUSTER_LIB_HOST_FILE_IO_H_
#define MUSTER_LIB_HOST_FILE_IO_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/decode.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace muster {

// Reads a whole file. Errors give the cause without the path. A missing file is NotFound.
absl::StatusOr<std::string> ReadFile(const std::string& path);

// Reads and decodes a file on disk. Errors name the file.
absl::StatusOr<std::shared_ptr<const SourceFile>> ReadSource(const std::string& path);

// These follow links.
bool Exists(const std::string& path);
bool IsFolder(const std::string& path);
bool IsReadable(const std::string& path);
bool IsSameFile(const std::string& a, const std::string& b);
std::optional<uintmax_t> FileSize(const std::string& path);  // Nothing unless it is a regular file.

bool IsLinkToFile(const std::string& path);

// Returns false for a pipe, since reading its start would consume it.
bool FileStartsWith(const std::string& path, std::string_view start);

std::string AbsolutePath(const std::string& path);

// Returns an absolute path in which the links that exist on disk are resolved.
std::string RealPath(const std::string& path);

// Writes all of `bytes` to a file descriptor.
absl::Status WriteAll(int descriptor, std::string_view bytes);

// Appends `lines` to a file, starting on a line of their own. After an error the file holds what it
// held before.
absl::Status AppendLines(const std::string& path, std::string_view lines);

// Records that the run reads this open file, or this path. ReadFile does so itself.
void NoteInput(int descriptor);
void NoteInput(const std::string& path);

// Fails if the run has read this file, under any of its names.
absl::Status CheckIsNoInput(const std::string& path);

// Replaces a file atomically: a reader sees the old content or the new, never a part. Errors name
// the file.
absl::Status ReplaceFile(const std::string& path, std::string_view bytes);

// The files under a folder on disk.
class DirectoryTree final : public FileTree {
 public:
  explicit DirectoryTree(std::string root) : root_(std::move(root)) {}

  absl::StatusOr<Kind> KindOf(const std::string& path) const override;
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override;
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override;

 private:
  std::string root_;
};

// Reads a file of any size through a Decoder, and unpacks it if it is gzip.
class TextStream {
 public:
  // "-" is stdin. Errors name the file.
  static absl::StatusOr<std::unique_ptr<TextStream>> Open(const std::string& path);

  // Reads from bytes that are already in memory.
  TextStream(std::string name, std::string bytes)
      : name_(std::move(name)), buffer_(std::move(bytes)), undecoded_(buffer_) {}
  TextStream(const TextStream&) = delete;
  TextStream& operator=(const TextStream&) = delete;
  ~TextStream();

  const std::string& name() const { return name_; }

  // Appends more to `text`, and returns false at the end. A DataLoss error is about the place where
  // `text` then ends, which only the caller can name.
  absl::StatusOr<bool> ReadMore(std::string& text);

 private:
  absl::Status ReadBytes();

  std::string name_;
  std::string buffer_;
  std::string_view undecoded_;  // Within `buffer_`.
  gzFile_s* file_ = nullptr;    // Null after its end.
  Decoder decoder_;
};

// Reads a whole file, or stdin for "-", through a TextStream.
absl::StatusOr<SourceFile> ReadText(const std::string& path);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_FILE_IO_H_
