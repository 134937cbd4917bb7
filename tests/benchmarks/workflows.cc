// usage: workflows BEFORE AFTER [FLAG...]
// Compares the release's validate and diff with actionlint on AFTER, a later tree of the same
// repository as BEFORE, and times --fix and the language server there. The flags go to validate and
// diff. Paths must be absolute.

#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "tests/benchmarks/keystrokes.h"
#include "tests/benchmarks/measure.h"
#include "tests/support/scratch.h"

namespace muster::testing {
namespace {

void CopyWorkflows(const std::string& repository, const Scratch& folder) {
  folder.Shell(absl::StrCat("cp -RL '", repository, "/.github' . && git init -q"));
}

std::string Ratio(const Measurement& a, const Measurement& b, std::string_view what) {
  return absl::StrFormat("%.2f x %s", a.milliseconds / b.milliseconds, what);
}

void Run(const std::string& old_tree, const std::string& new_tree, const CommandLine& flags) {
  const Scratch before;
  const Scratch after;
  const Scratch edited;
  CopyWorkflows(old_tree, before);
  CopyWorkflows(new_tree, after);
  CopyWorkflows(new_tree, edited);
  edited.Shell(
      "grep -l 'timeout-minutes: [0-9]' .github/workflows/* | sed -n 1p |"
      "xargs sed -i 's/timeout-minutes: /&1/'");
  // In Bazel's own folders, each library is behind several links, and loads more slowly.
  const Scratch installed;
  installed.Shell(absl::StrCat("tar -xzf '", Runfile("muster.tar.gz"), "'"));
  const std::string prefix = installed.root() + "/bin/muster-";
  const auto tool = [&](const char* name, CommandLine arguments) {
    arguments.insert(arguments.begin(), prefix + name);
    Append(arguments, flags);
    return arguments;
  };
  const std::vector<Measurement> m =
      Measure(after.root(),
              {{Runfile("../muster_test_tools/env/bin/actionlint"), "-shellcheck=", "-pyflakes="},
               tool("validate", {}),
               tool("diff", {after.root(), edited.root()}),
               tool("diff", {before.root(), after.root()}),
               {prefix + "diff", "--version"}},
              /*rounds=*/31);
  PrintRow("actionlint", m[0]);
  PrintRow("validate", m[1], Ratio(m[1], m[0], "actionlint"));
  PrintRow("diff, one edit", m[2], Ratio(m[2], m[0], "actionlint"));
  PrintRow("diff, two trees", m[3], Ratio(m[3], m[0], "actionlint"));
  PrintRow("diff --version", m[4]);
  std::vector<Measurement> fixes;
  for (int round = 0; round < 5; ++round) {
    const Scratch fixed;
    CopyWorkflows(new_tree, fixed);
    Append(fixes, Measure(fixed.root(), {tool("validate", {"--fix"})}, /*rounds=*/1));
  }
  PrintRow("validate --fix", MedianAndPeak(fixes));
  for (const int count : {100, 1000})
    PrintRow(absl::StrCat("lsp, each of ", count, " keystrokes"),
             MeasureKeystrokes(prefix + "lsp", after.root(), count));
}

}  // namespace

}  // namespace muster::testing

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: workflows BEFORE AFTER [FLAG...]\n";
    return 2;
  }
  muster::testing::Run(argv[1], argv[2], {argv + 3, argv + argc});
}
