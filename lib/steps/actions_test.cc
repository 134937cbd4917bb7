#include "lib/steps/actions.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "lib/base/changes.h"
#include "lib/base/source.h"
#include "lib/expr/json.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/change_filter.h"

namespace muster::steps {
namespace {

using expr::Value;

Value Json(std::string_view text) { return expr::ParseJson(text).value(); }

class KnownActionTest : public testing::Test {
 protected:
  // `line` is what follows `uses:`.
  std::optional<ActionResult> Call(const std::string& line, std::string_view inputs) const {
    const SourceFile* filters =
        sources_.Add(std::make_shared<SourceFile>("f.yml", "a: a/**\nb: b/**\n"));
    const SourceFile* list =
        sources_.Add(std::make_shared<SourceFile>("list", "# (\na/*.c\n\ntop\n"));
    const auto read = [&](const std::string& path) -> const SourceFile* {
      if (path == "list") return list;
      return path == "f.yml" ? filters : nullptr;
    };
    expr::Object with = Json(inputs).object();
    if (!base_.is_null()) with.Set("base", base_);
    const SourceFile& file = *sources_.Add(std::make_shared<SourceFile>("ci.yml", line));
    return RunKnownAction({line.substr(0, line.find(' ')), Location::AtOffset(file, 0), with,
                           github_, files_.get(), read});
  }

  // Its text, or when it is 'true', or "nothing".
  std::string Output(const std::string& line, std::string_view inputs,
                     std::string_view name) const {
    const std::optional<ActionResult> result = Call(line, inputs);
    if (!result) return "nothing";
    const Value* value = result->outputs.Find(name);
    if (value == nullptr) return "unset";
    if (value->is_string()) return value->string();
    return expr::Equals(*value, Value::String("true")).ToString();
  }

  const std::string paths_ = "dorny/paths-filter@v4";
  const std::string changed_ = "tj-actions/changed-files@v47";
  mutable SourceStore sources_;
  Value base_;  // The input `base`, which JSON cannot give if it is unknown.
  Value github_ = Json("{event_name: 'pull_request'}");
  SharedChanges files_ = ModifiedFiles(std::vector<std::string>{"a/y z.md", "a/x.c", "top"});
};

TEST_F(KnownActionTest, PathsFilterGivesFlagsAndLists) {
  EXPECT_EQ(Output(paths_, "{filters: './f.yml'}", "changes"), R"(["a"])");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', 'list-files': 'Shell'}", "a_files"),
            "a/x.c 'a/y z.md'");
  EXPECT_EQ(Output(paths_, "{filters: 'a: [added: a/**]'}", "a"), "false");
}

TEST_F(KnownActionTest, FiltersKnowTheKindsOfChange) {
  files_ = std::make_shared<Changes>(ChangeKinds{{"a", ChangeKind::kModified},
                                                 {"b", ChangeKind::kDeleted},
                                                 {"c", ChangeKind::kAdded},
                                                 {"from", ChangeKind::kRenamedFrom},
                                                 {"to", ChangeKind::kRenamedTo}});
  constexpr std::string_view kRules =
      R"({filters: 'n: [added: "**"]\no: [deleted: "**"]', 'list-files': 'csv'})";
  EXPECT_EQ(Output(paths_, kRules, "n_files"), "c,to");
  EXPECT_EQ(Output(paths_, kRules, "o_files"), "b,from");
  EXPECT_EQ(Output(changed_, "{}", "all_changed_files"), "c a to");
  EXPECT_EQ(Output(changed_, "{}", "all_modified_files"), "c a to b");
  EXPECT_EQ(Output(changed_, "{files: 'b'}", "any_changed"), "false");
  EXPECT_EQ(Output(changed_, "{files: 'b'}", "only_deleted"), "true");
  EXPECT_EQ(Output(changed_, "{files: 'from'}", "any_modified"), "false");
  EXPECT_EQ(
      Output(changed_, "{output_renamed_files_as_deleted_and_added: 'true'}", "deleted_files"),
      "b from");
}

TEST_F(KnownActionTest, ReleasesDifferInWhatTheyGive) {
  EXPECT_EQ(Output(changed_, "{}", "any_added"), "false");
  EXPECT_EQ(Output("tj-actions/changed-files@v46", "{}", "any_added"), "unset");
  constexpr std::string_view kRepeated =
      "{files_yaml: 'a: top', files_yaml_from_source_file: 'f.yml'}";
  EXPECT_EQ(Output("tj-actions/changed-files@v45", kRepeated, "a_all_changed_files_count"), "2");
  EXPECT_EQ(Output("tj-actions/changed-files@v45.0.3", kRepeated, "a_all_changed_files_count"),
            "3");
  const std::string fork = "step-security/changed-files@" + std::string(40, 'a');
  EXPECT_EQ(Output(fork + " # v47.0.5", "{}", "any_changed"), "true");
  EXPECT_EQ(Output(fork + " # v46", "{}", "any_changed"), "nothing");
  EXPECT_EQ(Output(fork, "{}", "any_changed"), "nothing");
}

TEST_F(KnownActionTest, ABareListOfFiltersIsNumbered) {
  EXPECT_EQ(Output(paths_, R"({filters: '- b/**\n- a/**'})", "changes"), R"(["1"])");
}

TEST_F(KnownActionTest, AReasonIsAtItsFilter) {
  std::string said;
  for (const auto& [output, reason] :
       Call(paths_, "{filters: 'f.yml'}").value_or(ActionResult()).reasons) {
    if (output == "b") said += reason.location.FileAndLine() + " " + reason.text;
  }
  EXPECT_EQ(said, "f.yml:2 no changed file matches filter 'b'");
}

TEST_F(KnownActionTest, WhatFailsOrIsNotModelledGivesNothing) {
  for (const char* inputs : {"{filters: 'absent.yml'}", "{filters: 'a: 1'}", "{filters: 'a: x|y'}",
                             "{filters: 'f.yml', base: 'HEAD'}", "{filters: 'f.yml', novel: 'x'}"})
    EXPECT_EQ(Output(paths_, inputs, "a"), "nothing") << inputs;
  for (const char* uses :
       {"dorny/paths-filter@v5", "dorny/paths-filter@master", "example/paths-filter@v4"})
    EXPECT_EQ(Output(uses, "{filters: 'f.yml'}", "a"), "nothing") << uses;
  EXPECT_EQ(Output(changed_, "{json: 'yes'}", "any_changed"), "nothing");
}

TEST_F(KnownActionTest, ACommitIsTheVersionInItsCommentOrElseAllOfThem) {
  const std::string uses = "dorny/paths-filter@" + std::string(40, 'a');
  const char* inputs = "{filters: 'a: [a/**, top]', 'predicate-quantifier': 'every'}";
  EXPECT_EQ(Output(uses + " # v2.11.1", inputs, "a"), "true");
  EXPECT_EQ(Output(uses + " # pin@v3.0.2", inputs, "a"), "false");
  EXPECT_EQ(Output(uses + " # 9.0.0", inputs, "a"), "nothing");
  EXPECT_TRUE(Output(uses, inputs, "a").starts_with("by_version("));
  EXPECT_EQ(Output(uses, "{filters: 'f.yml'}", "a"), "true");
}

TEST_F(KnownActionTest, OnlyAPushToTheBaseIsComparedAsAPush) {
  github_ = Json(
      "{event_name: 'push', ref: 'refs/heads/x', ref_name: 'x', ref_type: 'branch',"
      " event: {repository: {default_branch: 'main'}}}");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', base: 'x'}", "a"), "true");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml'}", "a"),
            "touches('a/**' among the files that paths-filter compares)");
  EXPECT_EQ(Output(changed_, "{files: 'a/'}", "any_changed"), "true");
}

TEST_F(KnownActionTest, ChangedFilesAppliesPatternsInOrder) {
  EXPECT_EQ(Output(changed_, R"({files: 'top\na/\n!**/*.md'})", "all_changed_files"), "top a/x.c");
  EXPECT_EQ(Output(changed_, "{dir_names: 'true', matrix: 'true'}", "all_changed_files"),
            R"(["a","."])");
  EXPECT_EQ(Output(changed_, "{files_yaml_from_source_file: 'f.yml'}", "changed_keys"), "a");
  EXPECT_EQ(Output(changed_, "{files_yaml_from_source_file: 'f.yml'}", "any_changed"), "unset");
}

TEST_F(KnownActionTest, UnknownFilesGiveATermForEachPattern) {
  files_ = nullptr;
  EXPECT_EQ(Output(paths_, "{filters: 'a: [x/**, added: y]'}", "a"),
            "touches('x/**') || touches(added: 'y')");
  EXPECT_EQ(Output(changed_, R"({files: 'x/\n!x/y\nz'})", "any_changed"),
            "any_changed('x/**', '!x/y') || any_changed('z')");
}

TEST_F(KnownActionTest, AChangeOfTypeIsNoModification) {
  files_ = std::make_shared<Changes>(ChangeKinds{{"a", ChangeKind::kTypeChanged}});
  EXPECT_EQ(Output(paths_, "{filters: 'a: [modified: a]'}", "a"), "false");
  EXPECT_EQ(Output(paths_, "{filters: 'a: [a]'}", "a"), "true");
  EXPECT_EQ(Output(changed_, "{}", "type_changed_files"), "a");
  EXPECT_EQ(Output(changed_, "{}", "all_changed_files"), "");
}

TEST_F(KnownActionTest, PathsFilterQuotesNames) {
  files_ = ModifiedFiles(std::vector<std::string>{"a/it's $x", "a/o'c d"});
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', 'list-files': 'shell'}", "a_files"),
            R"(a/it\''s $x' "a/o'c d")");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', 'list-files': 'escape'}", "a_files"),
            R"(a/it\'s\ \$x a/o\'c\ d)");
}

TEST_F(KnownActionTest, WhatPathsFilterComparesDependsOnTheEvent) {
  constexpr std::string_view kOther = "touches('a/**' among the files that paths-filter compares)";
  github_ = Json("{event_name: 'pull_request_target'}");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml'}", "a"), "true");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', token: ''}", "a"), "nothing");
  github_ = Json("{event_name: 'merge_group'}");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml'}", "a"), "true");
  EXPECT_EQ(Output("dorny/paths-filter@v3", "{filters: 'f.yml'}", "a"), kOther);
  github_ = Json("{event_name: 'push', ref_type: 'branch', event: {before: 'abc'}}");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', base: 'abc'}", "a"), "true");
}

TEST_F(KnownActionTest, AnUnknownBaseMayBeHeadUnlessItIsFromTheEvent) {
  for (const std::string name : {"github.base_ref", "vars.BASE"}) {
    base_ = expr::NewUnknownText({name});
    EXPECT_EQ(Output(paths_, "{filters: 'f.yml'}", "a"), name == "vars.BASE" ? "nothing" : "true");
  }
}

TEST_F(KnownActionTest, ChangedFilesShapesItsLists) {
  EXPECT_EQ(Output(changed_, "{separator: ','}", "all_changed_files"), "a/x.c,a/y z.md,top");
  EXPECT_EQ(Output(changed_, "{files_from_source_file: 'list'}", "all_changed_files"), "a/x.c top");
  files_ = ModifiedFiles(std::vector<std::string>{"a/b/c/d", "a/b/e"});
  EXPECT_EQ(Output(changed_, "{dir_names: 'true', dir_names_max_depth: '2'}", "all_changed_files"),
            "a/b");
}

TEST_F(KnownActionTest, ChangedFilesGivesNothingForWhatIsNotModelled) {
  for (const char* inputs : {"{dir_names_max_depth: 'deep'}", "{separator: ''}", "{files: 'x|y'}",
                             "{files_yaml: 'a: x|y'}", "{files_from_source_file: 'absent'}"})
    EXPECT_EQ(Output(changed_, inputs, "any_changed"), "nothing") << inputs;
  EXPECT_EQ(Output("tj-actions/changed-files@v40.0.0", "{use_rest_api: 'true'}", "any_changed"),
            "nothing");
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', 'predicate-quantifier': 'most'}", "a"), "nothing");
  files_ = ModifiedFiles(std::vector<std::string>{"é"});
  EXPECT_EQ(Output(changed_, "{}", "any_changed"), "nothing");
  EXPECT_EQ(Output(changed_, "{quotepath: 'false'}", "any_changed"), "true");
}

TEST_F(KnownActionTest, ChangedFilesWithItsOwnBaseComparesOtherFiles) {
  EXPECT_TRUE(absl::StrContains(Output(changed_, "{base_sha: 'abc'}", "any_changed"),
                                "among the files that changed-files compares"));
}

TEST_F(KnownActionTest, AnEmptyListOfKeysMayBeUnset) {
  const ActionResult result =
      Call(changed_, "{files_yaml: 'b: b/**', json: 'true'}").value_or(ActionResult());
  const Value* keys = result.outputs.Find("changed_keys");
  ASSERT_NE(keys, nullptr);
  const expr::Condition is_list = expr::Equals(*keys, Value::String("[]"));
  EXPECT_FALSE(is_list.known());
  EXPECT_TRUE((is_list | expr::Equals(*keys, Value::String(""))).Decided().is_true());
}

TEST_F(KnownActionTest, UnknownFilesGiveAnUnknownList) {
  files_ = nullptr;
  EXPECT_EQ(Output(paths_, "{filters: 'f.yml', 'list-files': 'json'}", "a_files"),
            "touched_json('a/**') == 'true'");
}

TEST_F(KnownActionTest, VeryManyPatternsWithAnExclusionAreOneTerm) {
  files_ = nullptr;
  std::vector<std::string> patterns;
  for (size_t i = 0; i < kMostPatternsApart; ++i) patterns.push_back(absl::StrCat("p", i));
  const std::string quoted = absl::StrCat("'", absl::StrJoin(patterns, "'; '"), "'");
  EXPECT_EQ(Output(changed_, absl::StrCat("{files: '", absl::StrJoin(patterns, "\\n"), "\\n!x'}"),
                   "any_changed"),
            absl::StrCat("any_changed(", quoted, "; '!x')"));
  EXPECT_EQ(Output(paths_,
                   absl::StrCat("{'predicate-quantifier': 'some-with-excludes', filters: 'a: [",
                                absl::StrJoin(patterns, ", "), ", \"!x\"]'}"),
                   "a"),
            absl::StrCat("touches(", quoted, ", '!x')"));
}

}  // namespace
}  // namespace muster::steps
