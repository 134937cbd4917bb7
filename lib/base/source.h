// Input files, and spans of them.

#ifndef MUSTER_LIB_BASE_SOURCE_H_
#define MUSTER_LIB_BASE_SOURCE_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace muster {

// An input file, kept so that messages can quote it. Its owner is the workflow or catalog that was
// read from it, or a project's SourceStore.
class SourceFile : public std::enable_shared_from_this<SourceFile> {
 public:
  // `bytes` are those that `text` was decoded from, if they differ from it.
  SourceFile(std::string path, std::string text, std::string bytes = "");

  // Returns the path as messages show it.
  const std::string& path() const { return path_; }

  // The text is UTF-8 with LF line ends. All offsets count its bytes; see OriginalOffset.
  const std::string& text() const { return text_; }

  // The file as it is stored.
  const std::string& bytes() const { return bytes_.empty() ? text_ : bytes_; }

  // Returns a line without its line break, or "" if there is none. Lines count from 1.
  std::string_view Line(int number) const;

  // The number of the line that holds this byte, and its column in characters.
  int LineAt(size_t offset) const;
  int ColumnAt(size_t offset) const;

  // Returns where a line starts, or the end of the text if there is no such line.
  size_t StartOfLine(int number) const;

 private:
  std::string path_;
  std::string text_;
  std::string bytes_;
  std::vector<size_t> line_starts_;
};

// A span of a file's text, or a whole file. A default Location is nowhere. It does not own the
// file: every value has a location, and is copied too often for that.
struct Location {
  static constexpr uint32_t kNoOffset = UINT32_MAX;

  static Location Between(const SourceFile& file, size_t begin, size_t end) {
    return {&file, static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
  }

  // `part` is a view into the file's text.
  static Location Of(const SourceFile& file, std::string_view part);

  // Returns the span of one character, which is empty at the end of a line.
  static Location AtOffset(const SourceFile& file, size_t offset);

  static Location WholeFile(const SourceFile& file) { return {&file}; }

  bool operator==(const Location&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Location& it) {
    return Hash::combine(std::move(hash), it.file, it.begin, it.end);
  }

  bool known() const { return file != nullptr; }
  bool is_span() const { return begin != kNoOffset; }
  std::string_view path() const { return known() ? file->path() : std::string_view(); }

  // These count from 1, or are 0 for no span. Columns are in characters, and the end is exclusive.
  int line() const { return is_span() ? file->LineAt(begin) : 0; }
  int column() const { return is_span() ? file->ColumnAt(begin) : 0; }
  int end_line() const { return is_span() ? file->LineAt(end) : 0; }
  int end_column() const { return is_span() ? file->ColumnAt(end) : 0; }

  // These return the text of the span, and the whole line on which it starts.
  std::string_view text() const;
  std::string_view LineText() const { return is_span() ? file->Line(line()) : ""; }

  // Returns the span from the start of this one to the end of a later one.
  Location Through(const Location& last) const { return {file, begin, last.end}; }

  // The part of this span that is on its first line.
  Location FirstLine() const;

  bool Contains(const Location& other) const {
    return file == other.file && begin <= other.begin && other.end <= end;
  }

  // Orders by path and start. A whole file comes before its spans.
  std::pair<std::string_view, int64_t> SortKey() const {
    return {path(), is_span() ? int64_t{begin} : -1};
  }

  std::string FileAndLine() const;  // "path:line"
  std::string ToString() const;     // "path:line:column"

  const SourceFile* file = nullptr;
  uint32_t begin = kNoOffset;
  uint32_t end = kNoOffset;
};

static_assert(sizeof(Location) <= 16);

// Owns files that are read on demand, from any thread. A file that is read again is kept once.
class SourceStore {
 public:
  // Returns the copy that is kept, or null for null.
  const SourceFile* Add(const std::shared_ptr<const SourceFile>& file);

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, std::shared_ptr<const SourceFile>> files_;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_SOURCE_H_
