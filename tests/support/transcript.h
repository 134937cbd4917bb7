#ifndef MUSTER_TESTS_SUPPORT_TRANSCRIPT_H_
#define MUSTER_TESTS_SUPPORT_TRANSCRIPT_H_

#include <string>
#include <string_view>
#include <vector>

namespace muster::testing {

// One step of a shell transcript.
struct Step {
  enum class Kind { kFreshFolder, kFile, kCommand };

  Kind kind = Kind::kFreshFolder;
  std::string subject;    // The path or the command.
  std::string_view body;  // The file's content or the expected output, within the parsed text.
  int line = 0;
};

// In a golden file, "=== title" starts a case in a fresh folder, "--- path" a file and "$ " a
// command. A command goes on while its lines end in a backslash.
std::vector<Step> ParseGolden(std::string_view text);

// In Markdown, `console` blocks hold commands, and a block that opens with "# some/path" is a file.
// Each "## " heading starts in a fresh folder.
std::vector<Step> ParseManual(std::string_view text);

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_TRANSCRIPT_H_
