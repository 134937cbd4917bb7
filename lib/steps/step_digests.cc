#include "lib/steps/step_digests.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/steps/masks.h"
#include "lib/steps/referenced_files.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using workflow::Step;
using workflow::Template;

// Walks a job's steps from the last to the first, and keeps those that a later kept one reads.
class Slicer {
 public:
  Slicer(const RunningJob& running, const expr::Scope& scope)
      : running_(running),
        workflow_(running.workflow),
        job_(running.job),
        scope_(scope),
        workspace_(running.workspace) {}

  expr::InputDigests Slice(const workflow::Binding& output) && {
    AddTemplate(output.value);
    size_t kept = 0;
    std::vector<size_t> seen_by(job_.steps.size());  // How many kept steps come after its wait.
    for (size_t i = job_.steps.size(); i-- > 0;) {
      const Step& step = job_.steps[i];
      for (const size_t awaited : step.awaits) seen_by[awaited] = kept;
      const ReferencedFiles& referenced =
          workspace_.FilesReferencedBy(step, FolderOf(step), workflow_);
      if (!IsRead(step, referenced)) continue;
      AddStep(step, referenced);
      // A wait that moves changes which steps see the results.
      if (const size_t blind = step.background ? kept - seen_by[i] : 0; blind > 0 || step.cancelled)
        digest_ += absl::HashOf(step.digest, blind, step.cancelled);
      ++kept;
    }
    for (const auto* env : {&job_.env, &workflow_.env}) {
      for (const workflow::Binding& variable : *env) AddIfRead(variable);
    }
    input_digests_[absl::StrCat(OfThisJob("steps"), "\n", output.name)] = digest_;
    return std::move(input_digests_);
  }

 private:
  std::string OfThisJob(std::string_view part) const {
    return absl::StrCat(part, " of ", BaseName(workflow_.path), ":", job_.name);
  }

  std::string FolderOf(const Step& step) const {
    const Template* written = running_.Option(step, &workflow::RunOptions::working_directory);
    if (written == nullptr) return "";
    if (const expr::Value folder = Evaluated(*written); folder.is_string()) return folder.string();
    // Such as ${{ github.workspace }}/tools.
    static const LazyRE2 kUnknownStart = {R"(^.*\}\}/?)"};
    std::string path = written->Raw();
    RE2::Replace(&path, *kUnknownStart, "");
    return path;
  }

  expr::Value Evaluated(const Template& part) const {
    Location ignored;
    return workflow::Evaluate(part, scope_, ignored).value_or(expr::Value());
  }

  bool Names(const std::string& variable) const {
    const bool folds = running_.system != RunningJob::System::kUnix;
    const std::string name = RE2::QuoteMeta(variable);
    if (folds && absl::StrContainsIgnoreCase(text_, "env." + variable) &&
        RE2::PartialMatch(text_, RE2(absl::StrCat(R"((?i)\benv\.)", name, R"(\b)"))))
      return true;
    return absl::StrContains(text_, variable) &&
           RE2::PartialMatch(text_, RE2(absl::StrCat(R"(\b)", name, R"(\b)")));
  }

  bool IsRead(const Step& step, const ReferencedFiles& referenced) const {
    if (!step.id.empty() && (reads_all_steps_ || ids_.contains(absl::AsciiStrToLower(step.id))))
      return true;
    if (std::ranges::any_of(referenced.made_files,
                            [&](const std::string& it) { return made_files_.contains(it); }))
      return true;
    // A masked value can keep any output from being sent.
    if (MentionsMasking(referenced.text)) return true;
    static const LazyRE2 kExports = {"GITHUB_ENV|exportVariable"};
    static const LazyRE2 kAssigned = {
        R"((?:["'\s]([A-Za-z_]\w*)(?:=|<<))|exportVariable\(["'](\w+))"};
    if (!RE2::PartialMatch(referenced.text, *kExports)) return false;
    std::string_view rest = referenced.text;
    bool assigns = false;
    for (std::string name, exported; RE2::FindAndConsume(&rest, *kAssigned, &name, &exported);
         assigns = true) {
      if (Names(name + exported)) return true;
    }
    return !assigns;  // It exports variables whose names are not in its text.
  }

  void AddStep(const Step& step, const ReferencedFiles& referenced) {
    digest_ += absl::HashOf(step.digest, FolderOf(step));
    text_ += referenced.text;
    input_digests_.insert(referenced.files.begin(), referenced.files.end());
    made_files_.insert(referenced.made_files.begin(), referenced.made_files.end());
    if (step.condition) AddTemplate(*step.condition);
    if (step.run) AddTemplate(*step.run);
    for (const auto* bindings : {&step.with, &step.env}) {
      for (const workflow::Binding& binding : *bindings) AddTemplate(binding.value);
    }
  }

  void AddIfRead(const workflow::Binding& variable) {
    if (!Names(variable.name)) return;
    input_digests_.try_emplace("env." + variable.name, absl::HashOf(variable.value.Raw()));
    AddTemplate(variable.value);
    // It may name a file, or the folder of one, as in $FOLDER/plan.sh.
    std::string paths = variable.value.Raw();
    const RE2 below(absl::StrCat(R"(\b)", RE2::QuoteMeta(variable.name), R"([ }"]*(/[\w./@+-]+))"));
    std::string_view rest = text_;
    for (std::string tail; RE2::FindAndConsume(&rest, below, &tail);)
      absl::StrAppend(&paths, "\n", variable.value.Raw(), tail);
    const ReferencedFiles named = TraceStep(
        {.run = Template{.constant = expr::Value::String(paths)}}, "", workspace_.files());
    input_digests_.insert(named.files.begin(), named.files.end());
  }

  void AddTemplate(const Template& part) {
    text_ += part.Raw() + "\n";
    digest_ += part.expression != nullptr ? absl::HashOf(part.Raw()) : 0;
    part.ForEachExpression([&](const expr::Node& node) { AddReads(node); });
  }

  void AddReads(const expr::Node& node) {
    const std::vector<std::string> path = node.Path();
    if (path.empty()) {
      for (const expr::Node& operand : node.operands) AddReads(operand);
    } else if (path[0] == "steps") {
      reads_all_steps_ |= path.size() == 1;
      if (path.size() > 1) ids_.insert(path[1]);
    } else if (HasWord("inputs needs matrix", path[0])) {
      AddValue(path.size() > 1 ? node.ToString() : OfThisJob(path[0]),
               expr::Evaluate(node, scope_).value_or(expr::Value()));
    }
  }

  void AddValue(const std::string& name, const expr::Value& value) {
    input_digests_[name] = absl::HashOf(expr::Describe(value));
    input_digests_.merge(InputDigestsOf(value).value_or(expr::InputDigests()));
    if (!value.is_string()) return;
    // A caller may pass a whole script.
    const ReferencedFiles named =
        TraceStep({.run = Template{.constant = value}}, "", workspace_.files());
    input_digests_.insert(named.files.begin(), named.files.end());
  }

  const RunningJob& running_;
  const workflow::Workflow& workflow_;
  const workflow::JobSpec& job_;
  const expr::Scope& scope_;
  Workspace& workspace_;
  std::string text_;
  absl::flat_hash_set<std::string> ids_;
  absl::flat_hash_set<std::string> made_files_;
  bool reads_all_steps_ = false;
  size_t digest_ = 0;
  expr::InputDigests input_digests_;
};

}  // namespace

expr::InputDigests DigestSteps(const workflow::Binding& output, const RunningJob& running,
                               const expr::Scope& scope) {
  return running.workspace.traces() ? Slicer(running, scope).Slice(output) : expr::InputDigests();
}

}  // namespace muster::steps
