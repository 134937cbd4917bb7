// Tests that diff tells or names every key that differs, whatever else changes.

#include <algorithm>
#include <iterator>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/base/containers.h"
#include "lib/host/snapshot.h"
#include "lib/render/diff_report.h"
#include "lib/render/document.h"

namespace muster {
namespace {

// A key of the repository below, as it is written before and after an edit. A report that tells or
// names the edit has the `word`.
struct Key {
  std::string name;
  std::string before;
  std::string after;
  std::string word;
};

const std::vector<Key>& Keys() {
  static const auto* const kKeys = new std::vector<Key>{
      {"title", "name: Old", "name: Newtitle", "Newtitle"},
      {"branches", "[main]", "[main, newbranch]", "newbranch"},
      {"paths", "[docs/**]", "[docs/**, newpath/**]", "newpath"},
      {"cron", "0 1 * * *", "7 7 * * *", "7 7 * * *"},
      {"default", "false", "true", "rehearse"},
      {"options", "[a, lostoption]", "[a]", "lostoption"},
      {"group", "old", "newgroup", "newgroup"},
      {"env", "old", "newenv", "newenv"},
      {"permissions", "{contents: read}", "{contents: read, issues: write}", "issues"},
      {"guard", "if: github.repository == 'some/thing'", "", "some/thing"},
      {"event", "if: github.event_name == 'push'", "if: github.event_name == 'schedule'",
       "'schedule'"},
      {"needs", "needs: scan", "", "scan"},
      {"environment", "environment: lostenvironment", "", "lostenvironment"},
      {"axis", "[a, b]", "[newvalue, other]", "newvalue"},
      {"second axis", "", ", db: [newaxis]", "newaxis"},
      {"extra", "old", "newextra", "newextra"},
      {"parallel", "2", "47", "47"},
      {"runner", "old", "newrunner", "newrunner"},
      {"timeout", "5", "123", "123"},
      {"tolerance", "", "continue-on-error: true", "continue-on-error"},
      {"container", "old", "newimage", "newimage"},
      {"service", "old", "newservice", "newservice"},
      {"output", "old", "newoutput", "newoutput"},
      {"step", "make", "make all", "Compile"},
      {"version", "v1", "v99", "v99"},
      {"action", "one", "two", "prepare"},
      {"box", "small", "newbox", "newbox"},
      {"goal", "check", "newgoal", "newgoal"},
      {"secrets", "", "secrets: inherit", "inherit"},
      {"minutes", "5", "321", "321"},
      {"result", "old", "newresult", "newresult"},
  };
  return *kKeys;
}

constexpr std::string_view kCaller = R"(
<title>
on:
  push: {branches: <branches>, paths-ignore: <paths>}
  schedule: [cron: <cron>]
  workflow_dispatch:
    inputs: {rehearse: {type: boolean, default: <default>}, mode: {type: choice, options: <options>}}
concurrency: <group>
env: {A: <env>}
permissions: <permissions>
jobs:
  scan:
    <guard>
    runs-on: x
    outputs: {o: <output>}
    steps: [uses: ./.github/actions/prepare, uses: some/action@<version>]
  ship:
    <event>
    <needs>
    <environment>
    <tolerance>
    strategy: {max-parallel: <parallel>, matrix: {go: <axis><second axis>, include: [flags: <extra>]}}
    runs-on: <runner>
    timeout-minutes: <timeout>
    container: <container>
    services: {db: {image: <service>}}
    steps: [{name: Compile, run: <step>}]
  call:
    uses: ./.github/workflows/called.yml
    with: {box: <box>, goal: <goal>}
    <secrets>
)";

constexpr std::string_view kCalled = R"(
on:
  workflow_call:
    inputs: {box: {type: string}, goal: {type: string}, minutes: {type: number, default: <minutes>}}
    outputs: {o: {value: <result>}}
jobs:
  work:
    runs-on: ${{ inputs.box }}
    timeout-minutes: ${{ inputs.minutes }}
    steps: [run: 'make ${{ inputs.goal }}']
)";

Snapshot RepositoryWith(std::span<const Key> edited) {
  std::vector<std::pair<std::string, std::string>> texts;
  for (const Key& key : Keys())
    texts.emplace_back("<" + key.name + ">",
                       FindByName(edited, key.name) != nullptr ? key.after : key.before);
  return SnapshotOfFiles(
      {{".github/workflows/ci.yml", absl::StrReplaceAll(kCaller, texts)},
       {".github/workflows/called.yml", absl::StrReplaceAll(kCalled, texts)},
       {".github/actions/prepare/action.yml",
        absl::StrReplaceAll("runs: {using: composite, steps: [{shell: bash, run: <action>}]}",
                            texts)}});
}

void ExpectAllTold(std::span<const Key> edited) {
  api::Log log;
  const auto result = api::Diff({RepositoryWith({}), RepositoryWith(edited)},
                                {.project = {.repository = "some/thing"}}, log)
                          .value();
  ASSERT_TRUE(result->report->omissions.empty());
  const std::string text = render::ToText(
      render::DiffDocument(*result->report, {}, {}, /*for_comment=*/false), /*color=*/false);
  // The table of scenarios does not count.
  const std::string opening = text.substr(0, text.find("\nevent "));
  for (const Key& key : edited)
    EXPECT_THAT(opening, ::testing::HasSubstr(key.word))
        << "of " << absl::StrJoin(NamesOf(edited), ", ");
}

TEST(EveryKey, IsToldOrNamedAlone) {
  for (const Key& key : Keys()) ExpectAllTold({&key, 1});
}

TEST(EveryKey, IsToldOrNamedWhateverElseChanges) {
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::vector<Key> edited;
    std::ranges::sample(Keys(), std::back_inserter(edited), 2 + seed % 12, random);
    ExpectAllTold(edited);
  }
}

}  // namespace

}  // namespace muster
