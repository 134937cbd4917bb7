#include "lib/workflow/read_steps.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/functions.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/read_workflow.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

constexpr FieldReader::Role kAtRunTime = FieldReader::Role::kAtRunTime;

RunOptions ReadRunOptions(const yaml::Node& node, FieldReader& reader) {
  return {reader.ReadIfPresent(node.Find("shell"), kAtRunTime),
          reader.ReadIfPresent(node.Find("working-directory"), kAtRunTime)};
}

bool NamesAnAction(std::string_view uses) {
  if (LocalActionFolder(uses) || uses.starts_with("docker://")) return true;
  const std::vector<std::string_view> halves = absl::StrSplit(uses, '@');
  const std::vector<std::string_view> path =
      absl::StrSplit(halves[0], absl::ByAnyChar("/\\"), absl::SkipEmpty());
  return halves.size() == 2 && !halves[1].empty() && path.size() >= 2;
}

Step ReadStep(const yaml::Node& node, FieldReader& reader) {
  Step step{
      .id = TextOf(node.Find("id")),
      .name = TextOf(node.Find("name")),
      .location = node.location,
      .condition = reader.ReadCondition(node.Find("if"), kAtRunTime),
      .env = reader.ReadBindings(node.Find("env"), kAtRunTime),
      .run = reader.ReadIfPresent(node.Find("run"), kAtRunTime),
      .options = ReadRunOptions(node, reader),
      .uses = TextOf(node.Find("uses")),
      .uses_location = node.Find("uses") != nullptr ? node.Find("uses")->location : node.location,
      .with = reader.ReadBindings(node.Find("with"), kAtRunTime),
      .continues_on_error = reader.ReadIfPresent(node.Find("continue-on-error"), kAtRunTime)};
  for (const yaml::Node::Entry& entry : node.entries) {
    if (entry.name != "name") step.digest += absl::HashOf(entry.name, DigestOf(*entry.value));
  }
  // The schema refuses an expression.
  if (node.Find("uses") != nullptr && !NamesAnAction(step.uses) &&
      !absl::StrContains(step.uses, "${{")) {
    reader.Error(step.uses_location,
                 absl::StrCat(Quote(step.uses),
                              " names no action; write OWNER/NAME@REF, OWNER/NAME/PATH@REF, "
                              "./PATH, $/PATH or docker://IMAGE"));
  }
  return step;
}

// Reads a list of steps, and links those in the background to the steps that wait for them.
class StepListReader {
 public:
  explicit StepListReader(FieldReader& reader) : reader_(reader) {}

  std::vector<Step> Read(const yaml::Node& list) && {
    for (const yaml::Node* item : list.items) {
      const size_t first = steps_.size();
      const bool is_group = item->Find("parallel") != nullptr;
      for (const yaml::Node* node : StepsOf(*item)) Add(*node, is_group);
      for (size_t i = first; is_group && i < steps_.size(); ++i) Await(i, steps_.back());
    }
    return std::move(steps_);
  }

 private:
  void Add(const yaml::Node& node, bool in_group) {
    Step step = ReadStep(node, reader_);
    const yaml::Node* background = node.Find("background");
    step.background = in_group || (background != nullptr && TextOf(background) != "false");
    if (in_group && background != nullptr) {
      reader_.Warning(background->location,
                      "the steps of `parallel` run in the background already; remove `background`");
    }
    for (const Word& id : WordsOf(node.Find("wait"))) Await("wait", id, step);
    for (const Word& id : WordsOf(node.Find("cancel"))) Await("cancel", id, step);
    if (const yaml::Node* all = node.Find("wait-all")) {
      if (!all->is_null() && TextOf(all) != "true")
        reader_.Error(all->location, "`wait-all` takes true or no value");
      while (!running_.empty()) Await(*running_.begin(), step);
    }
    if (!step.id.empty()) {
      const Word id{step.id, node.Find("id")->location};
      reader_.CheckId("step", id);
      if (!positions_.try_emplace(FoldCase(step.id), steps_.size()).second)
        reader_.Error(id.location,
                      absl::StrCat("an earlier step has the id ", Quote(step.id), " too"));
    }
    if (step.background) running_.insert(steps_.size());
    steps_.push_back(std::move(step));
  }

  void Await(std::string_view key, const Word& id, Step& by) {
    const auto found = positions_.find(FoldCase(id.name));
    if (found == positions_.end()) {
      const auto recent = std::span(steps_).last(std::min<size_t>(steps_.size(), 50));
      const std::vector<std::string> ids = Mapped(recent, &Step::id);
      reader_.Unknown(Severity::kError, id, ids,
                      absl::StrCat("`", key, "` names ", Quote(id.name),
                                   ", but no earlier step has that id", DidYouMean(id.name, ids)));
    } else if (Step& target = steps_[found->second]; !target.background) {
      reader_.Warning(id.location, absl::StrCat("`", key,
                                                "` takes a background step; add "
                                                "`background: true` to ",
                                                target.Title()));
    } else if (Await(found->second, by)) {
      target.cancelled = key == "cancel";
    }
  }

  // Returns false if that step has ended already.
  bool Await(size_t position, Step& by) {
    if (running_.erase(position) == 0) return false;
    by.awaits.push_back(position);
    return true;
  }

  FieldReader& reader_;
  std::vector<Step> steps_;
  absl::flat_hash_map<std::string, size_t> positions_;  // The keys are case-folded ids.
  std::set<size_t> running_;
};

}  // namespace

std::vector<Step> ReadSteps(const yaml::Node* list, FieldReader& reader) {
  return list == nullptr ? std::vector<Step>() : StepListReader(reader).Read(*list);
}

RunOptions ReadDefaults(const yaml::Node* defaults, FieldReader& reader) {
  const yaml::Node* run = defaults == nullptr ? nullptr : defaults->Find("run");
  return run == nullptr ? RunOptions() : ReadRunOptions(*run, reader);
}

bool ChecksStatus(const std::optional<Template>& condition) {
  if (!condition || condition->expression == nullptr) return false;
  bool found = false;
  condition->expression->Walk([&](const expr::Node& node) {
    const expr::Function* function =
        node.kind == expr::Node::Kind::kCall ? expr::FindFunction(node.name) : nullptr;
    found |= function != nullptr && function->role == expr::Function::Role::kStatus;
  });
  return found;
}

namespace {

std::vector<Binding> ReadEach(const yaml::Node* mapping, std::string_view key,
                              FieldReader& reader) {
  std::vector<Binding> bindings;
  for (const yaml::Node::Entry& entry : EntriesOf(mapping)) {
    if (const yaml::Node* value = entry.value->Find(key))
      bindings.push_back({entry.name, reader.Read(*value), entry.key->location});
  }
  return bindings;
}

}  // namespace

std::optional<std::string> LocalActionFolder(std::string_view uses) {
  if (!IsSelfReference(uses) && !uses.starts_with("./") && !uses.starts_with(".\\"))
    return std::nullopt;
  const std::string path =
      ResolveBeside("", "./" + absl::StrReplaceAll(uses.substr(2), {{"\\", "/"}}));
  return path == "." ? "" : std::string(absl::StripSuffix(path, "/"));
}

std::optional<LocalAction> ReadLocalAction(const SourceFile& file) {
  Diagnostics problems;
  const std::unique_ptr<yaml::Document> document = yaml::Document::Parse(file, problems);
  if (document == nullptr) return std::nullopt;
  const yaml::Node& root = document->root();
  FieldReader reader(Conform(root, ActionShape(), problems), problems);
  if (problems.has_errors()) return std::nullopt;
  LocalAction action{ReadEach(root.Find("inputs"), "default", reader),
                     ReadEach(root.Find("outputs"), "value", reader)};
  const yaml::Node& runs = *root.Find("runs");
  action.names_its_path = absl::StrContainsIgnoreCase(file.text(), "action_path");
  if (TextOf(runs.Find("using")) == "composite") {
    action.steps = ReadSteps(runs.Find("steps"), reader);
    for (Step& step : *action.steps) {
      if (step.background || step.OnlyWaits()) return std::nullopt;
      step.in_action = true;
    }
  }
  return problems.has_errors() ? std::nullopt : std::optional(std::move(action));
}

}  // namespace muster::workflow
