#ifndef MUSTER_LIB_BASE_SOURCE_H_
#define MUSTER_LIB_BASE_SOURCE_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

// The text of an input file, kept so that messages can quote it.
class SourceFile {
 public:
  SourceFile(std::string path, std::string text);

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
// file, and a default Location is nowhere.
struct Location {
  static Location AtOffset(std::shared_ptr<const SourceFile> file, size_t offset);
  static Location WholeFile(std::string path);

  bool known() const { return file != nullptr; }
  std::string_view path() const { return known() ? file->path() : std::string_view(); }

  std::string FileAndLine() const;  // "path:line"
  std::string ToString() const;     // "path:line:column"

  std::shared_ptr<const SourceFile> file;
  int line = 0;
  int column = 0;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_SOURCE_H_
