// Models two actions that decide whether to skip jobs: ci-trigger and skip-duplicate-actions.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/actions.h"
#include "lib/steps/change_filter.h"
#include "lib/steps/masks.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Value;

std::optional<std::string> CommitSubject(const ActionCall& call) {
  if (const expr::Value message = GithubValue(call, "event.head_commit.message");
      message.is_string()) {
    const std::string subject = message.string().substr(0, message.string().find("\n\n"));
    // git would join the lines.
    return absl::StrContains(subject, '\n') ? std::nullopt : std::optional(subject);
  }
  // Only an ordinary pull request has a known title, and its commits hold no keyword.
  const bool ordinary = IsText(GithubValue(call, "event_name"), "pull_request") &&
                        GithubValue(call, "event.pull_request.title").is_string();
  return ordinary ? std::optional<std::string>("") : std::nullopt;
}

std::optional<ActionResult> RunCiTrigger(const ActionCall& call, Version /*version*/) {
  const expr::Value* keyword = call.inputs.Find("keyword");
  const std::optional<std::string> subject = CommitSubject(call);
  // The action pastes the keyword into a script, without quotes.
  static constexpr LazyRE2 kOneWord = {R"([\w\[][\w\]-]*)"};
  if (!subject || keyword == nullptr || !keyword->is_string() ||
      !RE2::FullMatch(keyword->string(), *kOneWord))
    return std::nullopt;
  ActionResult result;
  result.outputs.Set("trigger-found", TrueOrFalse(absl::StrContains(*subject, keyword->string())));
  return result;
}

}  // namespace

ActionModel CiTriggerModel() {
  return {
      .spans = {{{1, 2, 0}, {1, 2, 1}}},
      .refs = {{"74ddc46fc6", {1, 2, 0}}, {"10cd2bfec3", {1, 2, 1}}},
      .run = RunCiTrigger,
  };
}

namespace {

constexpr Version kWithMergeGroups = {5, 3, 1};

// Reads an input that holds a JSON list of strings.
std::optional<std::vector<std::string>> ListOf(const ActionCall& call, const char* name,
                                               const char* fallback = "[]") {
  const std::string text = InputText(call.inputs, name);
  const Value list = expr::ParseJson(text.empty() ? fallback : text).value_or(Value());
  if (!list.is_array()) return std::nullopt;
  return Mapped(list.array().items, expr::ToText);
}

// Returns nullopt if the meaning of a pattern is uncertain.
std::optional<bool> AnyMatches(std::span<const std::string> patterns, const std::string& file) {
  bool matches = false;
  for (const std::string& text : patterns) {
    const auto pattern = glob::Picomatch::Parse(text, glob::Picomatch::Extglobs::kOn);
    if (!pattern || pattern->negated() || !glob::Picomatch::CanJudge(file)) return std::nullopt;
    matches |= pattern->Matches(file);
  }
  return matches;
}

// If no changed file counts, the action looks at the runs of the base, which are not known.
bool ChangesWhatCounts(const ActionCall& call) {
  const auto ignored = ListOf(call, "paths_ignore");
  const auto wanted = ListOf(call, "paths");
  if (!ignored || !wanted || call.inputs.Find("paths_filter") != nullptr) return false;
  if (ignored->empty() && wanted->empty()) return true;
  return call.changed_files != nullptr &&
         std::ranges::any_of(call.changed_files->paths(), [&](const std::string& file) {
           return AnyMatches(*ignored, file) == false &&
                  (wanted->empty() || AnyMatches(*wanted, file) == true);
         });
}

std::optional<ActionResult> RunSkipDuplicates(const ActionCall& call, Version version) {
  const auto exempt =
      ListOf(call, "do_not_skip",
             version >= kWithMergeGroups ? R"(["workflow_dispatch", "schedule", "merge_group"])"
                                         : R"(["workflow_dispatch", "schedule"])");
  const Value event = GithubValue(call, "event_name");
  const bool is_exempt = exempt && event.is_string() && Contains(*exempt, event.string());
  const bool minds_other_runs =
      HasWord("always outdated_runs", InputText(call.inputs, "concurrent_skipping"));
  if (!is_exempt && (!call.is_first_run || minds_other_runs || !ChangesWhatCounts(call)))
    return std::nullopt;
  ActionResult result{{.rest = ContextAtRunTime("skip-duplicate-actions")}};
  result.outputs.Set("should_skip", TrueOrFalse(false));
  return result;
}

}  // namespace

ActionModel SkipDuplicatesModel() {
  return {
      .spans = {{{5, 2, 0}, {5, 3, 0}}, {kWithMergeGroups, {5, 3, 2}}},
      .refs = {{"v5", kWithMergeGroups}, {"f75f66ce18", kWithMergeGroups}},
      .run = RunSkipDuplicates,
  };
}

}  // namespace muster::steps
