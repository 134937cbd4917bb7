#include <filesystem>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "lib/host/file_io.h"
#include "re2/re2.h"

namespace muster {
namespace {

// System headers, and what the standard library and Abseil offer in their place. A path of
// std::filesystem is only text, and the other headers in angle brackets are libraries'.
bool TouchesTheSystem(std::string_view line) {
  static const LazyRE2 kLibrary = {
      R"(#include <(curl/curl|simdutf|simdjson|sqlite3|utf8proc|yaml)\.h>)"};
  static const LazyRE2 kCall = {
      R"(#include <(.*\.h|fstream|iostream|thread|csignal|cstdio|ctime)>|absl/time/clock\.h)"
      R"(|\b(getenv|setenv|fopen|random_device|LocalTimeZone|LoadTimeZone|\w+_clock)\b)"
      R"(|std::(async|j?thread|system|exit|quick_exit|_Exit)\b)"
      R"(|\b(filesystem|fs)::([^p]|p[^a]))"};
  return RE2::PartialMatch(line, *kCall) && !RE2::PartialMatch(line, *kLibrary);
}

TEST(SystemCalls, AreOnlyInHostAndSandbox) {
  int inside = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("lib")) {
    const std::string path = entry.path();
    if (path.ends_with("_test.cc") || (!path.ends_with(".cc") && !path.ends_with(".h"))) continue;
    const bool allowed = path.starts_with("lib/host/") || path.starts_with("lib/sandbox/");
    const std::string text = ReadFile(path).value();
    for (const std::string_view line : absl::StrSplit(text, '\n')) {
      if (!TouchesTheSystem(line)) continue;
      EXPECT_TRUE(allowed) << path << " should go through lib/host: " << line;
      ++inside;
    }
  }
  EXPECT_GT(inside, 20);
}

}  // namespace

}  // namespace muster
