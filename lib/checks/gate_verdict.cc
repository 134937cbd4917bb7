#include "lib/checks/gate_verdict.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using expr::Value;
using workflow::JobSpec;
using workflow::Step;

bool ReadsResults(const Read& read) {
  return read.path[0] == "needs" && (read.path.size() < 3 || read.path[2] == "result");
}

// With what its `with` and `env` hold, as they are written.
std::string TextOf(const Step& step, const JobSpec& job) {
  std::string text = step.run ? step.run->Raw() : step.uses;
  for (const auto* bindings : {&step.with, &step.env, &job.env}) {
    for (const workflow::Binding& it : *bindings)
      absl::StrAppend(&text, "\n", it.name, ": ", it.value.Raw());
  }
  return text;
}

bool CanFail(const Step& step) {
  static const LazyRE2 kOnlyPrints = {R"((\s*((echo|printf|true|exit 0|#)[^\n&|;]*)?(\n|$))*)"};
  return !step.OnlyWaits() && !step.continues_on_error &&
         !(step.run && RE2::FullMatch(step.run->Raw(), *kOnlyPrints));
}

// "failure", "skipped", "success", or unknown for a job that has its own mind about failures.
std::vector<Value> ResultsIfFails(const workflow::Workflow& workflow, size_t failing) {
  std::vector<Value> results(workflow.jobs.size(), Value::String("success"));
  std::vector<bool> follows(workflow.jobs.size());
  for (const size_t index : workflow.order) {
    const JobSpec& job = workflow.jobs[index];
    follows[index] = index == failing ||
                     std::ranges::any_of(job.needs, [&](size_t it) -> bool { return follows[it]; });
    if (follows[index])
      results[index] =
          job.checks_status ? expr::NewUnknownText({job.name}) : Value::String("skipped");
  }
  results[failing] = Value::String("failure");
  return results;
}

class Judge {
 public:
  Judge(const WrittenJob& gate, size_t failing) : gate_(gate), job_(*gate.job) {
    const std::vector<Value> results = ResultsIfFails(*gate.workflow, failing);
    expr::Object needs;
    for (const auto* list : {&job_.needs, &job_.indirect_needs}) {
      for (const size_t need : *list) {
        const std::string& name = gate.workflow->jobs[need].name;
        needs.members.push_back({name, Value::Of(expr::Object{{{"result", results[need]}},
                                                              *scope_.contexts.Find("needs")})});
        if (expr::Display(results[need]) != "success")
          unsuccessful_[absl::AsciiStrToLower(name)] = expr::Display(results[need]);
      }
    }
    scope_.contexts.Set("needs", Value::Of(std::move(needs)));
  }

  GateVerdict Verdict() && {
    expr::Scope after_failure = scope_;
    after_failure.success = false;
    after_failure.failure = true;
    if (!job_.checks_status || expr::Truth(ValueIn(after_failure, *job_.condition)).is_false())
      return GateVerdict::kSkipped;
    if (job_.call) return GateVerdict::kMayFail;
    // One that runs only if something went wrong need not look again.
    const bool steps_look = std::ranges::any_of(gate_.reads, [](const Read& it) {
      return ReadsResults(it) && (it.within->step || it.within->key == "env");
    });
    for (size_t i = 0; i < job_.steps.size(); ++i) {
      if (CanFail(job_.steps[i]) && (!steps_look || Notices(i))) return GateVerdict::kMayFail;
    }
    return GateVerdict::kPasses;
  }

 private:
  bool Notices(size_t position) const {
    const Step& step = job_.steps[position];
    if (step.condition && expr::Truth(ValueIn(scope_, *step.condition)).is_false()) return false;
    return std::ranges::any_of(gate_.reads, [&](const Read& read) {
      const bool of_job_env = !read.within->step && read.within->key == "env";
      if (!ReadsResults(read) || (read.within->step != position && !of_job_env)) return false;
      return read.within->key == "if" || std::ranges::any_of(unsuccessful_, [&](const auto& need) {
               return (read.path.size() == 1 || read.path[1] == need.first) &&
                      Minds(step, need.first, need.second);
             });
    });
  }

  // A script is trusted, unless it plainly looks for failures alone.
  bool Minds(const Step& step, const std::string& need, const std::string& result) const {
    if (result != "skipped") return true;
    if (absl::StrContains(step.uses, "alls-green")) {
      const workflow::Binding* allowed = FindFolded(step.with, "allowed-skips");
      if (allowed == nullptr) return true;
      const std::string list = absl::StrReplaceAll(absl::AsciiStrToLower(allowed->value.Raw()),
                                                   {{",", " "}, {"\n", " "}, {"\"", " "}});
      return !HasWord(list, need) && list != "${{ tojson(needs) }}";
    }
    const std::string text = TextOf(step, job_);
    return !absl::StrContains(text, "failure") || absl::StrContains(text, "success") ||
           absl::StrContains(text, "skipped");
  }

  const WrittenJob& gate_;
  const JobSpec& job_;
  expr::Scope scope_ = UnknownScope();
  std::map<std::string, std::string> unsuccessful_;  // Its needs, with how they end.
};

}  // namespace

bool TestsItsNeeds(const WrittenJob& gate) {
  static const LazyRE2 kFails = {
      R"((?m)\bexit [1-9]|^\s*(test|false|\[\[?) |^false$|alls-green|setFailed|jq .*(-e\b|--exit-status))"};
  static const LazyRE2 kPreparesWork = {"^actions/(download-artifact|setup-)"};
  const JobSpec& job = *gate.job;
  return std::ranges::any_of(gate.reads,
                             [&](const Read& read) {
                               return ReadsResults(read) && read.within->step &&
                                      RE2::PartialMatch(TextOf(job.steps[*read.within->step], job),
                                                        *kFails);
                             }) &&
         std::ranges::none_of(
             job.steps, [](const Step& it) { return RE2::PartialMatch(it.uses, *kPreparesWork); });
}

GateVerdict VerdictIfFails(const WrittenJob& gate, size_t failing) {
  return Judge(gate, failing).Verdict();
}

}  // namespace muster::checks
