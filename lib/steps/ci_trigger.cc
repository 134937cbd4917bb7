#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "lib/expr/value.h"
#include "lib/steps/actions.h"
#include "lib/steps/change_filter.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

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

std::optional<ActionResult> Run(const ActionCall& call, Version /*version*/) {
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
      .run = Run,
  };
}

}  // namespace muster::steps
