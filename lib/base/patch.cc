#include "lib/base/patch.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/quoting.h"

namespace muster {
namespace {

constexpr size_t kContext = 3;

using Lines = std::vector<std::string_view>;

// A line that stays (' '), goes ('-') or comes ('+').
struct Step {
  char mark = ' ';
  std::string_view line;
};

// Each line keeps its line end.
Lines LinesOf(std::string_view text) {
  Lines lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

// Edits are few and small, so after each difference it is enough to find the nearest equal lines.
std::vector<Step> Compare(std::span<const std::string_view> before,
                          std::span<const std::string_view> after) {
  std::vector<Step> steps;
  const auto take = [&](char mark, std::span<const std::string_view>& lines, size_t count) {
    for (const std::string_view line : lines.first(count)) steps.push_back({mark, line});
    lines = lines.subspan(count);
  };
  const auto meet = [&](size_t gone, size_t come) {
    if (gone >= before.size() || come >= after.size())
      return gone == before.size() && come == after.size();
    return before[gone] == after[come];
  };
  while (!before.empty() || !after.empty()) {
    size_t gone = 0;
    size_t come = 0;
    while (!meet(gone, come))
      std::tie(gone, come) =
          gone == 0 ? std::pair(come + 1, size_t{0}) : std::pair(gone - 1, come + 1);
    take('-', before, gone);
    take('+', after, come);
    if (before.empty()) break;
    take(' ', before, 1);
    after = after.subspan(1);
  }
  return steps;
}

std::string Header(std::string_view mark, const std::string& path) {
  const std::string quoted = CString(path);
  return absl::StrCat(mark, quoted.size() == path.size() + 2 ? path : quoted, "\n");
}

void AppendHunks(std::span<const Step> steps, std::string& patch) {
  const auto differs = [](const Step& it) { return it.mark != ' '; };
  const auto count = [](std::span<const Step> some, char other) {
    return std::ssize(some) - std::ranges::count(some, other, &Step::mark);
  };
  for (size_t end = 0;;) {
    const size_t first = std::ranges::find_if(steps.subspan(end), differs) - steps.begin();
    if (first == steps.size()) return;
    size_t last = first;
    for (size_t i = first; i < steps.size() && i <= last + 2 * kContext + 1; ++i) {
      if (differs(steps[i])) last = i;
    }
    const size_t begin = first - std::min(first, kContext);
    end = std::min(last + 1 + kContext, steps.size());
    const std::span<const Step> hunk = steps.subspan(begin, end - begin);
    absl::StrAppend(&patch, "@@ -", count(steps.first(begin), '+') + 1, ",", count(hunk, '+'), " +",
                    count(steps.first(begin), '-') + 1, ",", count(hunk, '-'), " @@\n");
    for (const auto& [mark, line] : hunk) {
      absl::StrAppend(&patch, std::string(1, mark), line,
                      line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
  }
}

}  // namespace

FileChange AsText(FileChange change) {
  for (std::string* bytes : {&change.before, &change.after}) {
    Diagnostics ignored;
    if (const auto file = DecodeSource("", *bytes, ignored)) *bytes = file->text();
  }
  return change;
}

std::string AddedLines(const FileChange& change) {
  const FileChange text = AsText(change);
  std::vector<Step> steps = Compare(LinesOf(text.before), LinesOf(text.after));
  std::erase_if(steps, [](const Step& it) {
    return it.mark != '+' || absl::StripAsciiWhitespace(it.line).empty();
  });
  size_t indent = std::string_view::npos;
  for (const Step& step : steps) indent = std::min(indent, step.line.find_first_not_of(' '));
  return JoinMapped(steps, "", [&](const Step& it) {
    return absl::StrCat(absl::StripTrailingAsciiWhitespace(it.line.substr(indent)), "\n");
  });
}

std::string Patch(std::span<const FileChange> changes) {
  std::string patch;
  for (const auto& [shown, before, after, on_disk, from_root] : changes) {
    const std::string path = from_root.value_or(shown);
    absl::StrAppend(&patch, Header("--- ", "a/" + path), Header("+++ ", "b/" + path));
    AppendHunks(Compare(LinesOf(before), LinesOf(after)), patch);
  }
  return patch;
}

}  // namespace muster
