// The check undefined-reference, which finds reads of outputs, needs, steps, inputs and matrix keys
// that do not exist.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using workflow::JobSpec;

using Names = std::vector<std::string>;

// The name in a path that does not exist, and the names that do.
struct MissingName {
  std::string what;  // Such as "job 'plan' has no output".
  std::string name;
  Names others;
  std::string_view advice = "Correct the name, or define it";
  std::string need;  // The id of a job to add to `needs`.
};

std::optional<MissingName> UnlessAmong(std::string what, const std::string& name, Names names) {
  const bool is_there = std::ranges::any_of(
      names, [&](const std::string& it) { return it.empty() || EqualsFolded(it, name); });
  return is_there ? std::nullopt
                  : std::optional(MissingName{std::move(what), name, std::move(names)});
}

// `path` is such as needs.plan.outputs.rows.
std::optional<MissingName> InJob(const JobSpec& job, const Names& path) {
  const std::string subject = "job " + Quote(job.name);
  if (path.size() > 2 && !HasWord("outputs result", path[2]))
    return MissingName{subject + " has no property",
                       path[2],
                       {"outputs", "result"},
                       "Read its `outputs` or its `result`"};
  if (path.size() < 4 || path[2] != "outputs" || (job.call && job.call->callee == nullptr))
    return std::nullopt;
  if (job.call && !job.call->read_at_its_ref) return std::nullopt;
  return UnlessAmong(
      subject + " has no output", path[3],
      NamesOf(job.call ? job.call->callee->On(plan::kWorkflowCall)->outputs : job.outputs));
}

std::optional<MissingName> InNeeds(const WrittenJob& written, const Read& read) {
  const auto& [workflow, job, reads, steps] = written;

  for (const auto* needs : {&job->needs, &job->indirect_needs}) {
    for (const size_t need : *needs) {
      if (EqualsFolded(workflow->jobs[need].name, read.path[1]) &&
          (needs == &job->needs || read.IsInJobIf()))
        return InJob(workflow->jobs[need], read.path);
    }
  }
  std::string what = absl::StrCat("the `needs` of job ", Quote(job->name), " do not include");
  // Only a job that exists, and that does not wait for this one, can be added.
  const JobSpec* other = FindFolded(workflow->jobs, read.path[1]);
  if (other == nullptr || other == job ||
      Contains(workflow->AncestorsOf(*other), static_cast<size_t>(job - workflow->jobs.data())))
    return MissingName{std::move(what), read.path[1], job->definition->needs,
                       "Name a job that it needs"};
  return MissingName{std::move(what), read.path[1], {}, "Add that job to `needs`", other->name};
}

std::optional<MissingName> InSteps(const JobSpec& job, const Read& read) {
  Names ids;
  std::optional<size_t> running;  // The step that is read, while it is in the background.
  for (size_t i = 0; i < read.within->step.value_or(job.steps.size()); ++i) {
    const workflow::Step& step = job.steps[i];
    if (!step.id.empty()) ids.push_back(step.id);
    if (step.background && EqualsFolded(step.id, read.path[1])) running = i;
    if (running && Contains(step.awaits, *running)) running.reset();
  }
  // An action's inputs are evaluated again for its clean-up, when every step has run.
  if (read.within->key == "with" &&
      Contains(job.steps, read.path[1],
               [](const auto& it) { return absl::AsciiStrToLower(it.id); }) &&
      steps::RoleOf(job.steps[*read.within->step].uses) == steps::Role::kCache)
    return std::nullopt;
  if (running && read.within->step)
    return MissingName{"no earlier step waits for the background step",
                       read.path[1],
                       {},
                       "Add a `wait` step for it first"};
  return UnlessAmong(read.within->step ? "no earlier step has the id" : "no step has the id",
                     read.path[1], ids);
}

// Adds the matrix's keys to `keys`. Returns false if they are not all known.
bool AddKeys(const expr::Value& matrix, Names& keys) {
  if (!matrix.is_object()) return matrix.is_null();
  for (const auto& [key, value] : matrix.object().members) {
    if (key != "include" && key != "exclude") AppendUnique(keys, key);
  }
  const expr::Value* includes = matrix.Find("include");
  if (includes == nullptr) return true;
  return includes->is_array() &&
         std::ranges::all_of(includes->array().items, [&](const expr::Value& row) {
           if (row.is_object()) Append(keys, NamesOf(row.object().members));
           return row.is_object();
         });
}

// Finds the keys of a job's matrix, unless they are unknown or depend on the caller.
class MatrixKeys {
 public:
  explicit MatrixKeys(const CheckContext& context) {
    for (const plan::Plan& plan : context.plans) {
      for (const plan::Run& run : plan.runs) {
        for (const auto& visit : run.visits) {
          if (visit->matrix_is_unknown) unknown_.insert(visit->definition.get());
        }
      }
    }
    for (const plan::Visit* visit : context.matrices.visits())
      expanded_[visit->definition.get()].push_back(visit->matrix.get());
  }

  std::optional<Names> Of(const WrittenJob& written) {
    const JobSpec& job = *written.job;
    Names keys;
    if (!job.strategy || AddKeys(evaluate::ValueAt(job.strategy->Skeleton(), "matrix"), keys))
      return keys;
    const std::vector<const plan::Matrix*>& matrices = expanded_[job.definition.get()];
    if (matrices.empty() || unknown_.contains(job.definition.get()) ||
        written.workflow->On(plan::kWorkflowCall) != nullptr)
      return std::nullopt;
    for (const plan::Matrix* matrix : matrices) {
      if (!AddKeys(matrix->source, keys)) return std::nullopt;
    }
    return keys;
  }

 private:
  absl::flat_hash_set<const plan::Definition*> unknown_;
  absl::flat_hash_map<const plan::Definition*, std::vector<const plan::Matrix*>> expanded_;
};

Names InputsOf(const workflow::Workflow& workflow) {
  Names names;
  for (const workflow::Trigger& trigger : workflow.triggers) Append(names, NamesOf(trigger.inputs));
  return names;
}

std::string Message(const expr::Node& read, const MissingName& missing) {
  const std::string path = read.ToString();
  const size_t at = absl::AsciiStrToLower(path).rfind(missing.name);
  const std::string written =
      at == std::string::npos ? missing.name : path.substr(at, missing.name.size());
  return absl::StrCat(path, " is always empty: ", missing.what, " ", Quote(written),
                      HintOr(DidYouMean(missing.name, missing.others), missing.advice));
}

bool HasUnreadAxis(const WrittenJob& written) {
  const plan::Matrix* matrix = written.job->constant_matrix.get();
  return matrix != nullptr && std::ranges::any_of(matrix->axes, [&](const std::string& axis) {
           return std::ranges::none_of(written.reads, [&](const Read& it) {
             return it.within->key != "name" && it.Under({"matrix", absl::AsciiStrToLower(axis)});
           });
         });
}

// Returns whether the read is in a job output that nothing reads.
bool FillsUnusedOutput(const Read& read, const WrittenJob& written, const CheckContext& context) {
  const auto* output = FindLast(written.job->outputs, [&](const workflow::Binding& it) {
    return it.value.location.begin <= read.node->location.begin;
  });
  if (read.within->key != "outputs" || output == nullptr ||
      written.workflow->On(plan::kWorkflowCall) != nullptr)
    return false;
  const Names whole = {"needs", written.job->name, "outputs", output->name};
  const auto may_read = [&](const Read& other) {
    return other.path.size() > 1 &&
           std::ranges::mismatch(other.path, whole, [](const auto& a, const auto& b) {
             return a == "*" || EqualsFolded(a, b);
           }).in1 == other.path.end();
  };
  return std::ranges::none_of(context.written, [&](const WrittenJob& it) {
    return it.workflow == written.workflow && std::ranges::any_of(it.reads, may_read);
  });
}

bool OnlyPrints(const Read& read) {
  const Location& at = read.node->PathRoot()->location;
  const std::string_view line = absl::StripLeadingAsciiWhitespace(at.LineText());
  return line.starts_with("echo \"") && line.find_first_of(">|&;") == std::string_view::npos;
}

// An empty value is harmless in text that is only displayed, as an option that no row sets, or
// before a fallback.
bool DoesNoHarm(const Read& read, const MissingName& missing, const WrittenJob& written) {
  if (read.within->key == "name") return true;
  // If this name and a similar one are both read with fallbacks, they are related options, not a
  // typo.
  if (const std::string like = ClosestSpelling(missing.name, missing.others); !like.empty()) {
    return read.HasFallback() && std::ranges::any_of(written.reads, [&](const Read& it) {
             return it.HasFallback() && it.Under({"matrix", absl::AsciiStrToLower(like)});
           });
  }
  if (read.within->key == "run" && OnlyPrints(read)) return true;
  if (read.path[0] != "matrix" && read.path[0] != "inputs") return read.HasFallback();
  if (read.path[0] == "matrix" && HasUnreadAxis(written)) return false;
  const bool shapes_jobs =
      !read.within->step && !HasWord("env continue-on-error", read.within->key);
  return read.parent != nullptr || !(shapes_jobs || absl::StrContains(missing.name, "version"));
}

void OfferFix(const expr::Node& read, const MissingName& it, const JobSpec& job,
              FindingList& found) {
  if (!it.need.empty()) found.OfferNeeds(job, {it.need});
  const std::string meant = ClosestSpelling(it.name, it.others);
  const expr::Node* path = &read;
  while (path->height > 2 && path->Path().back() != it.name) path = path->operands.data();
  const std::string whole = meant.empty() ? "" : path->operands[0].ToString() + "." + meant;
  found.Offer("Write " + whole, found.At().Section().ReplaceWord(path->location.text(), whole),
              Fix::kAnything);
}

void CheckJob(const CheckContext& context, const WrittenJob& written, MatrixKeys& matrix_keys,
              FindingList& found) {
  std::optional<std::optional<Names>> keys;
  OrderedMap<std::string, std::pair<const Read*, MissingName>> missing_names;
  for (const Read& read : written.reads) {
    std::optional<MissingName> missing;
    if (read.Under({"needs", "*"})) missing = InNeeds(written, read);
    if (read.Under({"steps", "*"})) missing = InSteps(*written.job, read);
    if (read.Under({"inputs", "*"}))
      missing = UnlessAmong("the workflow has no input", read.path[1], InputsOf(*written.workflow));
    if (read.Under({"matrix", "*"})) {
      if (!keys) keys = matrix_keys.Of(written);
      if (*keys)
        missing =
            UnlessAmong(absl::StrCat("no row of job ", Quote(written.job->name), " has the key"),
                        read.path[1], **keys);
    }
    if (!missing) continue;
    auto& worst = missing_names[absl::StrCat(read.path[0], ".", missing->name)];
    if (worst.first == nullptr ||
        (DoesNoHarm(*worst.first, *missing, written) && !DoesNoHarm(read, *missing, written)))
      worst = {&read, *missing};
  }
  for (const auto& [name, worst] : missing_names) {
    const auto& [read, missing] = worst;
    const bool is_harmless = DoesNoHarm(*read, missing, written);
    found.Report(NoteIf(is_harmless || FillsUnusedOutput(*read, written, context)),
                 read->node->location, written.About("name", name), Message(*read->node, missing));
    if (!is_harmless) OfferFix(*read->node, missing, *written.job, found);
  }
}

void CheckOutputs(const workflow::Workflow& workflow, const workflow::Binding& output,
                  FindingList& found) {
  output.value.ForEachExpression([&](const expr::Node& root) {
    root.Walk([&](const expr::Node& node) {
      const Names path = node.Path();
      if (path.size() != 4 || path[0] != "jobs") return;
      const JobSpec* job = FindFolded(workflow.jobs, path[1]);
      const std::optional<MissingName> missing =
          job != nullptr ? InJob(*job, path)
                         : MissingName{"there is no job", path[1], NamesOf(workflow.jobs)};
      if (missing)
        found.Warning(output.value.location, {{"output", output.name}}, Message(node, *missing));
    });
  });
}

void CheckUndefinedReference(const CheckContext& context, FindingList& found) {
  MatrixKeys matrix_keys(context);
  for (const WrittenJob& written : context.written) CheckJob(context, written, matrix_keys, found);
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const workflow::Binding& output : trigger.outputs)
        CheckOutputs(*workflow, output, found);
    }
  }
}

}  // namespace

const Check kUndefinedReference = {
    "undefined-reference",
    "An expression reads an output, a step, an input or a matrix key that does not exist.",
    "GitHub uses an empty value and reports no error. Correct the name, declare it, or add its job "
    "to `needs`.",
    CheckUndefinedReference};

}  // namespace muster::checks
