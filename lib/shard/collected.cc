#include "lib/shard/collected.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::shard {
namespace {

// What npm, npx, Yarn, pnpm, Bun, Corepack and Node print around the output of a script.
enum class Banner : uint8_t {
  kNone,
  kCertain,
  kLikely,   // A test could have this name too.
  kFailure,  // It says that the script failed.
};

// `line` has no colour, and no blanks at its ends.
Banner BannerIn(std::string_view line) {
  // pnpm puts thin spaces around its labels.
  static const LazyRE2 kFailure = {
      R"(^(?:npm (?:ERR!|error)(?: |$))"
      R"(|error Command |error: script |error: ".*" exited |Usage Error: |➤ .*Failed with errors)"
      R"(|(?:➤ YN\d{4}: )?\[[^\]]+\]: Process exited \(exit code [1-9])"
      R"(|[\x{2009}\[]?(?:ELIFECYCLE|ERR_PNPM_\w+)[\x{2009}\] ]))"};
  static const LazyRE2 kCertain = {
      R"(^(?:[>$](?: |$))"  // The command.
      R"(|npm (?:warn|WARN|notice|info|verb|verbose|http|timing|sill|silly)(?: |$))"  // npm
      R"(|npx: |Need to install the following|Ok to proceed\? \(y\)\s*\w*$)"          // npx
      R"(|(?:yarn|bun)(?: [\w-]+)? v\d+\.\d|(?:✨ +)?Done in \d)"  // Yarn and Bun
      R"(|(?:➤ YN\d{4}: )?\[[^\]]+\]: Process (?:started|exited \(exit code 0\)))"
      R"(|Resolving dependencies$|Resolved, downloaded |Saved lockfile$|\[[\d.]+m?s\] ")"
      R"(|[\x{2009}\[]WARN[\x{2009}\]]|Scope: |Progress: resolved |Packages: [-+]|\++$)"  // pnpm
      R"(|Already up.to.date$|Lockfile is up.to.date|[^\s:]+ \S+\$ |[^\s:]+ \S+: Done$)"
      R"(|! (?:Corepack|The local project|For more details) )"
      R"(|\(node:\d+\) |\(Use `node |[╭│╰┌└]))"};
  static const LazyRE2 kLikely = {
      R"(^(?:(?:warning|warn:|WARN|info|success|verbose|note:) |➤ |\[\d/\d\] )"
      R"(|@?[\w./-]+@\d+\.\d+[\w.+-]*$))"};
  if (RE2::PartialMatch(line, *kFailure)) return Banner::kFailure;
  if (RE2::PartialMatch(line, *kCertain)) return Banner::kCertain;
  return RE2::PartialMatch(line, *kLikely) ? Banner::kLikely : Banner::kNone;
}

std::string WithoutColor(std::string_view text) {
  std::string plain;
  for (size_t start = text.find("\x1b["); start != std::string_view::npos;
       start = text.find("\x1b[")) {
    plain += text.substr(0, start);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;", start + 2), text.size() - 1) +
                       1);
  }
  return plain += text;
}

// Returns why a line cannot be part of a list of tests, or an empty string.
std::string_view WhyNotATest(std::string_view text, bool from_pytest) {
  const bool counts_a_file = absl::StrContains(text, ".py: ") && !absl::StrContains(text, "::") &&
                             absl::ascii_isdigit(text.back());
  if (text.starts_with("<Module ") || text.starts_with("<Dir ") || (counts_a_file && !from_pytest))
    return "this is not a test id; run `pytest --collect-only` with exactly one -q";
  return text.starts_with('-') && !from_pytest
             ? "this line starts with '-', so pytest would read it as an option"
             : "";
}

// Returns the count in a last line such as "3/5 tests collected (2 deselected) in 0.01s".
std::optional<size_t> CountIn(std::string_view line) {
  const std::vector<std::string_view> words =
      absl::StrSplit(line, absl::ByAnyChar(" =,"), absl::SkipEmpty());
  if (words.size() < 3 || !words[1].starts_with("test") ||
      (words[2] != "collected" && words[2] != "ran"))
    return std::nullopt;
  size_t count = 0;
  return words[0] == "no" || absl::SimpleAtoi(words[0].substr(0, words[0].find('/')), &count)
             ? std::optional(count)
             : std::nullopt;
}

// Returns the file of a line that Playwright or Vitest lists, which may start with a project.
std::optional<std::string> FileListedIn(std::string_view line) {
  static const LazyRE2 kListed = {
      R"((?:\[[^\]]*\] (?:› )?)?(.+?\.[cm]?[jt]sx?)(?::\d+:\d+ › .*| > .*)?)"};
  std::string file;
  if (absl::StrContains(line, ".py::") || !RE2::FullMatch(line, *kListed, &file))
    return std::nullopt;
  return file;
}

absl::StatusOr<std::vector<std::string>> ReadPlaywright(const SourceFile& file,
                                                        std::span<const std::string_view> lines) {
  std::vector<std::string> files;
  for (const std::string_view line : lines) {
    if (size_t total = 0;
        RE2::PartialMatch(line, R"(^Total: (\d+) test)", &total) && total == files.size())
      return files;
    if (auto listed = FileListedIn(absl::StripAsciiWhitespace(line)))
      files.push_back(*std::move(listed));
  }
  return absl::InvalidArgumentError(
      file.path() + ": Playwright's list does not end in the total of its tests; is it cut off?");
}

absl::Status ErrorAt(const SourceFile& file, ptrdiff_t index, std::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat(file.path(), ":", index + 1, ": ", why));
}

// Returns whether a line in a list of test files is other output of a tool, or has a label before
// its file, as in the output of several workspaces.
bool IsStray(std::string_view text, const std::optional<std::string>& listed) {
  static const LazyRE2 kLabelled = {R"(: |\(y\) )"};
  static const LazyRE2 kPath = {R"(\S+|.*::.*|[^:]*\w\.[a-z]+)"};
  return listed ? RE2::PartialMatch(*listed, *kLabelled) : !RE2::FullMatch(text, *kPath);
}

// Empties the lines that a package manager printed. An unknown line among scripts is refused, since
// a runner would take its words for filters.
absl::Status DropBanners(const SourceFile& file, std::span<std::string_view> lines,
                         bool from_pytest) {
  bool has_banner = false;
  bool has_scripts = false;
  for (std::string_view& line : lines) {
    line = absl::StripAsciiWhitespace(line);
    // npx lists what it would install, and then asks.
    if (line.starts_with("Ok to proceed?") && !has_scripts)
      std::ranges::fill(lines.first(&line - lines.data()), "");
    const Banner banner = BannerIn(line);
    if (banner == Banner::kFailure)
      return ErrorAt(file, &line - lines.data(), "the command that lists the tests failed");
    if (banner == Banner::kCertain) line = "";
    has_banner |= banner == Banner::kCertain;
    has_scripts = has_scripts || (!from_pytest && FileListedIn(line));
  }
  if (!has_banner && !has_scripts) return absl::OkStatus();
  for (std::string_view& line : lines) {
    const std::optional<std::string> listed = FileListedIn(line);
    if (!listed && BannerIn(line) == Banner::kLikely) line = "";
    if (has_scripts && !line.empty() && IsStray(line, listed)) {
      return ErrorAt(file, &line - lines.data(),
                     Quote(line) +
                         " is not a test's file; run the command that lists them "
                         "directly, or with --silent");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadCollected(const SourceFile& file) {
  const std::string plain = WithoutColor(file.text());
  std::vector<std::string_view> lines =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(plain), '\n');
  const auto refuse = [&](const std::string_view& line, std::string_view why) {
    return ErrorAt(file, &line - lines.data(), why);
  };
  const auto heading = std::ranges::find(
      lines, "Listing tests:", [](auto it) { return absl::StripAsciiWhitespace(it); });
  if (heading != lines.end()) return ReadPlaywright(file, {heading, lines.end()});

  const std::string_view* summary =
      FindLast(lines, [](std::string_view line) { return CountIn(line).has_value(); });
  const bool from_pytest = summary != nullptr;
  if (from_pytest && absl::StrContains(*summary, " error"))
    return refuse(*summary, "pytest could not collect all tests");
  RETURN_IF_ERROR(DropBanners(file, lines, from_pytest));

  std::vector<std::string> tests;
  for (const std::string_view& text : lines) {
    // Warnings follow the list, and name tests again.
    if (from_pytest && !tests.empty() && (text.empty() || text.starts_with("=="))) break;
    if (const std::string_view why = WhyNotATest(text, from_pytest); !why.empty())
      return refuse(text, why);
    if (!text.empty() && (!from_pytest || absl::StrContains(text, "::")))
      tests.push_back(FileListedIn(text).value_or(std::string(text)));
  }
  // What plugins print comes before the list.
  if (from_pytest && tests.size() > *CountIn(*summary)) {
    std::erase_if(tests, [](const std::string& test) {
      return !absl::StrContains(test.substr(0, test.find("::")), '.');
    });
  }
  if (from_pytest && tests.size() < *CountIn(*summary)) {
    return refuse(*summary,
                  absl::StrCat("only ", tests.size(), " of these tests are listed above"));
  }
  return tests;
}

}  // namespace muster::shard
