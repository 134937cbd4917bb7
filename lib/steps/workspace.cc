#include "lib/steps/workspace.h"

#include <cstddef>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/steps/facts.h"
#include "lib/steps/referenced_files.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

const SourceFile* Workspace::Text(const FileTree& files, const std::string& path) {
  const auto [entry, is_new] = texts_.try_emplace({&files, path});
  if (!is_new) return entry->second;
  const absl::StatusOr<std::string> bytes = files.Read(path);
  Diagnostics ignored;
  return entry->second = bytes.ok() ? sources_.Add(DecodeSource(path, *bytes, ignored)) : nullptr;
}

const workflow::LocalAction* Workspace::Action(const FileTree& files, const std::string& folder) {
  const auto [entry, is_new] = actions_.try_emplace({&files, folder});
  if (is_new) {
    const SourceFile* file = Text(files, JoinPath(folder, "action.yml"));
    if (file == nullptr) file = Text(files, JoinPath(folder, "action.yaml"));
    if (file != nullptr) entry->second = workflow::ReadLocalAction(*file);
  }
  return entry->second ? &*entry->second : nullptr;
}

const StepFacts& Workspace::FactsOf(const workflow::Step& step) {
  const auto [entry, is_new] = facts_.try_emplace(&step);
  if (is_new) entry->second = AnalyzeStep(step);
  return entry->second;
}

const ReferencedFiles& Workspace::FilesReferencedBy(const workflow::Step& step,
                                                    const std::string& working_directory,
                                                    const workflow::Workflow& workflow) {
  const auto [entry, is_new] = referenced_files_.try_emplace({&step, working_directory});
  if (is_new)
    entry->second =
        TraceStep(step, working_directory, files_, workflow.remote ? &workflow.home : nullptr);
  return entry->second;
}

expr::Value ReadContext(const std::string& path, const expr::Scope& scope) {
  thread_local std::map<std::string, expr::Node> nodes;
  const auto [entry, is_new] = nodes.try_emplace(path);
  if (is_new)
    entry->second = std::get<expr::Node>(
        expr::Parse(path, {.contexts = {"github"}}, [](size_t) { return Location(); }));
  return expr::Evaluate(entry->second, scope).value();
}

}  // namespace muster::steps
