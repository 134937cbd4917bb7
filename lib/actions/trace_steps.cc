#include "lib/actions/trace_steps.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/expr/coerce.h"
#include "lib/yaml/document.h"

namespace muster::actions {
namespace {

std::string Flatten(const yaml::Node& node) {
  std::vector<std::string> parts = Mapped(node.entries, [](const auto& entry) {
    return absl::StrCat(entry.name, ": ", Flatten(*entry.value));
  });
  std::ranges::sort(parts);
  for (const yaml::Node* item : node.items) parts.push_back(Flatten(*item));
  return node.is_scalar() ? expr::ToText(node.value)
                          : absl::StrCat("{", absl::StrJoin(parts, ", "), "}");
}

void AppendSteps(const yaml::Node& steps, std::string& text) {
  for (const yaml::Node* step : std::views::reverse(steps.items)) {
    const yaml::Node* id = step->Find("id");
    if (id == nullptr ||
        !absl::StrContainsIgnoreCase(text, absl::StrCat("steps.", Flatten(*id), ".")))
      continue;
    for (const std::string_view key : {"if", "uses", "with", "env", "run"}) {
      if (const yaml::Node* part = step->Find(key))
        absl::StrAppend(&text, "\n", key, ": ", Flatten(*part));
    }
  }
}

std::vector<std::string> PathsIn(std::string_view text) {
  std::set<std::string> paths;
  for (const std::string_view context : {"inputs.", "needs.", "matrix."}) {
    for (size_t start = text.find(context); start != std::string_view::npos;
         start = text.find(context, start + 1)) {
      const std::string_view rest = text.substr(start);
      const auto* end = std::ranges::find_if(
          rest, [](char c) { return !absl::ascii_isalnum(c) && !absl::StrContains("._-", c); });
      paths.emplace(rest.begin(), end);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

void TraceSteps(const yaml::Node& value, const yaml::Node& job, const yaml::Node* workflow_env,
                Binding& output) {
  std::string text = Flatten(value);
  if (const yaml::Node* steps = job.Find("steps")) AppendSteps(*steps, text);
  for (const yaml::Node* env : {job.Find("env"), workflow_env}) {
    if (env == nullptr) continue;
    std::set<std::string> named;
    for (const yaml::Node::Entry& variable : env->entries) {
      if (absl::StrContains(text, variable.name))
        named.insert(absl::StrCat("\n", variable.name, "=", Flatten(*variable.value)));
    }
    text += absl::StrJoin(named, "");
  }
  output.steps_hash = std::hash<std::string>()(text);
  output.steps_read = PathsIn(text);
}

}  // namespace muster::actions
