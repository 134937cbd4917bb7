#include "lib/steps/machine.h"

#include <array>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/expr/describe.h"
#include "lib/expr/functions.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Value;

constexpr std::string_view kInVariables =
    "action action_path actor actor_id api_url base_ref event_name graphql_url head_ref job ref "
    "ref_name ref_protected ref_type repository repository_id repository_owner "
    "repository_owner_id retention_days run_attempt run_id run_number server_url sha "
    "triggering_actor workflow workflow_ref workflow_sha workspace";

// Scripts often look up these keys, which lie below the top of a payload or are in every one.
constexpr std::string_view kUsualKeys =
    "additions assignees author_association before body changed_files comments commits created_at "
    "deletions draft enterprise html_url installation label labels mergeable merge_commit_sha "
    "milestone organization private requested_reviewers sender sha title updated_at user";

class PayloadWriter {
 public:
  // Returns the value without its unknown members.
  Value Known(const Value& value, std::string_view parent, std::set<std::string>& members) {
    if (!value.is_object()) return value;
    expr::Object known;
    for (const auto& [name, member] : value.object().members) {
      const bool stays = member.is_object() || member.IsFullyKnown();
      (stays ? present_ : unknown_).insert(name);
      if (!stays) continue;
      members.insert(absl::StrCat(parent, ".", name));
      known.members.push_back({name, Known(member, name, members)});
    }
    return Value::Of(std::move(known));
  }

  std::vector<std::string> UnknownKeys(const plan::Event* event) && {
    std::vector<std::string> keys = absl::StrSplit(kUsualKeys, ' ');
    // A pull request's own keys are known, or belong to a rare activity.
    if (event != nullptr && !plan::IsPullRequest(event->name)) Append(keys, event->payload_keys);
    for (const std::string& key : keys) {
      if (!present_.contains(key)) unknown_.insert(key);
    }
    return {unknown_.begin(), unknown_.end()};
  }

 private:
  std::set<std::string> present_;
  std::set<std::string> unknown_;
};

// Sets the value at `path`, but only within existing objects and in place of an unknown.
Value Filled(const Value& root, std::string_view path, const Value& value) {
  if (path.empty()) return root.is_unknown() ? value : root;
  if (!root.is_object()) return root;
  const std::pair<std::string_view, std::string_view> split =
      absl::StrSplit(path, absl::MaxSplits('.', 1));
  expr::Object object = root.object();
  object.Set(split.first,
             Filled(expr::Index(root, Value::String(split.first)), split.second, value));
  return Value::Of(std::move(object));
}

}  // namespace

void DescribeEvent(const Value& github, Launch& launch) {
  for (const std::string_view key : absl::StrSplit(kInVariables, ' ')) {
    const std::string name = "GITHUB_" + absl::AsciiStrToUpper(key);
    const Value value = expr::Index(github, Value::String(key));
    launch.variables.erase(name);
    if (value.is_unknown()) {
      launch.unknown_variables.push_back(name);
    } else {
      launch.variables[name] = expr::ToText(value);
    }
  }
  PayloadWriter writer;
  launch.payload = expr::PrettyJson(writer.Known(*github.Find("event"), "", launch.known_members));
  launch.unknown_keys =
      std::move(writer).UnknownKeys(plan::FindEvent(launch.variables["GITHUB_EVENT_NAME"]));
}

Value WithSetting(const Value& github, const Setting& setting, const std::string& number) {
  const bool is_push = expr::Display(expr::Index(github, Value::String("event_name"))) == "push";
  Value filled = github;
  for (const auto& [path, text] : std::initializer_list<std::pair<std::string_view, std::string>>{
           {"workspace", setting.workspace},
           {"sha", setting.sha},
           {"workflow_sha", setting.sha},
           {"event.after", is_push ? setting.sha : ""},
           {"event.before", is_push ? setting.base_sha : ""},
           {"event.merge_group.base_sha", setting.base_sha},
           {"event.merge_group.head_sha", setting.head_sha},
           {"event.pull_request.base.sha", setting.base_sha},
           {"event.pull_request.head.sha", setting.head_sha}}) {
    if (!text.empty()) filled = Filled(filled, path, Value::String(text));
  }
  // A pull request has these only when it is pushed to.
  if (expr::Display(expr::Index(*github.Find("event"), Value::String("action"))) == "opened") {
    for (const char* path : {"event.before", "event.after"}) filled = Filled(filled, path, Value());
  }
  if (number.empty()) return filled;
  for (const char* path : {"event.number", "event.pull_request.number"})
    filled = Filled(filled, path, Value::Number(expr::ParseNumber(number)));
  return filled;
}

Value Varied(const Value& context) {
  if (context.is_object()) {
    expr::Object object = context.object();
    for (expr::Object::Member& member : object.members) member.value = Varied(member.value);
    return Value::Of(std::move(object));
  }
  if (!context.is_string()) return context;
  if (Contains(std::array{plan::kSampleAuthor, plan::kSampleFork, plan::kSampleBranch,
                          plan::kSampleTitle, plan::kSampleBody},
               context.string()))
    return Value::Of("other-" + context.string());
  static const LazyRE2 kNumber = {"^(refs/pull/)?1(/merge)$|(readonly-queue/.*/pr-)1$"};
  std::string text = context.string();
  return RE2::Replace(&text, *kNumber, absl::StrCat(R"(\1\3)", kSecondNumber, R"(\2)"))
             ? Value::Of(std::move(text))
             : context;
}

}  // namespace muster::steps
