#include "lib/checks/outline.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/checks/subject.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

constexpr int kLongestText = 200;

// A list's dashes count as indentation, so that an item's first key is level with its others.
size_t Indentation(std::string_view line) { return line.find_first_not_of(" \t\r-"); }

std::string TextOf(std::string_view line) {
  static const LazyRE2 kCommented = {R"(^((?:[^'"]|'[^']*'|"[^"]*")*?)\s#.*)"};
  const size_t start = Indentation(line);
  if (start == std::string_view::npos) return "";
  std::string text = Ellipsize(line.substr(start), kLongestText);
  RE2::Replace(&text, *kCommented, R"(\1)");
  absl::RemoveExtraAsciiWhitespace(&text);
  return text;
}

std::string KeyOf(std::string_view line) {
  static const LazyRE2 kKey = {R"((\w[\w-]{0,99}))"};
  std::string key;
  RE2::PartialMatch(line, *kKey, &key);
  return key;
}

}  // namespace

Outline::Outline(const SourceFile& file)
    : file_(file), parents_(file.LineAt(file.text().size()) + 1) {
  std::vector<size_t> indentations(parents_.size());
  int previous = 0;
  for (int number = 1; number < std::ssize(parents_); ++number) {
    const std::string_view line = file.Line(number);
    const size_t indentation = indentations[number] = Indentation(line);
    if (indentation == std::string_view::npos || line[indentation] == '#') continue;
    while (previous != 0 && indentations[previous] >= indentation) previous = parents_[previous];
    parents_[number] = previous;
    previous = number;
  }
}

Subject Outline::SubjectAt(int line) const {
  const std::string text = TextOf(file_.Line(line));
  if (text.empty()) return {};
  Subject subject = {{"text", text}};
  std::vector<std::string> keys;
  for (int above = parents_[line]; above != 0; above = parents_[above])
    keys.push_back(KeyOf(file_.Line(above)));
  if (!keys.empty()) subject["under"] = absl::StrJoin(keys.rbegin(), keys.rend(), ".");
  return subject;
}

}  // namespace muster::checks
