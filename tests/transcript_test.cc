// Runs the golden files and the manual's examples. tools/update_goldens rewrites their output.

#include "tests/support/transcript.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "lib/host/file_io.h"
#include "tests/support/scratch.h"

namespace muster::testing {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> Transcripts() {
  std::vector<std::string> paths = {"README.md"};
  for (const char* folder : {"docs", "tests/golden"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() == ".md" || entry.path().extension() == ".txt")
        paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

class TranscriptTest : public ::testing::TestWithParam<std::string> {
 protected:
  TranscriptTest() {
    for (const fs::directory_entry& tool : fs::directory_iterator(project_ / "tools")) {
      fs::create_symlink(tool.path(),
                         binaries_.Path(tool.path().filename() == "muster"
                                            ? "muster"
                                            : "muster-" + tool.path().filename().string()));
    }
    for (const char* program : {"actionlint", "jq", "pytest"}) {
      fs::create_symlink(project_ / "../muster_test_tools/env/bin" / program,
                         binaries_.Path(program));
    }
  }

  // Like a checkout, it holds the examples.
  void StartFreshFolder() {
    folder_.emplace();
    fs::copy(project_ / "examples", folder_->Path("examples"), fs::copy_options::recursive);
    fs::create_directory(folder_->Path(".github"));
  }

  std::string Run(const std::string& command) const {
    return folder_->Shell(command,
                          {absl::StrCat("PATH=", binaries_.root(), ":/usr/local/bin:/usr/bin:/bin"),
                           "PROJECT=" + project_.string()});
  }

  fs::path project_ = fs::current_path();
  Scratch binaries_;
  std::optional<Scratch> folder_;
};

TEST_P(TranscriptTest, PrintsWhatItShows) {
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  const bool update = workspace != nullptr && std::getenv("MUSTER_UPDATE_GOLDENS") != nullptr;
  const std::string text = ReadFile(GetParam()).value();
  const std::vector<Step> steps =
      GetParam().ends_with(".md") ? ParseManual(text) : ParseGolden(text);
  ASSERT_FALSE(steps.empty());
  std::string updated;
  size_t copied = 0;
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::kFreshFolder) StartFreshFolder();
    if (step.kind == Step::Kind::kFile) folder_->Write(step.subject, step.body);
    if (step.kind != Step::Kind::kCommand) continue;
    const std::string output = Run(step.subject);
    if (!update)
      EXPECT_EQ(output, step.body) << GetParam() << ":" << step.line << ": " << step.subject;
    const size_t start = step.body.data() - text.data();
    updated.append(text, copied, start - copied).append(output);
    copied = start + step.body.size();
  }
  updated.append(text, copied);
  if (update && updated != text) std::ofstream(fs::path(workspace) / GetParam()) << updated;
}

INSTANTIATE_TEST_SUITE_P(All, TranscriptTest, ::testing::ValuesIn(Transcripts()),
                         [](const auto& test) {
                           return absl::StrReplaceAll(test.param,
                                                      {{"/", "_"}, {".", "_"}, {"-", "_"}});
                         });

}  // namespace

}  // namespace muster::testing
