#include "lib/workflow/read_triggers.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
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
#include "lib/base/spelling_fix.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"
#include "lib/cron/cron.h"
#include "lib/glob/glob.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

constexpr size_t kMaxDispatchInputs = 25;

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
    if (!settings_.is_mapping() && !settings_.is_null())
      reader_.Error(settings_.location, absl::StrCat(Quote(event_.name), " must be a mapping"));
    CheckKeys(settings_, KeysOf(event_.name));
    const bool has_types = !event_.activity_types.empty() || event_.name == "repository_dispatch";
    for (const Word& type : WordsOf(has_types ? Find("types") : nullptr)) {
      if (!event_.activity_types.empty() && !Contains(event_.activity_types, type.name)) {
        reader_.Unknown(Severity::kWarning, type, event_.activity_types,
                        UnknownName("activity type", type.name, event_.activity_types));
      }
      trigger.types.push_back(type.name);
    }
    trigger.branches = ReadFilter("branches");
    trigger.tags = ReadFilter("tags");
    trigger.paths = ReadFilter("paths");
    trigger.workflows = WordsOf(Find("workflows"));
    for (const auto& input : EntriesOf(Find("inputs"))) trigger.inputs.push_back(ReadInput(input));
    if (event_.name == plan::kWorkflowDispatch && trigger.inputs.size() > kMaxDispatchInputs)
      reader_.Warning(trigger.location,
                      absl::StrCat("GitHub allows ", kMaxDispatchInputs, " inputs in a dispatch"));
    for (const auto& secret : EntriesOf(Find("secrets"))) {
      trigger.secrets.push_back({.name = secret.name,
                                 .required = IsRequired(*secret.value),
                                 .location = secret.key->location});
    }
    for (const auto& output : EntriesOf(Find("outputs"))) {
      if (const yaml::Node* value = output.value->Find("value"))
        trigger.outputs.push_back({output.name, reader_.Read(*value), output.key->location});
    }
  }

 private:
  // GitHub ignores a key that the event does not support.
  void CheckKeys(const yaml::Node& mapping, std::string_view known) {
    for (const yaml::Node::Entry& entry : mapping.entries) {
      if (HasWord(known, entry.name)) continue;
      const std::vector<std::string> keys = absl::StrSplit(known, ' ');
      reader_.Unknown(Severity::kWarning, {entry.name, entry.key->location}, keys,
                      absl::StrCat("GitHub ignores the key ", Quote(entry.name), " here",
                                   DidYouMean(entry.name, keys)));
    }
  }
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
      CheckKeys(*item, "cron timezone");
      const yaml::Node* text = item->Find("cron");
      absl::StatusOr<cron::Cron> cron =
          text == nullptr ? absl::InvalidArgumentError("this schedule needs a `cron`")
                          : cron::Cron::Parse(TextOf(text));
      const Location& at = text == nullptr ? item->location : text->location;
      if (!cron.ok()) {
        reader_.Error(at, std::string(cron.status().message()));
        continue;
      }
      const std::string timezone = TextOf(item->Find("timezone"));
      trigger.schedules.push_back(
          {*std::move(cron), timezone == "UTC" || timezone == "Etc/UTC" ? "" : timezone, at});
    }
  }

  void AddPattern(const Word& word, GlobFilter& filter) {
    std::string text = word.name;
    const size_t start = text.starts_with('!') ? 1 : 0;
    const bool doubtful = text[start] == '?';
    if (doubtful) text.replace(start, text.find_first_not_of("?*", start) - start, "**");
    absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(text);
    if (!glob.ok()) {
      reader_.Error(word.location, absl::StrCat("invalid pattern ", Quote(word.name), ": ",
                                                glob.status().message()));
      return;
    }
    if (doubtful) {
      reader_.Warning(
          word.location,
          absl::StrCat("what ", Quote(word.name),
                       " matches is not known: '?' makes the character before it optional"));
    } else if (filter.key.starts_with("paths") &&
               (glob->text().starts_with("./") || glob->text().starts_with("../"))) {
      const std::string meant = glob->text().starts_with("./") ? glob->text().substr(2) : "";
      const std::string why =
          Quote(word.name) + " matches nothing, since paths start at the repository's root";
      // A plain scalar cannot start with `*`.
      const bool needs_quotes = meant.starts_with('*') && word.location.text() == glob->text();
      const TextEdits edits =
          ReplaceWord(word.location, glob->text(), needs_quotes ? Quote(meant) : meant);
      reader_.Add({Severity::kWarning, word.location, why, nullptr,
                   std::make_shared<Fix>("Write " + Quote(meant), edits,
                                         filter.key == "paths" && start == 0, Fix::kWhenJobsRun)});
    }
    if (!doubtful) filter.places.push_back(word.location);
    (doubtful ? filter.doubtful : filter.globs).push_back(*std::move(glob));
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
    const yaml::Node* list = Find(filter.key);
    if (list != nullptr &&
        (list->is_mapping() || !std::ranges::all_of(list->items, &yaml::Node::is_scalar)))
      reader_.Error(list->location,
                    absl::StrCat("`", filter.key, "` must be a pattern or a list of them"));
    for (const Word& word : WordsOf(list)) AddPattern(word, filter);
    if (filter.globs.empty() && filter.doubtful.empty()) return std::nullopt;
    filter.location = FindByName(settings_.entries, filter.key)->key->location;
    // `tags: ['!**']` is how some say that only branches count.
    const bool shuts_on_purpose = key != "paths" && Contains(filter.globs, "**", &glob::Glob::text);
    if (!filter.ignores && filter.doubtful.empty() && !shuts_on_purpose &&
        std::ranges::all_of(filter.globs, &glob::Glob::negated)) {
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
    if (!called) CheckKeys(definition, "description type required default options");
    std::vector<std::string> types = {"string", "boolean", "number"};
    if (!called) Append(types, std::array{"choice", "environment"});
    if (const yaml::Node* type = definition.Find("type")) {
      input.type = TextOf(type);
      if (!Contains(types, input.type))
        reader_.Unknown(called ? Severity::kError : Severity::kWarning,
                        {input.type, type->location}, types,
                        UnknownName("input type", input.type, types));
    } else if (called) {
      reader_.Error(input.location, absl::StrCat("input ", Quote(input.name), " needs a `type`"));
    }
    if (const yaml::Node* fallback = definition.Find("default");
        fallback != nullptr && !fallback->is_null()) {
      input.fallback = reader_.Read(*fallback);
    }
    input.options = NamesOf(WordsOf(definition.Find("options")));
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
      const std::string meant = NearMiss(name, NamesOf(plan::Events()));
      const std::string text =
          absl::StrCat("unknown event ", Quote(name),
                       meant.empty() ? "; Muster leaves it out" : DidYouMean(name, {&meant, 1}));
      reader.Add(
          Misspelt({meant.empty() ? Severity::kWarning : Severity::kError, at, text}, name, meant));
    } else if (FindByName(triggers, name) == nullptr) {
      TriggerReader(*event, settings, reader).ReadInto(triggers.emplace_back(name, at));
    }
  };
  for (const yaml::Node::Entry& entry : on.entries)
    add(entry.name, entry.key->location, *entry.value);
  for (const Word& word : WordsOf(&on)) add(word.name, word.location, yaml::Node());
  if (on.is_null()) reader.Error(on.location, "`on` names no event");
  return triggers;
}

std::vector<std::string> ActivityTypes(const Trigger& trigger) {
  if (trigger.types.empty() && plan::IsPullRequest(trigger.name))
    return {"opened", "synchronize", "reopened"};
  return trigger.types;
}

}  // namespace muster::workflow
