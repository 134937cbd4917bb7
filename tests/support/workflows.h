// Writes small workflows, so that a test shows only the keys that it is about.

#ifndef MUSTER_TESTS_SUPPORT_WORKFLOWS_H_
#define MUSTER_TESTS_SUPPORT_WORKFLOWS_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/file_tree.h"

namespace muster::testing {

// Each of `keys` is a line of YAML. A job that calls no workflow gets a runner and a step, unless
// the keys give them.
inline std::string Job(std::string_view id, std::vector<std::string> keys = {}) {
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(keys, [&](const std::string& it) { return it.starts_with(key); });
  };
  if (!has("uses:") && !has("runs-on:")) keys.emplace_back("runs-on: ubuntu-latest");
  if (!has("uses:") && !has("steps:")) keys.emplace_back("steps: [run: make]");
  std::string text = absl::StrCat("  ", id, ":\n");
  for (const std::string& key : keys) absl::StrAppend(&text, "    ", key, "\n");
  return text;
}

inline std::string If(std::string_view condition) {
  return absl::StrCat("if: ${{ ", condition, " }}");
}

// The id of the first job is on line 3. `rest` holds further top-level keys, and comes last.
inline std::string Workflow(std::string_view on, std::string_view jobs,
                            std::string_view rest = "") {
  return absl::StrCat("on: ", on, "\njobs:\n", jobs, rest, "\n");
}

// The files of a repository with ci.yml and, if it is given, other.yml.
inline MemoryTree::Files Repository(const std::string& ci, const std::string& other = "") {
  MemoryTree::Files files = {{".github/workflows/ci.yml", ci}};
  if (!other.empty()) files[".github/workflows/other.yml"] = other;
  return files;
}

inline constexpr const char* kCallsOther = "uses: ./.github/workflows/other.yml";

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_WORKFLOWS_H_
