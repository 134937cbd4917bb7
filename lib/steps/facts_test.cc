#include "lib/steps/facts.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/expr/value.h"
#include "lib/steps/actions.h"
#include "lib/steps/script_syntax.h"
#include "lib/workflow/template.h"

namespace muster::steps {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

StepFacts FactsOf(std::string_view script) {
  return AnalyzeScript({.constant = expr::Value::String(script)});
}

// With ? for each hole.
std::string Shown(const Word& word) { return absl::StrReplaceAll(word.text, {{"\x01", "?"}}); }

std::vector<std::string> Shown(const std::vector<Assignment>& all) {
  return Mapped(all,
                [](const Assignment& it) { return absl::StrCat(it.name, "=", Shown(it.value)); });
}

std::string Tested(std::string_view script) {
  return JoinMapped(FactsOf(script).tested, " ", [](const Word& it) { return Shown(it); });
}

TEST(FactsTest, FindsCommandsInEveryConstruct) {
  for (const char* script :
       {"for a in 1 2; do make; done", "while read -r a; do make; done <list",
        "case $A in (a|b) make ;; *) ;; esac", "f() { make; }", "function f {\n make\n}",
        "(cd a && make) &", "a=$(b \"$(make)\")", "a=`make`", "diff <(make) b", "a=(1 $(make))",
        "echo ${A:-$(make)} $((1 + (2))) $? \\$", "cat <<E\n\"$(make)\"\nE\ntrue",
        "cat <<A <<'B'\na\nA\n)\nB\nmake", "if [[ ( $A =~ ^(a|b)$ ) ]]; then make; fi >log",
        "if (( a > 1 )); then A=1 make &>/dev/null; fi"}) {
    const StepFacts facts = FactsOf(script);
    EXPECT_TRUE(Contains(facts.commands, "make", [](const auto& it) { return it.words[0].text; }))
        << script;
    EXPECT_TRUE(facts.runs_programs) << script;
  }
}

TEST(FactsTest, SaysWhatIsBeyondTheParser) {
  for (const std::string& script :
       std::vector<std::string>{"if ($a -eq 1) { exit 1 }", "echo 'a", "cat <<E\na", "case a in",
                                "echo ${a", "for", "a=(", "f()", std::string(5000, '(')}) {
    const StepFacts facts = FactsOf(script);
    EXPECT_FALSE(facts.is_understood) << script;
    EXPECT_TRUE(facts.can_fail) << script;
  }
}

TEST(FactsTest, TheBasicGrammarRefusesWhatCannotBeFollowed) {
  for (const char* script :
       {"for a in b; do c; done", "while a; do b; done", "case a in a) b;; esac", "(a)", "a &",
        "f() { a; }", "cat <<E\nE", "echo $?", "a=(b)", "echo `a`", "a # \x01", "time a"}) {
    EXPECT_FALSE(ParseScript(script)) << script;
    EXPECT_TRUE(ParseScript(script, Grammar::kFull)) << script;
  }
}

TEST(FactsTest, ListsWhatIsWritten) {
  const StepFacts facts = FactsOf(R"(v=no
echo "a=$v" >> "$GITHUB_OUTPUT"
{ printf 'b=%s\n' 2; } | tee -a $GITHUB_OUTPUT log
cat >> $GITHUB_ENV <<E
C=3
E
./more >> $GITHUB_ENV <in
echo d=4)");
  EXPECT_THAT(Shown(facts.outputs), ElementsAre("a=?", "b=2", "a=no"));
  EXPECT_THAT(Shown(facts.exports), ElementsAre("C=3", "=?"));
  EXPECT_THAT(Mapped(facts.files_written, &Word::text), ElementsAre("log"));
  EXPECT_THAT(Mapped(facts.files_read, &Word::text), ElementsAre("in"));
  EXPECT_THAT(facts.variables_read, ElementsAre("GITHUB_ENV", "GITHUB_OUTPUT", "v"));
}

TEST(FactsTest, WhatIsOnlyPrintedIsNotTested) {
  EXPECT_THAT(Tested("a=x; echo $a | tee -a $GITHUB_STEP_SUMMARY # y"), IsEmpty());
  EXPECT_EQ(Tested("a=x; b=$a; c=z; [ $b = y ]"), "[ ? = y ] ? x");
  EXPECT_EQ(Tested("echo x | grep y"), "grep y echo x");
}

TEST(FactsTest, TellsWhetherAScriptCanFail) {
  for (const char* script :
       {"echo a; exit 0", "if [ a = b ]; then echo c; fi", "make || true", "set -e; a=b"})
    EXPECT_FALSE(FactsOf(script).can_fail) << script;
  for (const char* script : {"make", "[ a = b ] && echo c", "a=$(make)", "make || exit $?"})
    EXPECT_TRUE(FactsOf(script).can_fail) << script;
  EXPECT_TRUE(FactsOf("a | jq -e .b").asserts);
  EXPECT_FALSE(FactsOf("if test a; then make; fi").asserts);
}

StepFacts FactsOfStep(std::string_view script) {
  return AnalyzeStep({.run = workflow::Template{.constant = expr::Value::String(script)}});
}

TEST(FactsTest, NoticesAPipeThatCanHideAFailure) {
  for (const char* script :
       {"make | tee log", "make 2>&1 | sort | tee -a log", "{ make; } | tee log"})
    EXPECT_TRUE(FactsOfStep(script).pipes_into_tee) << script;
  for (const char* script :
       {"echo a | tee log", "make | tee log || true", "make | tee log | grep ok",
        "set -o pipefail; make | tee log", "make | tee log; exit ${PIPESTATUS[0]}"})
    EXPECT_FALSE(FactsOfStep(script).pipes_into_tee) << script;
}

TEST(FactsTest, ListsWhatIsAskedOfGitHub) {
  const auto makes = [](std::string_view script) {
    return Mapped(FactsOfStep(script).requests, &Request::makes);
  };
  using enum Request::Makes;
  EXPECT_THAT(makes("git push; git push origin --tags"), ElementsAre(kNothing, kTag));
  EXPECT_THAT(makes("gh release create v1; gh release create v2 --draft"),
              ElementsAre(kRelease, kNothing));
  EXPECT_THAT(
      makes("echo git push; git push --dry-run; git push $URL; git push -f a@b:c; gh release view"),
      IsEmpty());
  EXPECT_TRUE(FactsOfStep("git remote set-url origin $URL").may_log_git_in);
  EXPECT_FALSE(FactsOfStep("git config user.name a").may_log_git_in);
}

TEST(ActionTableTest, OnlyChecksGuessFromTheNameOfAFork) {
  EXPECT_EQ(RoleOf("Step-Security/Changed-Files@v47"), Role::kChangedFiles);
  EXPECT_TRUE(CanBeLeftOut("step-security/changed-files@v47"));
  EXPECT_EQ(RoleOf("any/paths-filter@v3"), Role::kPathsFilter);
  EXPECT_FALSE(CanBeLeftOut("any/paths-filter@v3"));
  EXPECT_EQ(RoleOf("./paths-filter"), Role::kOther);
}

}  // namespace
}  // namespace muster::steps
