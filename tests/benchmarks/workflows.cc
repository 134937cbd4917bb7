// usage: workflows REPOSITORY [FLAG...]
// Compares the release's validate and diff with actionlint on a repository, and on ten times its
// workflows. The flags go to both tools. Paths must be absolute.

#include <cstddef>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "tests/benchmarks/measure.h"
#include "tests/support/scratch.h"

namespace muster::testing {
namespace {

// Each copy calls its own reusable workflows, so that nothing is shared between copies.
void WriteCopies(const std::string& repository, int copies, const Scratch& folder,
                 std::string_view first_line = "") {
  const DirectoryTree files(repository);
  const std::vector<std::string> names = NamesOf(files.List(".github/workflows").value());
  for (int copy = 0; copy < copies; ++copy) {
    const std::string prefix = absl::StrCat(".github/workflows/", copy, "-");
    for (const std::string& name : names) {
      folder.Write(prefix + name,
                   absl::StrCat(first_line,
                                absl::StrReplaceAll(files.Read(".github/workflows/" + name).value(),
                                                    {{"./.github/workflows/", "./" + prefix}})));
    }
  }
  folder.Shell("git init -q");
}

std::string Ratio(const Measurement& a, const Measurement& b, std::string_view what) {
  return absl::StrFormat("%.2f x %s", a.milliseconds / b.milliseconds, what);
}

void Run(const std::string& repository, const CommandLine& flags) {
  const Scratch once;
  const Scratch edited;
  const Scratch tenfold;
  const Scratch tenfold_edited;
  constexpr std::string_view kEdit = "# No file of a diff is the same on both sides.\n";
  WriteCopies(repository, 1, once);
  WriteCopies(repository, 1, edited, kEdit);
  WriteCopies(repository, 10, tenfold);
  WriteCopies(repository, 10, tenfold_edited, kEdit);
  // In Bazel's own folders, each library is behind several links, and loads more slowly.
  const Scratch installed;
  installed.Shell(absl::StrCat("tar -xzf '", Runfile("muster.tar.gz"), "'"));
  const std::string prefix = installed.root() + "/bin/muster-";
  const auto tool = [&](const char* name, CommandLine arguments) {
    arguments.insert(arguments.begin(), prefix + name);
    Append(arguments, flags);
    return arguments;
  };
  const std::string gather = prefix + "gather";
  const std::vector<Measurement> m = Measure(
      once.root(),
      {{Runfile("../muster_test_tools/env/bin/actionlint"), "-shellcheck=", "-pyflakes="},
       tool("validate", {}),
       tool("diff", {once.root(), edited.root()}),
       tool("validate", {"--repo", tenfold.root()}),
       tool("diff", {tenfold.root(), tenfold_edited.root()}),
       {gather, "--version"},
       {gather, "--catalog", Runfile("examples/executorch/muster.txtpb"), "-e", "schedule"}},
      /*rounds=*/101);
  PrintRow("actionlint", m[0]);
  PrintRow("validate", m[1], Ratio(m[1], m[0], "actionlint"));
  PrintRow("diff", m[2], Ratio(m[2], m[0], "actionlint"));
  for (const size_t i : {1, 2}) {
    PrintRow(i == 1 ? "validate, ten times the workflows" : "diff, ten times the workflows",
             m[i + 2],
             absl::StrFormat("%s, %.2f x the memory", Ratio(m[i + 2], m[i], "the time"),
                             m[i + 2].peak_megabytes / m[i].peak_megabytes));
  }
  PrintRow("gather --version", m[5]);
  PrintRow("gather", m[6], absl::StrFormat("%+.1f ms", m[6].milliseconds - m[5].milliseconds));
}

}  // namespace

}  // namespace muster::testing

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: workflows REPOSITORY [FLAG...]\n";
    return 2;
  }
  muster::testing::Run(argv[1], {argv + 2, argv + argc});
}
