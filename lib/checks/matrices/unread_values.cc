// Checks for matrix values that a job ignores or lacks: unread-axis, unread-shard and
// missing-shard.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/steps/actions.h"
#include "lib/steps/facts.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

bool IsOnlyShown(const Read& read, const WrittenJob& written, const CheckContext& context);

// Returns whether a script only prints the read's value, or puts it into the name of a log.
bool OnlyLabelsOutput(const Read& read, const steps::StepFacts& facts) {
  const auto has_it = [&](const steps::Word& word) {
    return std::ranges::any_of(word.holes, [&](const steps::Word::Hole& it) {
      bool found = false;
      if (it.expression != nullptr)
        it.expression->Walk([&](const expr::Node& node) { found |= &node == read.node; });
      return found;
    });
  };
  const auto is_log = [&](const steps::Word& it) { return it.text.size() > 1 && has_it(it); };
  return facts.is_understood && read.path.size() > 1 &&
         (std::ranges::any_of(facts.files_written, is_log) ||
          std::ranges::any_of(facts.commands,
                              [&](const auto& it) {
                                return it.only_prints && std::ranges::any_of(it.words, has_it);
                              })) &&
         std::ranges::none_of(facts.outputs, has_it, &steps::Assignment::value) &&
         std::ranges::none_of(facts.exports, has_it, &steps::Assignment::value);
}

bool OnlyShowsInput(const workflow::Workflow& callee, const std::string& input,
                    const CheckContext& context) {
  const auto reads_inputs = [](const workflow::Binding& it) {
    return absl::StrContains(it.value.Raw(), "inputs");
  };
  return std::ranges::none_of(callee.env, reads_inputs) && !callee.inputs_read.contains("*") &&
         std::ranges::all_of(callee.jobs, [&](const workflow::JobSpec& job) {
           const WrittenJob* written = context.written.Of(*job.definition);
           return written != nullptr && std::ranges::all_of(written->reads, [&](const Read& it) {
                    return !it.Under({"inputs", input}) ||
                           (!job.call && IsOnlyShown(it, *written, context));
                  });
         });
}

// Returns whether the read affects only a name, a concurrency group or the label of some output.
bool IsOnlyShown(const Read& read, const WrittenJob& written, const CheckContext& context) {
  const auto& [root, key, position] = *read.within;
  const auto input_of = [&](const std::vector<workflow::Binding>& with) {
    const auto* it = FindLast(
        with, [&](const auto& given) { return given.value.expression == read.within->root; });
    return it == nullptr ? "" : absl::AsciiStrToLower(it->name);
  };
  if (key == "name" || (key == "concurrency" && !position)) return true;
  if (const auto& call = written.job->call; call && key == "with" && call->callee != nullptr)
    return !input_of(call->with).empty() &&
           OnlyShowsInput(*call->callee, input_of(call->with), context);
  const auto step = std::ranges::find(written.steps, position, &JobStep::position);
  if (step == written.steps.end() || !step->within.empty()) return false;
  if (key != "with") return key == "run" && OnlyLabelsOutput(read, *step->facts);
  const std::string input = input_of(step->step->with);
  return (step->facts->upload && input == "name") ||
         (step->facts->role == steps::Role::kReport &&
          HasWord("name flags flag-name env_vars", input));
}

// Returns the matrix keys that a job uses, in lower case, or nothing if it may use any key.
std::optional<std::set<std::string>> KeysRead(const WrittenJob& written,
                                              const CheckContext& context) {
  const FileTree& files = *context.project.files;
  std::set<std::string> keys;
  for (const Read& read : written.reads) {
    if (IsOnlyShown(read, written, context)) continue;
    if (read.path[0] == "strategy" || (read.path[0] == "matrix" && read.path.size() == 1))
      return std::nullopt;
    if (read.path[0] == "matrix") keys.insert(read.path[1]);
  }
  // A composite action sees the matrix too.
  for (const workflow::Step& step : written.job->steps) {
    static const LazyRE2 kMayRead = {R"(matrix|uses["']?:\s*["']?[.$][/\\])"};
    const std::optional<std::string> folder = workflow::LocalActionFolder(step.uses);
    // One that projects share to set their jobs up cannot be read.
    static const LazyRE2 kShared = {R"(^[\w-]+/[^/]+/(\.github/actions/|.*setup))"};
    if (RE2::PartialMatch(step.uses, *kShared) && step.with.empty()) return std::nullopt;
    if (!folder) continue;
    absl::StatusOr<std::string> text = files.Read(JoinPath(*folder, "action.yml"));
    if (!text.ok()) text = files.Read(JoinPath(*folder, "action.yaml"));
    if (!text.ok() || RE2::PartialMatch(*text, *kMayRead) ||
        (written.workflow->remote && workflow::IsSelfReference(step.uses)))
      return std::nullopt;
  }
  return keys;
}

bool NumbersRepeats(const std::string& axis, std::span<const expr::Value> values) {
  static const LazyRE2 kSplits = {"(?i)shard|split|part|chunk|slice|group"};
  const double first = expr::ToNumber(values[0]);
  for (size_t i = 0; i < values.size(); ++i) {
    if (expr::ToNumber(values[i]) != first + static_cast<double>(i)) return false;
  }
  return first <= 1 && !RE2::PartialMatch(axis, *kSplits);
}

// An axis may do its work through the values that includes add to it.
bool LeavesRowsAlike(const plan::Matrix& matrix, const std::string& axis,
                     const std::set<std::string>& keys) {
  absl::flat_hash_map<std::string, std::string> value_by_rest;
  for (const plan::MatrixRow& row : matrix.rows) {
    const expr::Value* value = row.values.Find(axis);
    if (value == nullptr) continue;
    const std::string rest = JoinMapped(keys, "\n", [&](const std::string& key) {
      const expr::Value* other = row.values.Find(key);
      return other == nullptr ? "" : expr::Canonical(*other);
    });
    if (value_by_rest.try_emplace(rest, expr::Canonical(*value)).first->second !=
        expr::Canonical(*value))
      return true;
  }
  return false;
}

// Returns whether the job is there only for its check names: it does nothing, or it takes the place
// of another job.
bool IsStandIn(const WrittenJob& written, const CheckContext& context) {
  if (!written.job->call && std::ranges::none_of(written.steps, [](const JobStep& it) {
        return it.facts->runs_programs || !it.within.empty();
      }))
    return true;
  absl::flat_hash_set<std::string_view> own;
  const auto is_own = [&](const plan::Job& it) {
    return context.JobOf(it.levels.back()) == &written;
  };
  for (const plan::Job& job : context.jobs) {
    if (is_own(job) && job.counts()) own.insert(job.name);
  }
  return std::ranges::any_of(
      context.jobs, [&](const plan::Job& it) { return own.contains(it.name) && !is_own(it); });
}

void CheckUnreadAxis(const CheckContext& context, FindingList& found) {
  for (const plan::Visit* visit : context.matrices.visits()) {
    const WrittenJob* written = context.written.Of(visit);
    const plan::Matrix& matrix = *visit->matrix;
    for (const std::string& axis :
         written == nullptr ? std::span<const std::string>() : matrix.axes) {
      const expr::Value& values = *matrix.source.Find(axis);
      const auto reads_it = [&](const Read& it) {
        return it.path[0] == "matrix" && EqualsFolded(it.path.back(), axis) &&
               !IsOnlyShown(it, *written, context);
      };
      if (!values.is_array() || values.array().items.size() < 2 ||
          std::ranges::any_of(written->reads, reads_it) ||
          NumbersRepeats(axis, values.array().items))
        continue;
      const auto keys = KeysRead(*written, context);
      if (!keys || keys->contains(absl::AsciiStrToLower(axis)) ||
          !LeavesRowsAlike(matrix, axis, *keys) || IsStandIn(*written, context))
        continue;
      found.Warning(
          values.origin(), written->About("axis", axis),
          absl::StrCat(
              "job ", Quote(written->job->name), " uses the axis ", Quote(axis),
              " only in names and labels, so its rows all do the same work. Pass ${{ matrix.", axis,
              " }} to a step or to `runs-on`"));
      // An axis that lists the job's runner is one of runners.
      if (const auto& on = written->job->runs_on;
          on && Contains(values.array().items, on->Raw(), expr::Display))
        found.OfferWord(on->location, on->Raw(), "${{ matrix." + axis + " }}", Fix::kRunner);
    }
  }
}

void CheckUnreadShard(const CheckContext& context, FindingList& found) {
  absl::flat_hash_set<const WrittenJob*> seen;
  for (const plan::Job& job : context.jobs) {
    for (const plan::Level& level : job.levels) {
      if (!level.catalog_key || level.catalog_key->shards < 2) continue;
      const WrittenJob* written = context.written.Of(level.visit.get());
      if (written == nullptr || !seen.insert(written).second) continue;
      const auto keys = KeysRead(*written, context);
      if (!keys || keys->contains(std::string(catalog::kShard))) continue;
      found.Warning(
          level.location, written->About("matrix", level.catalog_key->matrix),
          absl::StrCat("matrix ", Quote(level.catalog_key->matrix), " splits rows into ",
                       level.catalog_key->shards, " shards, but job ", Quote(level.job_id),
                       " never reads matrix.shard, so each shard runs the whole suite. Pass "
                       "matrix.shard and matrix.shards to its tests"));
    }
  }
}

// Returns the shard's number and the shard count that a command line asks for.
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

// Returns the commands, inputs and variables of a step as one row sees them, one per line.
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

// Returns the shards that the rows run in one step, grouped by the shard count that they pass.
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

// The shards that the rows leave out or have too many, counted from 0 or 1.
struct ShardFault {
  std::vector<int> missing;
  int end = 0;  // The first number that is no shard.
};

ShardFault FaultOf(const std::set<int>& shards, int count, const SourceFile& file) {
  const int first = shards.contains(0) ? 0 : 1;
  ShardFault fault{.end = first + count};
  for (int shard = first; shard < fault.end; ++shard) {
    // Another job may run it.
    if (!shards.contains(shard) && !absl::StrContains(file.text(), absl::StrCat(shard, "/", count)))
      fault.missing.push_back(shard);
  }
  return fault;
}

// Corrects the axis that lists the shards, as 1 or as '1/3'.
void OfferShards(const plan::Matrix& matrix, const std::set<int>& shards, const ShardFault& fault,
                 FindingList& found) {
  const auto number = [](const expr::Value& it) {
    return expr::ParseNumber(expr::Display(it).substr(0, expr::Display(it).find('/')));
  };
  for (const std::string& axis : matrix.axes) {
    const expr::Value& list = *matrix.source.Find(axis);
    const auto& values = list.array().items;
    if (!std::ranges::is_permutation(Mapped(values, number), shards)) continue;
    if (*shards.rbegin() >= fault.end) {
      for (const expr::Value& it : values) {
        if (number(it) >= fault.end)
          found.Offer("Remove the extra shards", found.At(it.origin()).Remove(), Fix::kRows);
      }
      return;
    }
    const std::string text = expr::Display(values[0]);
    const std::string total = text.substr(std::min(text.find('/'), text.size()));
    const expr::Array more{Mapped(fault.missing, [&](int it) {
      return values[0].is_number() ? expr::Value::Number(it)
                                   : expr::Value::Of(absl::StrCat(it, total));
    })};
    if (!absl::StrContains(list.origin().text(), "${{"))
      found.Offer("Add the missing shards", found.At(list.origin()).Merge(expr::Value::Of(more)),
                  Fix::kRows);
    return;
  }
}

void CheckShards(const WrittenJob& written, const plan::Matrix& matrix, int count,
                 const std::set<int>& shards, FindingList& found) {
  constexpr int kMostShards = 256;
  if (shards.size() < 2 || count > kMostShards) return;
  const ShardFault fault = FaultOf(shards, count, *written.job->location.file);
  const bool has_extra = *shards.rbegin() >= fault.end;
  if (!has_extra && fault.missing.empty()) return;
  const std::string missing =
      Enumerate(Mapped(fault.missing, [](int it) { return absl::StrCat(it); }));
  found.Warning(written.job->strategy->location, written.About("shards", absl::StrCat(count)),
                absl::StrCat("in job ", Quote(written.job->name), ", ",
                             has_extra ? absl::StrCat("there is no shard ", *shards.rbegin())
                                       : "no row runs shard " + missing,
                             " of ", count, has_extra ? "" : ", so those tests never run",
                             ". Make the matrix list as many shards as the step counts"));
  OfferShards(matrix, shards, fault, found);
}

bool LooksSharded(const plan::Matrix& matrix) {
  return std::ranges::any_of(
      matrix.rows.back().values.object().members, [](const expr::Object::Member& it) {
        static const LazyRE2 kShard = {R"([1-9]\d?(/\d+)?)"};
        return it.value.is_scalar() && RE2::FullMatch(expr::ToText(it.value), *kShard);
      });
}

void CheckMissingShard(const CheckContext& context, FindingList& found) {
  steps::Workspace workspace = NewWorkspace(context.project);
  for (const plan::Visit* visit : context.matrices.visits()) {
    const WrittenJob* written = context.written.Of(visit);
    const plan::Matrix& matrix = *visit->matrix;
    // A computed matrix may run a part of the shards on purpose.
    if (written == nullptr || written->job->constant_matrix == nullptr || matrix.rows.size() < 2 ||
        !LooksSharded(matrix))
      continue;
    for (size_t step = 0; step < written->job->steps.size(); ++step) {
      for (const auto& [count, shards] : ShardsOf(*written, step, *visit, workspace))
        CheckShards(*written, matrix, count, shards, found);
    }
  }
}

}  // namespace

const Check kUnreadAxis = {"unread-axis",
                           "A job uses an axis of its matrix only in names and labels.",
                           "Pass the axis to `runs-on` or to a step. Removing it renames the job's "
                           "checks, so first make sure that none is required.",
                           CheckUnreadAxis};

const Check kUnreadShard = {
    "unread-shard", "The catalog splits a job into shards, but the job never reads matrix.shard.",
    "Pass matrix.shard and matrix.shards to muster-shard or to the test runner, or remove `shards` "
    "from the override.",
    CheckUnreadShard};

const Check kMissingShard = {
    "missing-shard", "The shards in a matrix do not match the shard count in its command.",
    "List every shard in the matrix. With one axis, ${{ strategy.job-total }} can give the count.",
    CheckMissingShard};

}  // namespace muster::checks
