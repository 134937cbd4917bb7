#include "lib/required/protection_export.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/json_file.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/catalog.h"
#include "nlohmann/json.hpp"

namespace muster::required {
namespace {

using nlohmann::json;

constexpr int kActionsAppId = 15368;
constexpr int kAnyAppId = -1;
constexpr int kMaxDepth = 20;

bool IsForAnotherApp(const json& check) {
  return std::ranges::any_of(std::array{"integration_id", "app_id"}, [&](const char* key) {
    const auto id = check.find(key);
    return id != check.end() && id->is_number() && *id != kActionsAppId && *id != kAnyAppId;
  });
}

// Adds the required checks to `names`. Returns whether the node or a descendant is an export.
bool Collect(const json& node, int depth, std::vector<std::string>& names) {
  if (!node.is_structured() || depth > kMaxDepth) return false;
  if (node.contains("enforcement") && node["enforcement"] != "active") return true;
  if (node.contains("context") && node["context"].is_string()) {
    if (!IsForAnotherApp(node)) AppendUnique(names, node["context"].get<std::string>());
    return true;
  }
  // `contexts` repeats `checks` without their apps.
  if (node.contains("contexts") && node.value("checks", json()).empty()) {
    for (const json& name : node["contexts"]) {
      if (name.is_string()) AppendUnique(names, name.get<std::string>());
    }
    return true;
  }
  bool recognised = node.empty() && node.is_array() && depth == 0;
  for (const char* key : {"rules", "ruleset_id", "required_status_checks", "enforce_admins"})
    recognised |= node.contains(key);
  for (const json& child : node) recognised |= Collect(child, depth + 1, names);
  return recognised;
}

// `ruleset` may also be the list of rules that the API gives for one branch.
void AddBranchesAndQueue(const json& ruleset, catalog::RequiredCheck& check) {
  std::vector<std::string> names;
  Collect(ruleset, 0, names);
  if (!Contains(names, check.name)) return;
  for (const json& rule : ruleset.is_object() ? ruleset.value("rules", json()) : ruleset)
    check.in_merge_queue |= rule.contains("type") && rule["type"] == "merge_queue";
  const json::json_pointer included("/conditions/ref_name/include");
  for (const json& ref : ruleset.contains(included) ? ruleset[included] : json()) {
    const std::string text = ref.is_string() ? ref.get<std::string>() : "";
    if (std::string_view branch = text; absl::ConsumePrefix(&branch, "refs/heads/"))
      AppendUnique(check.other_branches, branch);
  }
}

}  // namespace

absl::StatusOr<std::vector<catalog::RequiredCheck>> ReadProtectionExport(const SourceFile& file) {
  ASSIGN_OR_RETURN(const json document, ParseJsonFile(file));
  std::vector<std::string> names;
  if (!Collect(document, 0, names)) {
    return absl::InvalidArgumentError(file.path() +
                                      ": this is neither a ruleset nor a branch's protection");
  }
  return Mapped(names, [&](const std::string& name) {
    const std::string quoted = json(name).dump();
    const size_t offset = file.text().find(quoted);
    catalog::RequiredCheck check{name,
                                 offset == std::string::npos
                                     ? Location::WholeFile(file)
                                     : Location::Between(file, offset, offset + quoted.size())};
    check.file = file.weak_from_this().lock();
    const bool lists_rulesets = document.is_array() && document[0].contains("rules");
    for (const json& ruleset : lists_rulesets ? document : json::array({document}))
      AddBranchesAndQueue(ruleset, check);
    return check;
  });
}

}  // namespace muster::required
