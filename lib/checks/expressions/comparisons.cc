// Checks for comparisons that can never be true: impossible-comparison, impossible-cron and
// impossible-event.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/expressions/analysis.h"
#include "lib/checks/finding_list.h"
#include "lib/cron/cron.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using expr::Node;

using Names = std::vector<std::string>;

constexpr std::string_view kShortNames =
    "github.ref_name github.base_ref github.head_ref github.event.pull_request.base.ref "
    "github.event.pull_request.head.ref github.event.workflow_run.head_branch "
    "github.event.repository.default_branch";

// Why a path never equals a literal, and what to write instead. `why` is empty if it can.
struct Verdict {
  std::string why;
  expr::Value meant;         // Null if it is not known.
  bool is_leftover = false;  // It may be kept for a row or a trigger that comes and goes.
  std::string path;          // The context to read instead, if that is what is wrong.
};

Verdict ByType(const Read& read, const expr::Value& literal, const WrittenJob& written) {
  const std::string text = absl::AsciiStrToLower(expr::ToText(literal));
  if (!HasWord("true false", text)) return {};
  if (literal.is_string())
    return IsBoolean(*read.node, *written.workflow, *written.job)
               ? Verdict{"it is a boolean, not a string. Remove the quotes",
                         expr::Value::Boolean(text == "true")}
               : Verdict();
  // An empty string does equal false.
  const bool never = text == "true" ? IsText(read.path, *written.workflow)
                                    : CanBeFalseText(read.path, *written.workflow, *written.job);
  if (!never) return {};
  return {"it is a string, not a boolean. Write " + Quote(text), expr::Value::Of(text)};
}

Verdict LacksPrefix(const std::string& path, const std::string& text, bool is_prefix) {
  const std::string other = path == "github.ref" ? "github.ref_name" : "";
  const std::string why =
      "it is a full ref, which starts with refs/heads/ or refs/tags/. Add that prefix, or use " +
      (other.empty() ? "endsWith()" : other);
  // A part of a name may be that of a branch or of a tag.
  if (text.empty() || is_prefix || absl::StrContains(text, '*')) return {.why = why, .path = other};
  return {why, expr::Value::Of(plan::FullRef(text))};
}

Verdict ByRef(const std::string& path, const std::string& text, bool is_prefix) {
  const bool is_full =
      text.starts_with("refs/") || (is_prefix && std::string_view("refs/").starts_with(text));
  if (HasWord("github.ref github.event.merge_group.base_ref", path) && !is_full)
    return LacksPrefix(path, text, is_prefix);
  static const LazyRE2 kMisspelt = {R"((?i)refs/(head|branch|branches|tag|pulls)/(.*))"};
  if (std::string kind, name;
      path == "github.ref" && RE2::FullMatch(text, *kMisspelt, &kind, &name)) {
    const std::string_view other = kind == "pulls" ? "refs/pull/" : plan::kBranchPrefix;
    const std::string meant = absl::StrCat(kind == "tag" ? plan::kTagPrefix : other, name);
    return {"no ref starts with refs/" + kind + "/. Write " + Quote(meant), expr::Value::Of(meant)};
  }
  if ((path == "github.ref" || HasWord(kShortNames, path)) && absl::StrContains(text, '*'))
    return {
        "a ref has no `*`, and a comparison has no wildcards. Use startsWith() with the text "
        "before it"};
  // Without its prefix, the text would fit a branch and a tag alike.
  if (path == "github.ref_name" && text.starts_with("refs/"))
    return {.why = "it is the short name of a branch or tag. Write github.ref instead",
            .path = "github.ref"};
  if (HasWord(kShortNames, path) && text.starts_with("refs/"))
    return {"it is the short name of a branch or tag. Remove `refs/heads/` or `refs/tags/`",
            expr::Value::Of(text.substr(text.find('/', 5) + 1))};
  if (path == "github.repository" && !is_prefix && !absl::StrContains(text, '/'))
    return {"it has the form OWNER/NAME. Write both parts, or use github.repository_owner"};
  return {};
}

Names ActionsOf(const workflow::Workflow& workflow) {
  Names actions;
  for (const workflow::Trigger& trigger : workflow.triggers) {
    const Names types = workflow::ActivityTypes(trigger);
    const bool is_open =
        HasWord("workflow_call repository_dispatch deployment deployment_status", trigger.name);
    if (types.empty() && is_open) return {};
    Append(actions, types.empty() ? plan::FindEvent(trigger.name)->activity_types : types);
  }
  return actions;
}

// Returns every value that the path can have, or an empty list if they are not all known.
Names ValuesOf(const Read& read, const std::string& path, const WrittenJob& written) {
  if (path == "github.ref_type") return {"branch", "tag"};
  if (path == "runner.os") return {"Linux", "Windows", "macOS"};
  if (path == "github.event.action") return ActionsOf(*written.workflow);
  if (read.Under({"needs", "*", "result"}) || read.Under({"steps", "*", "outcome"}) ||
      read.Under({"steps", "*", "conclusion"}) || path == "job.status")
    return {"success", "failure", "cancelled", "skipped"};
  Names values;
  if (read.path.size() == 2 && read.path[0] == "matrix" &&
      written.job->constant_matrix != nullptr) {
    for (const plan::MatrixRow& row : written.job->constant_matrix->rows) {
      const expr::Value* value = row.values.Find(read.path[1]);
      if (value != nullptr && !value->is_string()) return {};
      if (value != nullptr) AppendUnique(values, value->string());
    }
  }
  for (const workflow::Input* input : InputsAt(read.path, *written.workflow)) {
    if (input->type != "choice") return {};
    Append(values, input->options);
  }
  return values;
}

Verdict Judge(const Read& read, const expr::Value& literal, bool is_prefix,
              const WrittenJob& written) {
  if (Verdict it = ByType(read, literal, written); !is_prefix && !it.why.empty()) return it;
  if (!literal.is_string() || literal.string().empty()) return {};
  const std::string path = absl::StrJoin(read.path, ".");
  const std::string& text = literal.string();
  if (Verdict it = ByRef(path, text, is_prefix); !it.why.empty() || is_prefix) return it;
  if (path == "github.event_name" && read.within->step && text == plan::kWorkflowCall)
    return {"a called workflow has its caller's event. Pass an input to tell that it was called"};
  const Names values = ValuesOf(read, path, written);
  if (values.empty() ||
      std::ranges::any_of(values, [&](const std::string& it) { return EqualsFolded(it, text); }))
    return {};
  const bool is_action = path == "github.event.action";
  // An activity type or a matrix value that is close to this one is seldom the same.
  const std::string meant =
      is_action || read.path[0] == "matrix" ? "" : ClosestSpelling(text, values);
  return {absl::StrCat(
              "it is one of ", Enumerate(Mapped(values, Quote)),
              is_action ? ". To run on that type too, list it in `types` along with those" : ""),
          meant.empty() ? expr::Value() : expr::Value::Of(meant),
          read.path[0] == "matrix" || (is_action && read.parent->name == "!=")};
}

// Returns the literal that the read is compared with, or the short-name context that github.ref is
// compared with. Returns null for any other read.
const Node* OtherSide(const Read& read) {
  const Node* parent = read.parent;
  if (parent == nullptr || parent->operands.size() != 2) return nullptr;
  const bool is_first = read.node == parent->operands.data();
  const bool compares =
      (parent->kind == Node::Kind::kComparison && HasWord("== !=", parent->name)) ||
      (parent->IsCallOf("startsWith") && is_first);
  const Node& other = parent->operands[is_first ? 1 : 0];
  const bool is_short_name = compares && read.node->IsPath("github.ref") &&
                             parent->kind != Node::Kind::kCall &&
                             HasWord(kShortNames, absl::StrJoin(other.Path(), "."));
  return (compares && other.kind == Node::Kind::kLiteral) || is_short_name ? &other : nullptr;
}

void OfferComparison(const Read& read, const Verdict& verdict, FindingList& found) {
  static const LazyRE2 kPrefix = {R"(([^*]+)\*[*.]*)"};
  const Node& other = *OtherSide(read);
  const auto offer = [&](const Node& node, const std::string& text) {
    found.Offer("Write " + text, found.At(node.location).Replace(text), Fix::kAnything);
  };
  std::string prefix;
  if (!verdict.path.empty()) {
    offer(*read.node, verdict.path);
  } else if (!verdict.meant.is_null()) {
    offer(other, expr::Describe(verdict.meant));
  } else if (absl::StrContains(verdict.why, "startsWith") &&
             RE2::FullMatch(other.literal.string(), *kPrefix, &prefix)) {
    offer(*read.parent,
          absl::StrCat(read.parent->name == "!=" ? "!" : "", "startsWith(", read.node->ToString(),
                       ", ", expr::Describe(expr::Value::Of(prefix)), ")"));
  }
}

void CheckJob(const WrittenJob& written, FindingList& found) {
  std::vector<std::pair<const Read*, Verdict>> impossible;
  absl::flat_hash_set<std::pair<const workflow::Expression*, std::string>> sound;
  for (const Read& read : written.reads) {
    const Node* other = OtherSide(read);
    Verdict verdict;
    if (other != nullptr && other->kind != Node::Kind::kLiteral) {
      verdict = ByRef("github.ref", "", /*is_prefix=*/false);
    } else if (other != nullptr) {
      verdict = Judge(read, other->literal, read.parent->kind == Node::Kind::kCall, written);
    }
    if (!verdict.why.empty()) {
      impossible.emplace_back(&read, std::move(verdict));
    } else if (read.within->root->kind != Node::Kind::kText) {
      sound.emplace(read.within, read.path.back());
    }
  }

  for (const auto& [read, verdict] : impossible) {
    const std::string value = OtherSide(*read)->ToString();

    // The expression may also have a comparison that works, as in `x == true || x == 'true'`.
    const bool is_hedged = sound.contains({read->within, read->path.back()}) &&
                           !absl::StrContains(verdict.why, "one of");
    const bool is_harmless = is_hedged || verdict.is_leftover || read->within->key == "name";
    if (!found.Repeats(written.job->location.ToString() + read->node->ToString() + value))
      found.Report(is_harmless ? Severity::kNote : Severity::kWarning, read->node->location,
                   written.About("comparison", read->parent->ToString()),
                   absl::StrCat(read->node->ToString(),
                                read->parent->kind == Node::Kind::kCall ? " never starts with "
                                                                        : " never equals ",
                                value, ": ", verdict.why));
    if (!is_hedged) OfferComparison(*read, verdict, found);
  }
}

void CheckImpossibleComparison(const CheckContext& context, FindingList& found) {
  for (const WrittenJob& written : context.written) CheckJob(written, found);
}

void CheckImpossibleCron(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    if (workflow->On(plan::kWorkflowCall) != nullptr) continue;
    std::vector<std::string> crons;
    if (const workflow::Trigger* trigger = workflow->On(plan::kSchedule)) {
      crons =
          Mapped(trigger->schedules, [](const workflow::Schedule& it) { return it.cron.text(); });
    }
    absl::flat_hash_set<std::string> folded;
    for (const std::string& cron : crons) folded.insert(FoldCase(cron));
    for (const Comparison& comparison : ComparisonsWith(*workflow, "github.event.schedule")) {
      if (comparison.text.empty() || folded.contains(FoldCase(cron::Normalize(comparison.text))) ||
          (crons.empty() && !comparison.decides))
        continue;
      found.Warning(
          comparison.location, {{"cron", comparison.text}},
          absl::StrCat("the cron is never ", Quote(comparison.text), ": this workflow has ",
                       crons.empty() ? "no schedule" : Enumerate(Mapped(crons, Quote)),
                       ". Compare with a cron from `on.schedule`, or add this one there"));
      if (crons.size() == 1)
        found.OfferWord(comparison.location, comparison.text, crons[0], Fix::kAnything);
    }
  }
}

void CheckImpossibleEvent(const CheckContext& context, FindingList& found) {
  std::vector<std::string> events = NamesOf(plan::Events());
  events.emplace_back("dynamic");  // This is the event of GitHub's own workflows.
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const Comparison& comparison : ComparisonsWith(*workflow, "github.event_name")) {
      const std::string event = absl::AsciiStrToLower(comparison.text);
      const Subject subject = {{"event", comparison.text}};
      if (!Contains(events, event) && !event.empty()) {
        found.Warning(
            comparison.location, subject,
            absl::StrCat("there is no event ", Quote(comparison.text),
                         HintOr(DidYouMean(event, events), "Compare with an event from `on`")));
        found.OfferWord(comparison.location, comparison.text, ClosestSpelling(event, events),
                        Fix::kAnything);
      } else if (event == plan::kWorkflowCall && (comparison.decides || comparison.in_job_if)) {
        found.Warning(comparison.location, subject,
                      "the event is never 'workflow_call': a called workflow has its caller's "
                      "event. Pass an input to tell that it was called");
      } else if (comparison.decides && workflow->On(plan::kWorkflowCall) == nullptr &&
                 workflow->On(event) == nullptr) {
        found.Report(
            comparison.is_alternative ? Severity::kNote : Severity::kWarning, comparison.location,
            subject,
            absl::StrCat("the event is never ", Quote(comparison.text), ": this workflow runs on ",
                         Enumerate(NamesOf(workflow->triggers)),
                         comparison.is_alternative
                             ? ". Add the event to `on`, or remove this alternative"
                             : ". Add the event to `on`, or remove what depends on it"));
      }
    }
  }
}

}  // namespace

const Check kImpossibleComparison = {"impossible-comparison",
                                     "A comparison always has the same result.",
                                     "Compare with a value of the same type that the context can "
                                     "have. A boolean never equals 'true'.",
                                     CheckImpossibleComparison};

const Check kImpossibleCron = {
    "impossible-cron", "An expression compares with a cron that the workflow does not have.",
    "Write the cron exactly as it is in `on.schedule`, or add this one there.",
    CheckImpossibleCron};

const Check kImpossibleEvent = {
    "impossible-event", "An expression compares with an event that cannot occur.",
    "Correct the event's name, add it to the workflow's `on`, or remove what depends on it.",
    CheckImpossibleEvent};

}  // namespace muster::checks
