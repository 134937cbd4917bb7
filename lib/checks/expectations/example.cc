#include "lib/checks/expectations/example.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/quoting.h"
#include "lib/base/wording.h"
#include "lib/checks/expectations/open_run.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/logic/variable.h"
#include "lib/plan/scenario.h"

namespace muster::checks {
namespace {

using expr::Condition;
using expr::Value;
using Kind = logic::Test::Kind;

// Returns a value that gives each of a variable's atoms its answer.
std::optional<std::string> ValueFor(std::span<const Condition> atoms, bool is_ref) {
  const logic::Domain& domain = atoms[0].atom()->variable->domain;
  std::vector<std::string> candidates;
  for (const Condition& it : atoms) {
    const logic::Test& test = it.atom()->test;
    const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(test.written);
    if (test.kind == Kind::kMatches && glob.ok())
      candidates.insert(candidates.begin(), glob->Sample());
    // What is left of a test of github.ref is in upper case.
    const std::string text =
        is_ref && test.written == test.folded ? absl::AsciiStrToLower(test.written) : test.written;
    if (!it.positive() || test.kind == Kind::kMatches || test.kind == Kind::kTruthy) continue;
    if (test.kind != Kind::kStartsWith) candidates.push_back(text);
    Append(candidates, std::array{text + "1", text + "1/1", "x" + text});
  }
  Append(candidates, Mapped(domain.values, &logic::Test::written));
  const bool is_text = domain.type == logic::Domain::Type::kText;
  const bool is_tested = !is_text && std::ranges::any_of(atoms, [](const Condition& it) {
    return it.atom()->test.kind == Kind::kTruthy || it.atom()->test.kind == Kind::kEqualsNumber;
  });
  if (is_tested || domain.type == logic::Domain::Type::kBoolean)
    Append(candidates, std::array{"true", "false"});
  Append(candidates, std::array{"other", "", "x/y"});
  const auto found = std::ranges::find_if(candidates, [&](const std::string& text) {
    const Value value = is_tested && HasWord("true false", text) ? Value::Boolean(text == "true")
                                                                 : Value::String(text);
    return std::ranges::all_of(atoms, [&](const Condition& it) {
      return expr::Passes(value, it.atom()->test).is_true() == it.positive();
    });
  });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

// Returns false if no flag gives the source a value.
bool Set(const expr::Source& source, const std::string& value, plan::Scenario& scenario) {
  if (source.name == "github.base_ref") scenario.base = value;
  if (source.name == "github.event.action" &&
      !(value == "opened" && plan::IsPullRequest(scenario.event)))
    scenario.activity_type = value;
  if (HasWord("github.base_ref github.event.action", source.name)) return true;
  const std::string setting =
      absl::StrReplaceAll(source.hint, {{"{}", source.name}, {"=VALUE", "=" + value}});
  std::string_view rest = setting;
  if (absl::ConsumePrefix(&rest, "--input ")) return plan::AddInput(rest, scenario).ok();
  if (absl::ConsumePrefix(&rest, "--assume ")) return plan::AddAssumption(rest, scenario).ok();
  return absl::ConsumePrefix(&rest, "--context ") && plan::AddContext(rest, scenario).ok();
}

bool IsLabel(const Condition& atom) {
  const expr::Sources sources = expr::SourcesOf(atom);
  return sources.size() == 1 && atom.atom()->test.kind != Kind::kTruthy &&
         HasWord("github.event.pull_request.labels github.event.label.name", sources[0]->name);
}

}  // namespace

Example ExampleOf(const plan::Scenario& open, std::span<const Condition> atoms) {
  Example example{open};
  plan::Scenario& scenario = example.scenario;
  Groups<std::string, Condition> by_source;
  for (const Condition& atom : atoms) {
    if (atom.atom()->meaning) continue;  // Its own atoms are listed too.
    if (IsLabel(atom) && plan::IsPullRequest(open.event)) {
      if (atom.positive())
        AppendUnique(scenario.labels, absl::StrReplaceAll(atom.atom()->test.written, {{"\"", ""}}));
    } else if (const expr::Source* source = SourceOf(atom)) {
      by_source[source->name].push_back(atom);
    } else {
      example.rest.push_back(atom);
    }
  }
  std::string prefix = open.ref.value_or(
      std::string(open.event == "release" ? plan::kTagPrefix : plan::kBranchPrefix));
  std::optional<std::string> name;
  for (const auto& [source, own] : by_source) {
    const std::optional<std::string> value = ValueFor(own, source == "github.ref_name");
    if (source == "github.ref_type") {
      if (value == "tag") prefix = plan::kTagPrefix;
    } else if (source == "github.ref_name" && value) {
      name = value;
    } else if (!value || !Set(*SourceOf(own[0]), *value, scenario)) {
      Append(example.rest, own);
    }
  }
  if (!name && prefix == plan::kTagPrefix) name = "v1";
  scenario.ref = name ? std::optional(prefix + *name) : std::nullopt;
  return example;
}

std::string CommandFor(const plan::Scenario& scenario, const std::string& job) {
  std::string command = "muster-jobs -e " + scenario.event;
  const auto add = [&](std::string_view flag, const std::optional<std::string>& value) {
    if (value) absl::StrAppend(&command, " ", flag, " ", ForShell(*value));
  };
  add("--type", scenario.activity_type);
  add("--ref", scenario.ref);
  add("--base", scenario.base);
  add("--cron", scenario.cron);
  if (scenario.from_fork) command += " --fork";
  for (const std::string& label : scenario.labels) add("--label", label);
  for (const auto& [name, value] : scenario.inputs) add("--input", absl::StrCat(name, "=", value));
  for (const auto& [path, value] : scenario.context)
    add("--context", absl::StrCat(path, "=", value));
  for (const auto& [workflow, id, output, value] : scenario.assumptions)
    add("--assume",
        absl::StrCat(workflow, workflow.empty() ? "" : ":", id, ".", output, "=", value));
  for (const std::string& file :
       scenario.changed_files ? scenario.changed_files->paths() : std::span<const std::string>())
    add("--changed", file);
  add("--why", job);
  return command;
}

}  // namespace muster::checks
