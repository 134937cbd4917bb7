#include "lib/host/file_io.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"

namespace muster {
namespace {

namespace fs = std::filesystem;
using Kind = FileTree::Kind;

absl::Status LastError() {
  const int error = errno;
  const auto code = error == ENOENT || error == ENOTDIR ? absl::StatusCode::kNotFound
                                                        : absl::StatusCode::kUnavailable;
  return {code, std::generic_category().message(error)};
}

Kind KindFrom(fs::file_type type) {
  if (type == fs::file_type::regular) return Kind::kFile;
  if (type == fs::file_type::directory) return Kind::kFolder;
  return type == fs::file_type::symlink ? Kind::kLink : Kind::kSpecial;
}

// The regular files that were read, by device and inode.
struct Inputs {
  std::mutex mutex;
  std::set<std::pair<dev_t, ino_t>> files;
};

Inputs& InputsOfProcess() {
  static absl::NoDestructor<Inputs> inputs;
  return *inputs;
}

void NoteFile(const struct stat& file) {
  const std::scoped_lock lock(InputsOfProcess().mutex);
  if (S_ISREG(file.st_mode)) InputsOfProcess().files.emplace(file.st_dev, file.st_ino);
}

}  // namespace

void NoteInput(int descriptor) {
  if (struct stat file{}; fstat(descriptor, &file) == 0) NoteFile(file);
}

void NoteInput(const std::string& path) {
  if (struct stat file{}; stat(path.c_str(), &file) == 0) NoteFile(file);
}

absl::Status CheckIsNoInput(const std::string& path) {
  struct stat file{};
  const std::scoped_lock lock(InputsOfProcess().mutex);
  if (stat(path.c_str(), &file) != 0 ||
      !InputsOfProcess().files.contains({file.st_dev, file.st_ino}))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(path), " is one of this run's inputs; name another file"));
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return LastError();
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  NoteInput(descriptor);
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (bytes.size() <= kMaxSourceBytes) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) return LastError();
    if (count > 0) bytes.append(buffer.data(), count);
  }
  return FileTooLarge();
}

absl::StatusOr<std::shared_ptr<const SourceFile>> ReadSource(const std::string& path) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  RETURN_IF_ERROR(Prefixed("cannot read " + path, bytes.status()));
  Diagnostics diagnostics;
  if (auto file = DecodeSource(path, *bytes, diagnostics)) return file;
  const Diagnostic& problem = diagnostics.all().front();
  return absl::InvalidArgumentError(
      absl::StrCat(problem.location.ToString(), ": ", problem.message));
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool IsFolder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool IsReadable(const std::string& path) { return access(path.c_str(), R_OK) == 0; }

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

std::optional<uintmax_t> FileSize(const std::string& path) {
  std::error_code error;
  const uintmax_t bytes = fs::file_size(path, error);
  return error ? std::nullopt : std::optional(bytes);
}

bool IsLinkToFile(const std::string& path) {
  std::error_code error;
  return fs::is_symlink(path, error) && fs::is_regular_file(path, error);
}

bool FileStartsWith(const std::string& path, std::string_view start) {
  std::string bytes(start.size(), '\0');
  return FileSize(path) && std::ifstream(path).read(bytes.data(), std::ssize(bytes)) &&
         bytes == start;
}

std::string AbsolutePath(const std::string& path) { return fs::absolute(path); }

std::string RealPath(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : real;
}

absl::Status WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return LastError();
    if (count > 0) bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status ReplaceFile(const std::string& path, std::string_view bytes) {
  // A link keeps pointing at its file, and a device or a pipe is written in place.
  std::error_code ignored;
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  const bool in_place = exists && !S_ISREG(old.st_mode);
  const std::string target = exists && !in_place ? fs::canonical(path, ignored).string() : path;
  const std::string draft = in_place ? path : absl::StrCat(target, ".", getpid(), ".tmp");
  const auto failure = [] { return absl::UnavailableError(std::strerror(errno)); };

  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  absl::Status status = descriptor < 0 ? failure() : WriteAll(descriptor, bytes);
  // Only root may give a file away, as it must when a container edits a user's checkout.
  if (exists && !in_place) std::ignore = fchown(descriptor, old.st_uid, old.st_gid);
  if (status.ok() && !in_place &&
      ((exists && fchmod(descriptor, old.st_mode) != 0) || fsync(descriptor) != 0))
    status = failure();
  if (descriptor >= 0 && close(descriptor) != 0) status.Update(failure());
  if (status.ok() && !in_place && rename(draft.c_str(), target.c_str()) != 0) status = failure();
  if (!status.ok() && !in_place) unlink(draft.c_str());
  return Prefixed("cannot write " + path, status);
}

absl::Status AppendLines(const std::string& path, std::string_view lines) {
  const int descriptor = open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return LastError();
  struct stat before{};
  const bool regular = fstat(descriptor, &before) == 0 && S_ISREG(before.st_mode);
  char last = '\n';
  if (regular && before.st_size > 0) std::ignore = pread(descriptor, &last, 1, before.st_size - 1);
  absl::Status status = WriteAll(descriptor, absl::StrCat(last == '\n' ? "" : "\n", lines));
  if (!status.ok() && regular) std::ignore = ftruncate(descriptor, before.st_size);
  if (close(descriptor) != 0) status.Update(LastError());
  return status;
}

absl::StatusOr<Kind> DirectoryTree::KindOf(const std::string& path) const {
  std::error_code error;
  const fs::file_type type = fs::symlink_status(absl::StrCat(root_, "/", path), error).type();
  if (type == fs::file_type::not_found) return NoSuchFile();
  if (error) return absl::UnavailableError(error.message());
  return KindFrom(type);
}

absl::StatusOr<std::string> DirectoryTree::ContentOf(const std::string& path, Kind kind) const {
  if (kind != Kind::kLink) return ReadFile(absl::StrCat(root_, "/", path));
  std::error_code error;
  std::string target = fs::read_symlink(absl::StrCat(root_, "/", path), error);
  if (error) return absl::UnavailableError(error.message());
  return target;
}

absl::StatusOr<std::vector<FileTree::Entry>> DirectoryTree::EntriesOf(
    const std::string& folder) const {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(fs::path(root_) / folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::file_status status = entry->symlink_status(error);
    entries.push_back({entry->path().filename(), KindFrom(status.type()),
                       (status.permissions() & fs::perms::owner_exec) != fs::perms::none});
  }
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory)
    return NoSuchFile();
  if (error) return absl::UnavailableError(error.message());
  return entries;
}

namespace {

// A chunk is small enough to stay in the processor's cache while it is parsed.
constexpr size_t kChunkBytes = size_t{256} << 10;

}  // namespace

absl::StatusOr<std::unique_ptr<TextStream>> TextStream::Open(const std::string& path) {
  auto stream = std::make_unique<TextStream>(path == "-" ? "stdin" : path, "");
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) stream->file_ = gzdopen(descriptor, "rb");
  if (stream->file_ == nullptr)
    return absl::NotFoundError(absl::StrCat("cannot read ", path, ": ", std::strerror(errno)));
  NoteInput(descriptor);
  return stream;
}

TextStream::~TextStream() {
  if (file_ != nullptr) gzclose_r(file_);
}

absl::Status TextStream::ReadBytes() {
  const size_t kept = undecoded_.size();
  std::memmove(buffer_.data(), undecoded_.data(), kept);
  buffer_.resize(kChunkBytes);
  const int count = gzread(file_, buffer_.data() + kept, kChunkBytes - kept);
  // zlib reports a file that is cut off only through gzerror.
  int error = Z_OK;
  gzerror(file_, &error);
  if (error != Z_OK) {
    const char* fault =
        error == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged";
    return absl::UnavailableError(
        absl::StrCat("cannot read ", name_, ": ", error == Z_ERRNO ? std::strerror(errno) : fault));
  }
  undecoded_ = std::string_view(buffer_).substr(0, kept + count);
  if (count == 0) gzclose_r(std::exchange(file_, nullptr));
  return absl::OkStatus();
}

absl::StatusOr<bool> TextStream::ReadMore(std::string& text) {
  if (file_ != nullptr) RETURN_IF_ERROR(ReadBytes());
  const bool last = file_ == nullptr;
  const size_t size = text.size();
  RETURN_IF_ERROR(decoder_.Decode(undecoded_, last, text));
  return !last || text.size() > size;
}

absl::StatusOr<SourceFile> ReadText(const std::string& path) {
  // The text is kept in memory, and a pipe may never end.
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
