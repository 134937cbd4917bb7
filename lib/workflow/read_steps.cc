#include "lib/workflow/read_steps.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/functions.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/digest.h"
#include "lib/workflow/field_reader.h"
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
  return step;
}

}  // namespace

std::vector<Step> ReadSteps(const yaml::Node* list, FieldReader& reader) {
  if (list == nullptr) return {};
  absl::flat_hash_set<std::string> ids;
  return Mapped(list->items, [&](const yaml::Node* node) {
    Step step = ReadStep(*node, reader);
    if (!step.id.empty() && !ids.insert(FoldCase(step.id)).second)
      reader.Error(node->Find("id")->location,
                   absl::StrCat("an earlier step has the id ", Quote(step.id), " too"));
    return step;
  });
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

}  // namespace muster::workflow
