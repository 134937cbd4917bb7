#include "lib/base/source.h"

#include <simdutf.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/unicode.h"

namespace muster {

SourceFile::SourceFile(std::string path, std::string text, std::string bytes)
    : path_(std::move(path)), text_(std::move(text)), bytes_(std::move(bytes)), line_starts_{0} {
  for (size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1)) {
    line_starts_.push_back(end + 1);
  }
}

std::string_view SourceFile::Line(int number) const {
  const size_t start = StartOfLine(number);
  const std::string_view line =
      std::string_view(text_).substr(start, StartOfLine(number + 1) - start);
  return absl::StripSuffix(line, "\n");
}

int SourceFile::LineAt(size_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

int SourceFile::ColumnAt(size_t offset) const {
  const size_t start = StartOfLine(LineAt(offset));
  return static_cast<int>(
             simdutf::count_utf8(text_.data() + start, std::min(offset, text_.size()) - start)) +
         1;
}

size_t SourceFile::StartOfLine(int number) const {
  return number < 1 || number > std::ssize(line_starts_) ? text_.size() : line_starts_[number - 1];
}

Location Location::Of(const SourceFile& file, std::string_view part) {
  const size_t begin = part.data() - file.text().data();
  return Between(file, begin, begin + part.size());
}

Location Location::AtOffset(const SourceFile& file, size_t offset) {
  offset = std::min(offset, file.text().size());
  std::string_view rest = std::string_view(file.text()).substr(offset);
  if (!rest.empty() && rest.front() != '\n') ConsumeCodePoint(rest);
  return Between(file, offset, file.text().size() - rest.size());
}

std::string_view Location::text() const {
  return is_span() ? std::string_view(file->text()).substr(begin, end - begin) : "";
}

Location Location::FirstLine() const {
  return is_span() ? Of(*file, text().substr(0, text().find('\n'))) : *this;
}

std::string Location::FileAndLine() const {
  return is_span() ? absl::StrCat(path(), ":", line()) : std::string(path());
}

std::string Location::ToString() const {
  return is_span() ? absl::StrCat(path(), ":", line(), ":", column()) : std::string(path());
}

const SourceFile* SourceStore::Add(const std::shared_ptr<const SourceFile>& file) {
  if (file == nullptr) return nullptr;
  const std::pair<std::string_view, std::string_view> key(file->path(), file->bytes());
  const std::scoped_lock lock(mutex_);
  return files_.try_emplace(key, file).first->second.get();
}

}  // namespace muster
