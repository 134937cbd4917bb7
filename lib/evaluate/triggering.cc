#include "lib/evaluate/triggering.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/logic/variable.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/workflow/links.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Condition;
using expr::Value;

// Returns an unknown condition that prints as FUNCTION('PATTERN') and depends on `source`.
Condition Fact(std::string_view function, const glob::Glob& glob, const Value& source) {
  return expr::Truth(
      expr::Derive(expr::Unknown::Kind::kNamed,
                   absl::StrCat(function, "(", expr::Describe(Value::String(glob.text())), ")"),
                   {&source, 1}, expr::Unknown::Type::kBoolean));
}

Condition InDoubt(const workflow::GlobFilter& filter, const glob::Glob& glob,
                  const plan::Scenario& scenario) {
  constexpr std::string_view kFunction = "matches_doubtfully()";
  if (const auto* given =
          FindLast(scenario.context, [&](const auto& it) { return it.first == kFunction; }))
    return given->second == "true";
  const std::string name = absl::StrCat("what a leading '?' matches in `", filter.key, "`");
  return Fact(
      "matches_doubtfully", glob,
      expr::NewUnknown({name, absl::StrCat("--context '", kFunction, "=true'"), filter.location}));
}

// `name` is null if it is not known.
Condition WithDoubts(const workflow::GlobFilter& filter, const std::string* name,
                     Condition selected, const plan::Scenario& scenario) {
  for (const glob::Glob& glob : filter.doubtful) {
    if (name != nullptr && !glob.Fits(*name)) continue;
    const Condition fits = InDoubt(filter, glob, scenario);
    selected = glob.negated() ? selected & !fits : selected | fits;
  }
  return selected;
}

Condition KnownNamePasses(const workflow::GlobFilter& filter, const std::string& name,
                          const plan::Scenario& scenario) {
  const Condition selected = WithDoubts(filter, &name, glob::Selects(filter.globs, name), scenario);
  return filter.ignores ? !selected : selected;
}

bool HasSkipMarker(std::string_view message) {
  const std::string_view trimmed = absl::StripTrailingAsciiWhitespace(message);
  return trimmed.ends_with("\n\n\nskip-checks: true") ||
         trimmed.ends_with("\n\n\nskip-checks:true") ||
         std::ranges::any_of(
             std::array{"[skip ci]", "[ci skip]", "[no ci]", "[skip actions]", "[actions skip]"},
             [&](const char* marker) { return absl::StrContainsIgnoreCase(message, marker); });
}

Condition NamePasses(const workflow::GlobFilter& filter, const Value& name,
                     const plan::Scenario& scenario) {
  if (!name.is_unknown()) return KnownNamePasses(filter, expr::ToText(name), scenario);
  Condition selected = false;
  for (const glob::Glob& glob : filter.globs) {
    const Condition fits = Fits(name, glob);
    selected = glob.negated() ? selected & !fits : selected | fits;
  }
  selected = WithDoubts(filter, nullptr, selected, scenario);
  return filter.ignores ? !selected : selected;
}

Condition FilesPass(const workflow::GlobFilter& filter, const plan::Scenario& scenario) {
  if (const SharedChanges& changes = scenario.changed_files) {
    if (!filter.ignores && filter.doubtful.empty())
      return glob::SelectsAny(filter.globs, changes->index());
    Condition passes = false;
    for (auto file = changes->paths().begin(); file != changes->paths().end() && !passes.is_true();
         ++file)
      passes = passes | KnownNamePasses(filter, *file, scenario);
    return passes;
  }
  // Each pattern gets its own term, so that a diff can say which were added and removed.
  const Value files = steps::ChangedFiles(nullptr);
  std::vector<Condition> alternatives = {filter.ignores};
  for (const glob::Glob& glob : filter.globs) {
    const bool admits = glob.negated() == filter.ignores;
    const Condition term =
        glob.text() == "**" ? admits : Fact(admits ? "changes" : "changes_outside", glob, files);
    if (admits) {
      alternatives.push_back(term);
    } else {
      alternatives = {Condition::Any(alternatives) & term};
    }
  }
  const Condition passes = Condition::Any(alternatives);
  return filter.ignores ? !WithDoubts(filter, nullptr, !passes, scenario)
                        : WithDoubts(filter, nullptr, passes, scenario);
}

Condition IsAnyOf(const Value& value, const std::vector<std::string>& names) {
  return Condition::Any(Mapped(
      names, [&](const std::string& name) { return expr::Equals(value, Value::String(name)); }));
}

class Matcher {
 public:
  Matcher(const workflow::Trigger& trigger, const ScenarioContexts& contexts, bool explain)
      : trigger_(trigger),
        contexts_(contexts),
        scenario_(contexts.scenario()),
        github_(contexts.github()),
        explain_(explain),
        result_{true, {explain ? "the workflow runs on " + trigger.name : "", trigger.location}} {}

  Triggering Match() && {
    if (trigger_.name == plan::kSchedule) MatchSchedule();
    MatchType();
    if (trigger_.name == plan::kPush || trigger_.name == plan::kPullRequest) MatchMessage();
    if (trigger_.name == plan::kPush) {
      MatchPush();
    } else if (trigger_.name == plan::kWorkflowRun) {
      MatchUpstream();
    } else if (trigger_.branches) {
      const bool queued = trigger_.name == plan::kMergeGroup;
      Value base = ValueAt(github_, queued ? "event.merge_group.base_ref" : "base_ref");
      if (base.is_string())
        base = Value::String(absl::StripPrefix(base.string(), plan::kBranchPrefix));
      if (queued && base.is_unknown()) base = Value(base.unknown().operands.back());
      MatchValue(*trigger_.branches, "base branch", base);
    }
    if (trigger_.name != plan::kPush) MatchPaths();
    return std::move(result_);
  }

 private:
  void Require(const Condition& condition, absl::FunctionRef<std::string()> otherwise,
               const Location& at) {
    if (result_.condition.is_false() || condition.is_true()) return;
    result_.condition = result_.condition & condition;
    result_.reason.location = at;
    if (!explain_) return;
    result_.reason.text = condition.known()
                              ? "the workflow does not start: " + otherwise()
                              : "the workflow starts if " + result_.condition.ToString();
  }

  void MatchSchedule() {
    const auto found = std::ranges::find_if(trigger_.schedules, [&](const workflow::Schedule& it) {
      return IsOnSchedule(scenario_, it);
    });
    Require(
        found != trigger_.schedules.end(),
        [&] { return absl::StrCat("it has no cron ", Quote(scenario_.cron.value_or(""))); },
        trigger_.location);
    if (found != trigger_.schedules.end()) result_.reason.location = found->location;
  }

  void MatchMessage() {
    const auto* given = FindLast(scenario_.context, [](const auto& it) {
      return it.first == "github.event.head_commit.message";
    });
    if (given != nullptr)
      Require(
          !HasSkipMarker(given->second),
          [] { return std::string("the commit message has a skip instruction"); },
          trigger_.location);
  }

  void MatchUpstream() {
    if (const Value name = ValueAt(github_, "event.workflow_run.name"); name.is_string()) {
      Require(
          workflow::Follows(trigger_, name.string()),
          [&] { return absl::StrCat("it follows ", Enumerate(NamesOf(trigger_.workflows))); },
          trigger_.location);
    }
    // In an ordinary scenario, the upstream workflow ran on the default branch.
    constexpr std::string_view kBranch = "event.workflow_run.head_branch";
    MatchName(trigger_.branches, "branch",
              scenario_.open || ValueAt(github_, kBranch).is_scalar() ? kBranch : "ref_name");
  }

  void MatchType() {
    const std::vector<std::string> types = workflow::ActivityTypes(trigger_);
    if (types.empty()) return;
    const Value action = contexts_.ActionFor(trigger_);
    // With no type named, an ordinary scenario is about whichever the workflow listens to.
    if (action.is_null() || (action.is_unknown() && !scenario_.open)) return;
    Require(
        IsAnyOf(action, types),
        [&] { return absl::StrCat("its activity types are ", Enumerate(types)); },
        trigger_.location);
  }

  void MatchPush() {
    const bool tag = expr::Display(ValueAt(github_, "ref_type")) == "tag";
    const std::optional<workflow::GlobFilter>& own = tag ? trigger_.tags : trigger_.branches;
    const std::optional<workflow::GlobFilter>& other = tag ? trigger_.branches : trigger_.tags;
    if (other && !own)
      Require(
          false,
          [&] {
            return absl::StrCat("with only `", other->key, "`, it ignores ",
                                tag ? "tags" : "branches");
          },
          other->location);
    MatchName(own, tag ? "tag" : "branch", "ref_name");
    if (!tag) MatchPaths();
  }

  void MatchName(const std::optional<workflow::GlobFilter>& filter, std::string_view noun,
                 std::string_view path) {
    if (filter) MatchValue(*filter, noun, ValueAt(github_, path));
  }

  void MatchValue(const workflow::GlobFilter& filter, std::string_view noun, const Value& name) {
    Require(
        NamePasses(filter, name, scenario_),
        [&] {
          return absl::StrCat(noun, " ", Quote(expr::Display(name)), " does not pass `", filter.key,
                              "`");
        },
        filter.location);
  }

  void MatchPaths() {
    if (!trigger_.paths || result_.condition.is_false()) return;
    Require(
        FilesPass(*trigger_.paths, scenario_),
        [&] { return absl::StrCat("no changed file passes `", trigger_.paths->key, "`"); },
        trigger_.paths->location);
  }

  const workflow::Trigger& trigger_;
  const ScenarioContexts& contexts_;
  const plan::Scenario& scenario_;
  const Value& github_;
  bool explain_;
  Triggering result_;
};

}  // namespace

Condition Fits(const Value& name, const glob::Glob& glob) {
  if (glob.text() == "**") return true;
  logic::Test test = expr::TextTest(logic::Test::Kind::kMatches, glob.start());
  test.written = glob.text();
  if (!glob.is_plain()) {
    test.fits = [text = glob.text()](std::string_view folded) {
      // A range of characters may mean something else in upper case.
      const absl::StatusOr<glob::Glob> upper = glob::Glob::Parse(FoldCase(text));
      return absl::StrContains(text, '[') || !upper.ok() || upper->Fits(folded);
    };
  }
  return expr::Passes(name, test);
}

Triggering MatchTrigger(const workflow::Trigger& trigger, const ScenarioContexts& contexts,
                        bool explain) {
  return Matcher(trigger, contexts, explain).Match();
}

bool IsOnSchedule(const plan::Scenario& scenario, const workflow::Schedule& schedule) {
  return (!scenario.cron || *scenario.cron == schedule.cron.text()) &&
         (!scenario.timezone || *scenario.timezone == schedule.timezone);
}

}  // namespace muster::evaluate
