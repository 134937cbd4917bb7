#include "lib/planner/feeds.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/index.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/steps/facts.h"
#include "lib/steps/referenced_files.h"
#include "lib/steps/script_syntax.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::planner {
namespace {

// The arguments of one run of gather, or nullopt if some of them are not known.
using Arguments = std::optional<std::vector<std::string>>;

Arguments ReadArguments(std::span<const steps::Word> given) {
  std::vector<std::string> words = absl::StrSplit(JoinMapped(given, " ", &steps::Word::text),
                                                  absl::ByAnyChar(" \t\n="), absl::SkipEmpty());
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_value = i > 0 && words[i - 1].starts_with('-') && words[i - 1] != "--";
    if (!is_value && absl::StrContains(words[i], steps::kPasted)) return std::nullopt;
  }
  return words;
}

// Returns where gather's arguments start in a command, or 0 if it does not run gather.
size_t StartOfArguments(std::span<const steps::Word> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i].text;
    if (word.ends_with("muster-gather") || word.ends_with("tools:gather") ||
        (word == "gather" && i > 0 && words[i - 1].text.ends_with("muster")))
      return i + 1;
  }
  return 0;
}

// Appends the runs of gather in a script, which may be in any language.
void FindRunsIn(const workflow::Template& script, std::vector<Arguments>& runs) {
  // A wrapper may start it through a variable, a list of arguments or a Bazel target of any name.
  static constexpr LazyRE2 kMention = {
      R"((?im)^[ \t]*(?:[^#\s].*?)??(?:muster.*gather|tools:gather|\bbazel(?:isk)?\b.*\brun\b).*)"};
  const std::string text = absl::StrReplaceAll(script.Raw(), {{"\\\n", " "}});
  int mentions = 0;
  for (std::string_view rest = text; RE2::FindAndConsume(&rest, *kMention);) ++mentions;
  if (mentions == 0) return;
  for (const auto& [words, only_prints] : steps::AnalyzeScript(script).commands) {
    const size_t start = StartOfArguments(words);
    if (start == 0) continue;
    if (!only_prints) runs.push_back(ReadArguments(std::span(words).subspan(start)));
    --mentions;
  }
  if (mentions > 0) runs.emplace_back();
}

std::string InputOf(const workflow::Step& step, std::string_view name) {
  const workflow::Binding* input = FindFolded(step.with, name);
  return input == nullptr ? "" : input->value.Raw();
}

Arguments ArgumentsOfAction(const workflow::Step& step) {
  const workflow::Binding* arguments = FindFolded(step.with, "args");
  const steps::StepFacts facts =
      arguments == nullptr ? steps::StepFacts() : steps::AnalyzeScript(arguments->value);
  std::vector<steps::Word> words;
  for (const auto& command : facts.commands) Append(words, command.words);
  return facts.is_understood ? ReadArguments(words) : std::nullopt;
}

void FindRuns(const workflow::JobSpec& job, const FileTree& files, std::vector<Arguments>& runs) {
  // What another workflow does with its inputs is not followed.
  if (job.call) runs.emplace_back();
  for (const workflow::Step& step : job.steps) {
    if (step.run) FindRunsIn(*step.run, runs);
    if (InputOf(step, "tool") == "gather") {
      runs.push_back(ArgumentsOfAction(step));
      continue;
    }
    const auto is_read = [&](const workflow::Binding& output) {
      return absl::StrContainsIgnoreCase(output.value.Raw(), absl::StrCat("steps.", step.id, "."));
    };
    if (!step.uses.empty() && std::ranges::any_of(job.outputs, is_read)) runs.emplace_back();
    const workflow::Template* folder =
        step.options.working_directory ? &*step.options.working_directory : nullptr;
    if (folder == nullptr && job.defaults.working_directory)
      folder = &*job.defaults.working_directory;
    for (const auto& [path, digest] :
         steps::TraceStep(step, folder == nullptr ? "" : folder->Raw(), files).files)
      FindRunsIn({.constant = expr::Value::String(files.Read(path).value_or("muster gather $@"))},
                 runs);
  }
}

// The value of a flag, or `otherwise` if it is not given.
std::string ValueOf(const std::vector<std::string>& words, std::string_view flag,
                    const std::string& otherwise) {
  const auto found = std::ranges::find(words, flag);
  return found == words.end() || found + 1 == words.end() ? otherwise : found[1];
}

bool MayGather(const std::vector<std::string>& words, const catalog::Feed& feed,
               const catalog::Catalog& catalog) {
  const auto may_be = [](const std::string& value, const std::string& wanted) {
    return value == wanted || absl::StrContains(value, steps::kPasted);
  };
  // The first matrix of another catalog is not known.
  const std::string first =
      Contains(words, "--catalog") ? feed.matrix : catalog.matrices.front().name;
  return may_be(ValueOf(words, "--matrix", first), feed.matrix) &&
         may_be(ValueOf(words, "--target-os",
                        catalog::DefaultSystem(*catalog.FindMatrix(feed.matrix))),
                feed.target_os);
}

bool DependsOnFiles(const catalog::Feed& feed, const workflow::Workflow& workflow,
                    const catalog::Catalog& catalog) {
  if (!catalog::Index::Of(catalog).asks_affected) return false;
  bool depends = false;
  for (const std::string& event : catalog::EventsInUse(catalog)) {
    if (workflow.On(event) == nullptr && workflow.On(plan::kWorkflowCall) == nullptr) continue;
    catalog::Expansion(catalog, *catalog.FindMatrix(feed.matrix), {event, feed.target_os})
        .ForEachCandidate([&](const catalog::Candidate& it) { depends |= it.depends_on_files; })
        .IgnoreError();
  }
  return depends;
}

std::optional<FeedFault::Kind> FaultOf(const catalog::Feed& feed,
                                       const workflow::Workflow& workflow,
                                       const workflow::JobSpec& job, const Project& project) {
  std::vector<Arguments> runs;
  FindRuns(job, *project.files, runs);
  if (runs.empty()) return FeedFault::Kind::kNoGather;
  if (Contains(runs, std::nullopt)) return std::nullopt;
  std::erase_if(runs, [&](const Arguments& it) { return !MayGather(*it, feed, *project.catalog); });
  if (runs.empty()) return FeedFault::Kind::kOtherMatrix;
  const auto has_files = [](const Arguments& it) {
    return Contains(*it, "--changed") || Contains(*it, "--changed-since");
  };
  if (std::ranges::any_of(runs, has_files) || !DependsOnFiles(feed, workflow, *project.catalog))
    return std::nullopt;
  return FeedFault::Kind::kNoChangedFiles;
}

}  // namespace

std::vector<FeedFault> FindFeedFaults(const Project& project) {
  std::vector<FeedFault> faults;
  for (const catalog::Feed& feed : project.catalog->facts.feeds) {
    for (const workflow::Workflow* workflow : project.library.Usable()) {
      const workflow::JobSpec* job = plan::NamesWorkflow(feed.workflow, workflow->path)
                                         ? FindFolded(workflow->jobs, feed.job)
                                         : nullptr;
      if (job == nullptr) continue;
      if (const auto kind = FaultOf(feed, *workflow, *job, project))
        faults.push_back({*kind, &feed, workflow, job});
    }
  }
  return faults;
}

std::string Describe(const FeedFault& fault) {
  const std::string job =
      absl::StrCat("job ", Quote(fault.job->name), " of ", BaseName(fault.workflow->path));
  if (fault.kind == FeedFault::Kind::kNoGather) return job + " never runs gather";
  if (fault.kind == FeedFault::Kind::kNoChangedFiles) return job + " gives gather no changed files";
  return absl::StrCat(job, " never runs gather for matrix ", Quote(fault.feed->matrix),
                      fault.feed->target_os.empty() ? "" : " on ", fault.feed->target_os);
}

std::string CountBeside(const std::string& rows, const catalog::Feed& feed) {
  // gather writes NAME and NAME_count, which the action passes on as `matrix` and `count`.
  return rows == "matrix" && feed.matrix != "matrix" ? "count" : rows + "_count";
}

std::string CountOutputOf(const catalog::Feed& feed, const workflow::JobSpec& job) {
  const auto path_of = [](const workflow::Binding* output) {
    return output == nullptr || output->value.expression == nullptr
               ? std::vector<std::string>()
               : output->value.expression->Path();
  };
  std::vector<std::string> count = path_of(FindFolded(job.outputs, feed.output));
  if (count.empty() || FindFolded(job.outputs, feed.count_output) != nullptr)
    return feed.count_output;
  count.back() = CountBeside(count.back(), feed);
  const auto found = std::ranges::find(job.outputs, count,
                                       [&](const workflow::Binding& it) { return path_of(&it); });
  return found == job.outputs.end() ? feed.count_output : found->name;
}

}  // namespace muster::planner
