#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/coerce.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"
#include "lib/steps/facts.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

// Which shard of how many a text asks for.
std::optional<std::pair<int, int>> ShardIn(const std::string& text) {
  static const LazyRE2 kFraction = {
      R"((?i)(?:shard|partition)\w*[ =:"']+(?:(?:count|hash|slice):)?(\d+)/(\d+)\b)"};
  static const LazyRE2 kCount = {
      R"((?i)(?:--splits|(?:num|total)[-_]shards|shard[-_]?(?:count|total))[ =:"']+(\d+)\b)"};
  static const LazyRE2 kIndex = {R"((?i)(?:--group|shard[-_]?(?:id|index|number))[ =:"']+(\d+)\b)"};
  std::pair<int, int> shard;
  const bool found = RE2::PartialMatch(text, *kFraction, &shard.first, &shard.second) ||
                     (RE2::PartialMatch(text, *kIndex, &shard.first) &&
                      RE2::PartialMatch(text, *kCount, &shard.second));
  return found ? std::optional(shard) : std::nullopt;
}

// The commands, inputs and variables of a step as one row sees them, one to a line.
std::string ArgumentsOf(const workflow::Step& step, const expr::Scope& scope) {
  const steps::StepFacts facts = steps::AnalyzeStep(step, &scope);
  std::string text;
  if (!facts.is_understood || !facts.runs_programs) return text;
  for (const auto& [words, only_prints] : facts.commands) {
    if (!only_prints) absl::StrAppend(&text, JoinMapped(words, " ", &steps::Word::text), "\n");
  }
  for (const auto& [name, value] : facts.variables)
    absl::StrAppend(&text, name, "=", value.text, "\n");
  for (const workflow::Binding& it : step.with)
    absl::StrAppend(&text, it.name, "=", expr::Display(evaluate::ValueIn(scope, it.value)), "\n");
  for (const auto& [name, value] : scope.contexts.Find("env")->object().members)
    absl::StrAppend(&text, name, "=", expr::Display(value), "\n");
  return text;
}

// The shards that the rows run in one step, by how many there are said to be.
std::map<int, std::set<int>> ShardsOf(const WrittenJob& written, size_t step,
                                      const plan::Visit& visit, steps::Workspace& workspace) {
  std::map<int, std::set<int>> shards;
  const bool varies = std::ranges::any_of(written.reads, [&](const Read& it) {
    return it.within->step ? it.within->step == step : it.within->key == "env";
  });
  evaluate::JobScope job(*written.workflow, *written.job);
  for (size_t row = 0; varies && row < visit.matrix->rows.size(); ++row) {
    job.AssumeRow(visit, row);
    if (const auto shard =
            ShardIn(ArgumentsOf(written.job->steps[step], job.AtStep(step, workspace))))
      shards[shard->second].insert(shard->first);
  }
  return shards;
}

// Empty if they are all there, counted from 0 or from 1.
std::string Fault(const std::set<int>& shards, int count, const SourceFile& file) {
  constexpr int kMostShards = 256;
  const int first = shards.contains(0) ? 0 : 1;
  if (shards.size() < 2 || count > kMostShards) return "";
  if (*shards.rbegin() >= first + count)
    return absl::StrCat("there is no shard ", *shards.rbegin(), " of ", count);
  std::vector<std::string> missing;
  for (int shard = first; shard < first + count; ++shard) {
    // Another job may run it.
    if (!shards.contains(shard) && !absl::StrContains(file.text(), absl::StrCat(shard, "/", count)))
      missing.push_back(absl::StrCat(shard));
  }
  return missing.empty() ? ""
                         : absl::StrCat("no row runs shard ", Enumerate(missing), " of ", count,
                                        ", so those tests never run");
}

bool LooksSharded(const plan::Matrix& matrix) {
  return std::ranges::any_of(
      matrix.rows.back().values.object().members, [](const expr::Object::Member& it) {
        static const LazyRE2 kShard = {R"([1-9]\d?(/\d+)?)"};
        return it.value.is_scalar() && RE2::FullMatch(expr::ToText(it.value), *kShard);
      });
}

void Run(const Inspection& inspection, Sink& found) {
  steps::Workspace workspace(*inspection.project.files, *inspection.project.sources,
                             /*traces=*/false);
  for (const plan::Visit* visit : inspection.matrices.visits()) {
    const WrittenJob* written = inspection.written.Of(visit);
    const plan::Matrix& matrix = *visit->matrix;
    // A computed matrix may run a part of the shards on purpose.
    if (written == nullptr || written->job->constant_matrix == nullptr || matrix.rows.size() < 2 ||
        !LooksSharded(matrix))
      continue;
    for (size_t step = 0; step < written->job->steps.size(); ++step) {
      for (const auto& [count, shards] : ShardsOf(*written, step, *visit, workspace)) {
        const std::string fault = Fault(shards, count, *written->job->location.file);
        if (!fault.empty())
          found.Warning(written->job->strategy->location,
                        written->About("shards", absl::StrCat(count)),
                        absl::StrCat("in job ", Quote(written->job->name), ", ", fault,
                                     "; make the matrix and the count agree"));
      }
    }
  }
}

}  // namespace

const Check kMissingShard = {
    "missing-shard", "A matrix runs other shards than its command counts.",
    "List every shard in the matrix. With one axis, ${{ strategy.job-total }} can give the count.",
    Run};

}  // namespace muster::checks
