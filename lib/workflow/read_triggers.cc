#include "lib/workflow/read_triggers.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/cron/cron.h"
#include "lib/glob/glob.h"
#include "lib/plan/events.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

std::string_view KeysOf(std::string_view event) {
  if (event == plan::kPush) return "branches branches-ignore tags tags-ignore paths paths-ignore";
  if (plan::IsPullRequest(event)) return "types branches branches-ignore paths paths-ignore";
  if (event == plan::kMergeGroup) return "types branches branches-ignore";
  if (event == plan::kWorkflowRun) return "types workflows branches branches-ignore";
  if (event == plan::kWorkflowDispatch) return "inputs";
  if (event == plan::kWorkflowCall) return "inputs secrets outputs";
  return event == "image_version" ? "types names versions" : "types";
}

class TriggerReader {
 public:
  TriggerReader(const plan::Event& event, const yaml::Node& settings, FieldReader& reader)
      : event_(event), settings_(settings), reader_(reader) {}

  void ReadInto(Trigger& trigger) {
    if (event_.name == plan::kSchedule) {
      ReadSchedules(trigger);
      return;
    }
    reader_.Entries(&settings_, Quote(event_.name));
    // GitHub ignores filters that an event does not have.
    reader_.CheckKeys(settings_, KeysOf(event_.name), Severity::kWarning);
    for (const Word& type : reader_.Words(Find("types"), "`types`")) {
      if (!event_.activity_types.empty() && !Contains(event_.activity_types, type.name)) {
        reader_.Warning(type.location,
                        UnknownName("activity type", type.name, event_.activity_types));
      }
      trigger.types.push_back(type.name);
    }
    trigger.branches = ReadFilter("branches");
    trigger.tags = ReadFilter("tags");
    trigger.paths = ReadFilter("paths");
    trigger.workflows = reader_.Words(Find("workflows"), "`workflows`");
    for (const auto& input : reader_.Entries(Find("inputs"), "`inputs`"))
      trigger.inputs.push_back(ReadInput(input));
    for (const auto& secret : reader_.Entries(Find("secrets"), "`secrets`")) {
      trigger.secrets.push_back({.name = secret.name,
                                 .required = IsRequired(*secret.value),
                                 .location = secret.key->location});
    }
    for (const auto& output : reader_.Entries(Find("outputs"), "`outputs`")) {
      if (const yaml::Node* value = output.value->Find("value")) {
        trigger.outputs.push_back(
            {output.name, reader_.Read(*value, Place::kWorkflowOutput), output.key->location});
      } else {
        reader_.Error(output.key->location,
                      absl::StrCat("output ", Quote(output.name), " needs a `value`"));
      }
    }
  }

 private:
  const yaml::Node* Find(std::string_view key) const {
    return Contains(absl::StrSplit(KeysOf(event_.name), ' '), key) ? settings_.Find(key) : nullptr;
  }

  static bool IsRequired(const yaml::Node& definition) {
    const yaml::Node* required = definition.Find("required");
    return required != nullptr && required->value.is_boolean() && required->value.boolean();
  }

  void ReadSchedules(Trigger& trigger) {
    if (!settings_.is_sequence())
      reader_.Error(trigger.location, "`schedule` takes a list, each item with a `cron`");
    for (const yaml::Node* item : settings_.items) {
      reader_.CheckKeys(*item, "cron timezone", Severity::kWarning);
      const yaml::Node* text = item->Find("cron");
      absl::StatusOr<cron::Cron> cron =
          text == nullptr ? absl::InvalidArgumentError("this schedule needs a `cron`")
                          : cron::Cron::Parse(reader_.Text(text, "`cron`"));
      const Location& at = text == nullptr ? item->location : text->location;
      if (!cron.ok()) {
        reader_.Error(at, std::string(cron.status().message()));
        continue;
      }
      const std::string timezone = reader_.Text(item->Find("timezone"), "`timezone`");
      trigger.schedules.push_back(
          {*std::move(cron), timezone == "UTC" || timezone == "Etc/UTC" ? "" : timezone, at});
    }
  }

  std::optional<GlobFilter> ReadFilter(const std::string& key) {
    const std::string ignore_key = key + "-ignore";
    GlobFilter filter{.key = key};
    if (Find(ignore_key) != nullptr) {
      if (Find(key) != nullptr)
        reader_.Error(Find(ignore_key)->location,
                      absl::StrCat("`", key, "` and `", ignore_key, "` cannot be used together"));
      filter = {.key = ignore_key, .ignores = true};
    }
    for (const Word& word : reader_.Words(Find(filter.key), absl::StrCat("`", filter.key, "`"))) {
      absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(word.name);
      if (!glob.ok()) {
        reader_.Error(word.location, absl::StrCat("invalid pattern ", Quote(word.name), ": ",
                                                  glob.status().message()));
        continue;
      }
      if (key == "paths" && (glob->text().starts_with("./") || glob->text().starts_with("../"))) {
        reader_.Warning(
            word.location,
            absl::StrCat(Quote(word.name),
                         " matches nothing, since paths start at the repository's root"));
      }
      filter.globs.push_back(*std::move(glob));
    }
    if (filter.globs.empty()) return std::nullopt;
    filter.location = FindByName(settings_.entries, filter.key)->key->location;
    if (!filter.ignores && std::ranges::all_of(filter.globs, &glob::Glob::negated)) {
      reader_.Warning(
          filter.location,
          absl::StrCat("`", key, "` has only negated patterns, so nothing passes it; use `",
                       ignore_key, "`"));
    }
    return filter;
  }

  Input ReadInput(const yaml::Node::Entry& entry) {
    const bool called = event_.name == plan::kWorkflowCall;
    const yaml::Node& definition = *entry.value;
    Input input{
        .name = entry.name, .required = IsRequired(definition), .location = entry.key->location};
    reader_.Entries(&definition, absl::StrCat("input ", Quote(entry.name)));
    reader_.CheckKeys(definition, "description type required default options", Severity::kWarning);
    std::vector<std::string> types = {"string", "boolean", "number"};
    if (!called) Append(types, std::array{"choice", "environment"});
    if (const yaml::Node* type = definition.Find("type")) {
      input.type = reader_.Text(type, "`type`");
      if (!Contains(types, input.type))
        reader_.Error(type->location, UnknownName("input type", input.type, types));
    } else if (called) {
      reader_.Error(input.location, absl::StrCat("input ", Quote(input.name), " needs a `type`"));
    }
    if (const yaml::Node* fallback = definition.Find("default");
        fallback != nullptr && !fallback->is_null()) {
      reader_.Text(fallback, "`default`");
      input.fallback = called
                           ? reader_.Read(*fallback, Place::kWorkflow)
                           : Template{.location = fallback->location, .constant = fallback->value};
    }
    input.options = NamesOf(reader_.Words(definition.Find("options"), "`options`"));
    return input;
  }

  const plan::Event& event_;
  const yaml::Node& settings_;
  FieldReader& reader_;
};

}  // namespace

std::vector<Trigger> ReadTriggers(const yaml::Node& on, FieldReader& reader) {
  std::vector<Trigger> triggers;
  const auto add = [&](const std::string& name, const Location& at, const yaml::Node& settings) {
    const plan::Event* event = plan::FindEvent(name);
    if (event == nullptr) {
      reader.Error(at, UnknownName("event", name, NamesOf(plan::Events())));
    } else if (FindByName(triggers, name) == nullptr) {
      TriggerReader(*event, settings, reader).ReadInto(triggers.emplace_back(name, at));
    }
  };
  for (const yaml::Node::Entry& entry : on.entries)
    add(entry.name, entry.key->location, *entry.value);
  if (!on.is_mapping()) {
    for (const Word& word : reader.Words(&on, "`on`")) add(word.name, word.location, yaml::Node());
  }
  if (on.is_null()) reader.Error(on.location, "`on` names no event");
  return triggers;
}

}  // namespace muster::workflow
