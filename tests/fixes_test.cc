// Applies every fix to the examples of docs/checks.md and tests/golden/fixes.txt.

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/time/civil_time.h"
#include "gtest/gtest.h"
#include "lib/api/fix_tool.h"
#include "lib/api/inputs.h"
#include "lib/api/trial_edit.h"
#include "lib/api/validate_tool.h"
#include "lib/base/file_tree.h"
#include "lib/base/patch.h"
#include "lib/checks/check.h"
#include "lib/checks/finding_list.h"
#include "lib/edit/fix_outcome.h"
#include "lib/edit/verdict.h"
#include "lib/host/file_io.h"
#include "lib/host/snapshot.h"
#include "re2/re2.h"
#include "tests/support/transcript.h"

namespace muster::testing {
namespace {

struct Example {
  std::string title;
  MemoryTree::Files files = {{"examples/executorch/muster.txtpb", ""}};
  api::ValidateOptions options = {.today = absl::CivilDay(2026, 12, 1)};
};

void AddExamples(const std::vector<Step>& steps, std::vector<Example>& examples) {
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::kFreshFolder) examples.push_back({step.subject});
    if (step.kind == Step::Kind::kFile) examples.back().files[step.subject] = step.body;
    if (std::string name; RE2::PartialMatch(step.subject, R"(--required-check (\w+))", &name))
      examples.back().options.required.names = {name};
  }
}

// The labels of the manual, such as "Fix (safe)", by check.
using Kinds = std::map<std::string, std::set<std::string>>;

void FixUntilNothingChanges(Example example, Kinds& kinds) {
  SCOPED_TRACE(example.title);
  api::Log log;
  const auto result =
      api::ApplyFixes(SnapshotOfFiles(example.files), example.options, true, log).value();
  EXPECT_LT(result.rounds.size(), 12);
  EXPECT_EQ(
      api::CheckNothingNew(result.rounds[0]->findings, result.rounds.back()->findings).message(),
      "");
  for (const checks::Finding& it : result.left->findings.open)
    EXPECT_EQ(it.fix, nullptr) << it.message;
  for (const edit::FixOutcome& it : result.refused) ADD_FAILURE() << it.refusal.message();
  for (const edit::FixOutcome& it : result.applied) {
    kinds[it.finding.check].insert(it.finding.fix->safe ? "Fix (safe)" : "Fix (unsafe)");
    EXPECT_FALSE(it.finding.fix->safe && it.effect != nullptr &&
                 edit::ChangesTheListOfJobs(*it.effect))
        << it.finding.message;
    for (const checks::Finding& left : result.left->findings.open)
      EXPECT_FALSE(left.check == it.finding.check && left.subject == it.finding.subject)
          << left.message;
  }
  for (const FileChange& it : result.changes) example.files[it.path] = it.after;
  EXPECT_TRUE(
      api::ApplyFixes(SnapshotOfFiles(example.files), example.options, true, log)->changes.empty());
}

TEST(Fixes, EndWithNothingWorseAndAreAsTheManualSays) {
  const std::string manual = ReadFile("docs/checks.md").value();
  const std::string golden = ReadFile("tests/golden/fixes.txt").value();
  std::vector<Example> examples;
  AddExamples(ParseManual(manual), examples);
  AddExamples(ParseGolden(golden), examples);
  Kinds kinds;
  for (const Example& it : examples) {
    if (!it.title.starts_with("Refused")) FixUntilNothingChanges(it, kinds);
  }
  for (const checks::Check* check : checks::AllChecks()) {
    const std::string name(check->name);
    std::string_view section = std::string_view(manual).substr(manual.find("## " + name + "\n"));
    section = section.substr(0, section.find("```"));
    std::set<std::string> said;
    for (const char* label : {"Fix (safe)", "Fix (unsafe)", "No fix."}) {
      if (absl::StrContains(section, label)) said.insert(label);
    }
    EXPECT_EQ(said, kinds.contains(name) ? kinds[name] : std::set<std::string>{"No fix."}) << name;
  }
}

}  // namespace
}  // namespace muster::testing
