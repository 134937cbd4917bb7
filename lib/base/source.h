#ifndef MUSTER_LIB_BASE_SOURCE_H_
#define MUSTER_LIB_BASE_SOURCE_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace muster {

// The text of an input file, kept so that messages can quote it.
class SourceFile {
 public:
  SourceFile(std::string path, std::string text);

  // A file that lasts until the process ends, so that locations in it can go anywhere.
  static const SourceFile& Keep(std::string path, std::string text);

  // For a process that reads without end, such as a fuzzer.
  static void DropAllKept();

  // As messages should show it.
  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }

  // Counts from 1. Without the line break; empty if there is no such line.
  std::string_view Line(int number) const;

  // The number of the line that holds this byte.
  int LineAt(size_t offset) const;

 private:
  std::string path_;
  std::string text_;
  std::vector<size_t> line_starts_;
};

// A place in a file. Lines and columns count from 1, columns in characters. Line 0 is the whole
// file, and a default Location is nowhere. It does not own the file: every value has a location,
// and is copied too often for that.
struct Location {
  static Location AtOffset(const SourceFile& file, size_t offset);
  static Location WholeFile(std::string path);

  bool operator==(const Location&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Location& it) {
    return Hash::combine(std::move(hash), it.file, it.line, it.column);
  }

  bool known() const { return file != nullptr; }
  std::string_view path() const { return known() ? file->path() : std::string_view(); }

  // Where text that starts here ends.
  Location After(std::string_view passed) const;

  std::string FileAndLine() const;  // "path:line"
  std::string ToString() const;     // "path:line:column"

  const SourceFile* file = nullptr;
  int line = 0;
  int column = 0;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_SOURCE_H_
