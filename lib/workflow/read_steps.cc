#include "lib/workflow/read_steps.h"

#include <vector>

#include "absl/hash/hash.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/workflow/digest.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

RunOptions ReadRunOptions(const yaml::Node& node, FieldReader& reader) {
  return {reader.ReadIfPresent(node.Find("shell"), Place::kElsewhere),
          reader.ReadIfPresent(node.Find("working-directory"), Place::kElsewhere)};
}

Step ReadStep(const yaml::Node& node, FieldReader& reader) {
  Step step{.id = reader.Text(node.Find("id"), "`id`"), .location = node.location};
  for (const yaml::Node::Entry& entry : reader.Entries(&node, "a step")) {
    if (entry.name != "name") step.digest += absl::HashOf(entry.name, DigestOf(*entry.value));
    if (!HasWord("id if env run shell working-directory uses with continue-on-error", entry.name))
      reader.Scan(entry.value);
  }
  step.condition = reader.ReadCondition(node.Find("if"), Place::kElsewhere);
  step.env = reader.ReadBindings(node.Find("env"), "`env`", Place::kElsewhere);
  step.run = reader.ReadIfPresent(node.Find("run"), Place::kElsewhere);
  step.options = ReadRunOptions(node, reader);
  step.uses = reader.Text(node.Find("uses"), "`uses`");
  step.with = reader.ReadBindings(node.Find("with"), "`with`", Place::kElsewhere);
  step.continues_on_error = reader.ReadIfPresent(node.Find("continue-on-error"), Place::kElsewhere);
  return step;
}

}  // namespace

std::vector<Step> ReadSteps(const yaml::Node& list, FieldReader& reader) {
  if (!list.is_sequence()) reader.Error(list.location, "`steps` must be a list");
  return Mapped(list.items, [&](const yaml::Node* step) { return ReadStep(*step, reader); });
}

RunOptions ReadDefaults(const yaml::Node* defaults, FieldReader& reader) {
  const yaml::Node* run = defaults == nullptr ? nullptr : defaults->Find("run");
  return run == nullptr ? RunOptions() : ReadRunOptions(*run, reader);
}

}  // namespace muster::workflow
