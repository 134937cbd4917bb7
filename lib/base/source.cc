#include "lib/base/source.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"

namespace muster {
namespace {

struct KeptFiles {
  std::mutex mutex;
  std::deque<SourceFile> files;
};

KeptFiles& Kept() {
  static absl::NoDestructor<KeptFiles> kept;
  return *kept;
}

}  // namespace

SourceFile::SourceFile(std::string path, std::string text)
    : path_(std::move(path)), text_(std::move(text)), line_starts_{0} {
  for (size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1)) {
    line_starts_.push_back(end + 1);
  }
}

const SourceFile& SourceFile::Keep(std::string path, std::string text) {
  SourceFile file(std::move(path), std::move(text));
  const std::scoped_lock lock(Kept().mutex);
  return Kept().files.emplace_back(std::move(file));
}

void SourceFile::DropAllKept() {
  const std::scoped_lock lock(Kept().mutex);
  Kept().files.clear();
}

std::string_view SourceFile::Line(int number) const {
  if (number < 1 || number > std::ssize(line_starts_)) return {};
  const std::string_view rest = std::string_view(text_).substr(line_starts_[number - 1]);
  return rest.substr(0, rest.find('\n'));
}

int SourceFile::LineAt(size_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

Location Location::AtOffset(const SourceFile& file, size_t offset) {
  const int line = file.LineAt(offset);
  const std::string_view text = file.Line(line);
  const int column = CountCodePoints(text.substr(0, file.text().data() + offset - text.data())) + 1;
  return {&file, line, column};
}

Location Location::WholeFile(std::string path) { return {&SourceFile::Keep(std::move(path), "")}; }

Location Location::After(std::string_view passed) const {
  Location after = *this;
  for (size_t end = passed.find('\n'); end != std::string_view::npos; end = passed.find('\n')) {
    passed.remove_prefix(end + 1);
    after = {file, after.line + 1, 1};
  }
  after.column += CountCharacterStarts(passed);
  return after;
}

std::string Location::FileAndLine() const {
  return line == 0 ? std::string(path()) : absl::StrCat(path(), ":", line);
}

std::string Location::ToString() const {
  return line == 0 ? std::string(path()) : absl::StrCat(path(), ":", line, ":", column);
}

}  // namespace muster
