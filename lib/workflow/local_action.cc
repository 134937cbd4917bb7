#include "lib/workflow/local_action.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/workflow/conform.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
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
