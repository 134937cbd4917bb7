#include "lib/workflow/schema.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/wording.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/yaml/document.h"
#include "lib/yaml/scalar.h"

namespace muster::workflow {
namespace {

using Scalar = Shape::Scalar;

constexpr std::string_view kEverything =
    "github inputs vars needs strategy matrix secrets steps job runner env";

constexpr Place kNoExpressions{"", ""};
constexpr Place kInWorkflowDefaults{"", "unlike a job's, a workflow's `defaults`"};
constexpr Place kAtTop{"github inputs vars"};
constexpr Place kInWorkflowEnv{"github inputs vars secrets", "a workflow's `env`"};
constexpr Place kInWorkflowOutput{"github inputs vars jobs", "a workflow's output"};
constexpr Place kInJobIf{"github inputs vars needs", "a job's `if`", true};
constexpr Place kInStrategy{"github inputs vars needs", "`strategy`"};
constexpr Place kInJob{"github inputs vars needs strategy matrix"};
constexpr Place kInJobWithSecrets{"github inputs vars needs strategy matrix secrets"};
constexpr Place kInDefaults{"github inputs vars needs strategy matrix env"};
constexpr Place kInCredentials{"github inputs vars needs strategy matrix secrets env"};
constexpr Place kInUrl{"github inputs vars needs strategy matrix steps job runner env"};
constexpr Place kInStepIf{kInUrl.contexts, "a step's `if`", true, true};
constexpr Place kOnRunner{kEverything};
constexpr Place kInStep{kEverything, "a step", false, true};
constexpr Place kAnywhere{kEverything, "this field", true, true};  // Where the rule is not known.

// clang-format off
constexpr Shape kAny{.scalar = Scalar::kText, .items = &kAny, .values = &kAny};
constexpr Shape kText{.scalar = Scalar::kText};
constexpr Shape kLine{.scalar = Scalar::kLine};
constexpr Shape kCondition{.scalar = Scalar::kCondition};
constexpr Shape kBoolean{.scalar = Scalar::kBoolean};
constexpr Shape kNumber{.scalar = Scalar::kNumber};
constexpr Shape kTexts{.scalar = Scalar::kText, .items = &kText};
constexpr Shape kList{.items = &kText};
constexpr Shape kVariables{.values = &kText};
constexpr Shape kCacheMode{.scalar = Scalar::kText, .words = "read write write-only none", .noun = "cache mode", .lenient = true};

constexpr Shape kAccess{.scalar = Scalar::kText, .words = "read write none", .noun = "permission"};
constexpr Shape kReadOnly{.scalar = Scalar::kText, .words = "read none"};
constexpr Shape kWriteOnly{.scalar = Scalar::kText, .words = "write none"};
constexpr auto kScopes = std::to_array<Key>({
    {"actions", &kAccess}, {"artifact-metadata", &kAccess}, {"attestations", &kAccess},
    {"checks", &kAccess}, {"code-quality", &kAccess}, {"contents", &kAccess},
    {"copilot-requests", &kWriteOnly}, {"deployments", &kAccess}, {"discussions", &kAccess},
    {"drives", &kAccess}, {"id-token", &kWriteOnly}, {"issues", &kAccess}, {"models", &kReadOnly},
    {"packages", &kAccess}, {"pages", &kAccess}, {"pull-requests", &kAccess}, {"repository-projects", &kAccess},
    {"security-events", &kAccess}, {"statuses", &kAccess}, {"vulnerability-alerts", &kReadOnly},
});
constexpr Shape kPermissions{.scalar = Scalar::kText, .words = "read-all write-all", .keys = kScopes, .noun = "permission"};

constexpr Shape kQueue{.scalar = Scalar::kText, .words = "single max"};
constexpr auto kConcurrencyKeys = std::to_array<Key>({
    {"group", &kText, nullptr, true}, {"cancel-in-progress", &kBoolean}, {"queue", &kQueue},
});
constexpr Shape kConcurrency{.scalar = Scalar::kText, .keys = kConcurrencyKeys};

constexpr auto kRunOptionKeys = std::to_array<Key>({{"shell", &kText}, {"working-directory", &kText}});
constexpr Shape kRunOptions{.keys = kRunOptionKeys};
constexpr auto kDefaultsKeys = std::to_array<Key>({{"run", &kRunOptions}});
constexpr Shape kDefaults{.keys = kDefaultsKeys};

constexpr auto kCredentialKeys = std::to_array<Key>({{"username", &kText}, {"password", &kText}});
constexpr Shape kCredentials{.keys = kCredentialKeys};
constexpr auto kContainerKeys = std::to_array<Key>({
    {"image", &kText}, {"options", &kText}, {"ports", &kList}, {"volumes", &kList},
    {"entrypoint", &kText}, {"command", &kText},
    {"env", &kVariables, &kOnRunner}, {"credentials", &kCredentials, &kInCredentials},
});
constexpr Shape kContainer{.scalar = Scalar::kText, .keys = kContainerKeys};
constexpr Shape kServices{.values = &kContainer};

constexpr auto kEnvironmentKeys = std::to_array<Key>({
    {"name", &kText, nullptr, true}, {"url", &kText, &kInUrl}, {"deployment", &kBoolean},
});
constexpr Shape kEnvironment{.scalar = Scalar::kText, .keys = kEnvironmentKeys};

constexpr auto kRunnerKeys = std::to_array<Key>({{"group", &kLine}, {"labels", &kTexts}});
constexpr Shape kRunner{.scalar = Scalar::kLine, .items = &kAny, .keys = kRunnerKeys};

constexpr auto kStrategyKeys = std::to_array<Key>({
    {"matrix", &kAny}, {"fail-fast", &kBoolean}, {"max-parallel", &kNumber},
});
constexpr Shape kStrategy{.keys = kStrategyKeys};

constexpr auto kSnapshotKeys = std::to_array<Key>({{"image-name", &kText}, {"version", &kText}, {"if", &kCondition}});
constexpr Shape kSnapshot{.scalar = Scalar::kText, .keys = kSnapshotKeys, .lenient = true};

template <size_t A, size_t B>
constexpr std::array<Key, A + B> Both(const std::array<Key, A>& some, const std::array<Key, B>& more) {
  std::array<Key, A + B> all;
  std::ranges::copy(more, std::ranges::copy(some, all.begin()).out);
  return all;
}

constexpr Shape kBackground{.scalar = Scalar::kBoolean, .lenient = true};
constexpr auto kCommonStepKeys = std::to_array<Key>({
    {"name", &kText, &kInStep}, {"id", &kText}, {"continue-on-error", &kBoolean, &kInStep},
});
constexpr auto kStepKeys = Both(kCommonStepKeys, std::to_array<Key>({
    {"if", &kCondition, &kInStepIf}, {"env", &kVariables, &kInStep},
    {"timeout-minutes", &kNumber, &kInStep}, {"background", &kBackground},
}));
constexpr auto kScriptKeys = Both(kStepKeys, std::to_array<Key>({
    {"run", &kText, &kInStep}, {"shell", &kText, &kInStep}, {"working-directory", &kText, &kInStep},
}));
constexpr auto kUsesKeys = Both(kStepKeys, std::to_array<Key>({
    {"uses", &kText, &kNoExpressions}, {"with", &kVariables, &kInStep},
}));
constexpr auto kWaitKeys = Both(kCommonStepKeys, std::to_array<Key>({{"wait", &kTexts, &kNoExpressions}}));
constexpr auto kWaitAllKeys = Both(kCommonStepKeys, std::to_array<Key>({{"wait-all", &kText, &kNoExpressions}}));
constexpr auto kCancelKeys = Both(kCommonStepKeys, std::to_array<Key>({{"cancel", &kText, &kNoExpressions}}));
constexpr Shape kScriptStep{.keys = kScriptKeys, .noun = "a step with `run`"};
constexpr Shape kUsesStep{.keys = kUsesKeys, .noun = "a step with `uses`"};
constexpr Shape kWaitStep{.keys = kWaitKeys, .noun = "a step with `wait`"};
constexpr Shape kWaitAllStep{.keys = kWaitAllKeys, .noun = "a step with `wait-all`"};
constexpr Shape kCancelStep{.keys = kCancelKeys, .noun = "a step with `cancel`"};
constexpr Shape kIncompleteStep{.values = &kAny, .noun = "a step", .missing = "a step needs `run` or `uses`"};
constexpr Shape kIncompleteMember{.values = &kAny, .noun = "a step", .missing = "a step in `parallel` needs `run` or `uses`; it cannot wait, cancel or be another group"};

const Shape* MemberShape(const yaml::Node& step) {
  if (step.Find("run") != nullptr) return &kScriptStep;
  return step.Find("uses") != nullptr ? &kUsesStep : &kIncompleteMember;
}
constexpr Shape kMember{.variant = MemberShape};
constexpr Shape kMembers{.items = &kMember};
constexpr auto kGroupKeys = std::to_array<Key>({{"parallel", &kMembers}});
constexpr Shape kGroup{.keys = kGroupKeys, .noun = "a step with `parallel`"};

const Shape* StepShape(const yaml::Node& step) {
  if (step.Find("parallel") != nullptr) return &kGroup;
  if (const Shape* shape = MemberShape(step); shape != &kIncompleteMember) return shape;
  if (step.Find("wait") != nullptr) return &kWaitStep;
  if (step.Find("wait-all") != nullptr) return &kWaitAllStep;
  return step.Find("cancel") != nullptr ? &kCancelStep : &kIncompleteStep;
}
constexpr Shape kStep{.variant = StepShape};
constexpr Shape kSteps{.items = &kStep};

constexpr auto kJobKeys = std::to_array<Key>({
    {"name", &kLine, &kInJob}, {"needs", &kTexts, &kNoExpressions}, {"if", &kCondition, &kInJobIf},
    {"strategy", &kStrategy, &kInStrategy}, {"concurrency", &kConcurrency, &kInJob},
    {"permissions", &kPermissions}, {"cache-mode", &kCacheMode},
});
constexpr auto kWorkerKeys = Both(kJobKeys, std::to_array<Key>({
    {"runs-on", &kRunner, &kInJob}, {"steps", &kSteps}, {"timeout-minutes", &kNumber, &kInJob},
    {"cancel-timeout-minutes", &kNumber, &kInJob}, {"continue-on-error", &kBoolean, &kInJob},
    {"container", &kContainer, &kInJob}, {"services", &kServices, &kInJob},
    {"environment", &kEnvironment, &kInJob}, {"env", &kVariables, &kInJobWithSecrets},
    {"defaults", &kDefaults, &kInDefaults}, {"outputs", &kVariables, &kOnRunner},
    {"snapshot", &kSnapshot, &kAnywhere},
}));
constexpr Shape kSecrets{.scalar = Scalar::kText, .words = "inherit", .values = &kText, .noun = "value of `secrets`"};
constexpr auto kCallerKeys = Both(kJobKeys, std::to_array<Key>({
    {"uses", &kText, &kNoExpressions}, {"with", &kVariables, &kInJob}, {"secrets", &kSecrets, &kInJobWithSecrets},
}));
constexpr Shape kWorker{.keys = kWorkerKeys, .noun = "a job"};
constexpr Shape kCaller{.keys = kCallerKeys, .noun = "a job that calls a workflow"};

const Shape* JobShape(const yaml::Node& job) { return job.Find("uses") != nullptr ? &kCaller : &kWorker; }
constexpr Shape kJob{.variant = JobShape};
constexpr Shape kJobs{.values = &kJob};

// Which keys an event takes is in read_triggers.cc. These are the only ones with expressions.
constexpr auto kInputKeys = std::to_array<Key>({
    {"description", &kText}, {"type", &kText}, {"required", &kBoolean}, {"default", &kText, &kAtTop}, {"options", &kAny},
});
constexpr Shape kInput{.keys = kInputKeys, .lenient = true};
constexpr Shape kInputs{.values = &kInput};
constexpr auto kOutputKeys = std::to_array<Key>({{"description", &kText}, {"value", &kText, &kInWorkflowOutput, true}});
constexpr Shape kOutput{.keys = kOutputKeys};
constexpr Shape kOutputs{.values = &kOutput};
constexpr auto kCallableKeys = std::to_array<Key>({{"inputs", &kInputs}, {"outputs", &kOutputs}});
constexpr Shape kCallable{.keys = kCallableKeys, .values = &kAny};
constexpr auto kEventKeys = std::to_array<Key>({{"workflow_call", &kCallable}});
constexpr Shape kEvents{.scalar = Scalar::kText, .items = &kText, .keys = kEventKeys, .values = &kAny};

constexpr auto kWorkflowKeys = std::to_array<Key>({
    {"on", &kEvents, nullptr, true}, {"jobs", &kJobs, nullptr, true}, {"name", &kText}, {"description", &kText},
    {"run-name", &kText, &kAtTop}, {"env", &kVariables, &kInWorkflowEnv}, {"defaults", &kDefaults, &kInWorkflowDefaults},
    {"concurrency", &kConcurrency, &kAtTop}, {"permissions", &kPermissions}, {"cache-mode", &kCacheMode},
});
constexpr Shape kWorkflow{.keys = kWorkflowKeys, .noun = "a workflow"};

constexpr auto kActionPartKeys = std::to_array<Key>({
    {"default", &kText, &kAnywhere}, {"value", &kText, &kAnywhere}, {"steps", &kSteps},
});
constexpr Shape kActionPart{.keys = kActionPartKeys, .values = &kAny};
constexpr Shape kActionParts{.values = &kActionPart};
constexpr auto kActionKeys = std::to_array<Key>({
    {"inputs", &kActionParts}, {"outputs", &kActionParts}, {"runs", &kActionPart, nullptr, true},
});
constexpr Shape kAction{.keys = kActionKeys, .values = &kAny, .noun = "an action"};
// clang-format on

}  // namespace

const Shape& WorkflowShape() { return kWorkflow; }

const Shape& ActionShape() { return kAction; }

bool IsWorkflowKey(std::string_view key) {
  return std::ranges::any_of(
      std::array{&kWorkflow, &kWorker, &kCaller, &kScriptStep, &kWaitStep, &kWaitAllStep,
                 &kCancelStep, &kGroup, &kStrategy, &kConcurrency},
      [&](const Shape* shape) { return Contains(shape->keys, key, &Key::name); });
}

namespace {

bool HasExpression(const yaml::Node& node) {
  return node.value.is_string() && absl::StrContains(node.value.string(), "${{");
}

std::string FormsOf(const Shape& shape) {
  std::vector<std::string> forms;
  if (shape.scalar == Scalar::kBoolean) return "true or false";
  if (shape.scalar == Scalar::kNumber) return "a number";
  if (shape.scalar != Scalar::kNone) forms.emplace_back("a single value");
  if (shape.items != nullptr) forms.emplace_back("a list");
  if (!shape.keys.empty() || shape.values != nullptr) forms.emplace_back("a mapping");
  return absl::StrJoin(forms, " or ");
}

bool Fits(const yaml::Node& node, const Shape& shape) {
  if (node.is_sequence()) return shape.items != nullptr;
  if (node.is_mapping()) return !shape.keys.empty() || shape.values != nullptr;
  if (shape.scalar == Scalar::kBoolean) return node.value.is_boolean();
  if (shape.scalar == Scalar::kNumber) return node.value.is_number();
  return shape.scalar != Scalar::kNone || (node.is_null() && shape.noun.empty());
}

class Conformer {
 public:
  // The key that a value stands under, and the rules that apply there.
  struct Field {
    std::string_view key;
    const Place* place = nullptr;
    Severity severity = Severity::kError;
  };

  explicit Conformer(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Expressions expressions() && { return std::move(expressions_); }

  void Check(const yaml::Node& node, const Shape& given, Field field) {
    const Shape& shape = given.variant != nullptr ? *given.variant(node) : given;
    if (shape.lenient) field.severity = Severity::kWarning;
    if (field.place != nullptr && Parse(node, shape.scalar, field)) return;
    if (!Fits(node, shape)) {
      const bool has_noun = !shape.noun.empty() && shape.words.empty();
      Report(field, node,
             absl::StrCat(has_noun ? std::string(shape.noun) : absl::StrCat("`", field.key, "`"),
                          " must be ", FormsOf(shape)));
      return;
    }
    if (!shape.missing.empty()) Report(field, node, std::string(shape.missing));
    if (node.is_scalar() && !node.is_null() && !shape.words.empty()) CheckWord(node, shape, field);
    for (const yaml::Node* item : node.items) Check(*item, *shape.items, field);
    if (node.is_mapping()) CheckMapping(node, shape, field);
  }

 private:
  void Report(const Field& field, const yaml::Node& at, std::string text,
              std::string_view meant = "") {
    const Location place = at.is_scalar() ? at.location : at.location.FirstLine();
    diagnostics_.Add(
        Misspelt({field.severity, place, std::move(text)}, expr::ToText(at.value), meant));
  }

  void CheckWord(const yaml::Node& node, const Shape& shape, const Field& field) {
    const std::string word = expr::ToText(node.value);
    if (HasWord(shape.words, word)) return;
    const std::vector<std::string> known = absl::StrSplit(shape.words, ' ');
    Report(field, node,
           shape.noun.empty() ? absl::StrCat("`", field.key, "` cannot be ", Quote(word),
                                             "; it takes ", absl::StrJoin(known, " or "))
                              : UnknownName(shape.noun, word, known),
           ClosestSpelling(word, known));
  }

  void CheckMapping(const yaml::Node& node, const Shape& shape, const Field& field) {
    bool keys_are_known = true;
    for (const yaml::Node::Entry& entry : node.entries) {
      if (const Key* key = FindByName(shape.keys, entry.name)) {
        Check(*entry.value, *key->shape,
              {key->name, key->place != nullptr ? key->place : field.place, field.severity});
      } else if (field.place != nullptr &&
                 (IsInsert(entry) || Parse(*entry.key, Scalar::kText, field))) {
        keys_are_known = false;
        Check(*entry.value, kComputed, field);
      } else if (shape.values != nullptr) {
        Check(*entry.value, *shape.values, {entry.name, field.place, field.severity});
      } else {
        ReportUnknown(entry, shape, field);
      }
    }
    for (const Key& key : shape.keys) {
      if (!key.required || !keys_are_known || node.Find(key.name) != nullptr) continue;
      Report(field, node,
             absl::StrCat(
                 shape.noun.empty() ? absl::StrCat("`", field.key, "`") : std::string(shape.noun),
                 " needs `", key.name, "`"));
    }
  }

  void ReportUnknown(const yaml::Node::Entry& entry, const Shape& shape, const Field& field) {
    const std::string meant = NearMiss(entry.name, NamesOf(shape.keys));
    const std::string unexpected = absl::StrCat("unexpected key ", Quote(entry.name));
    if (entry.name == "<<") {
      Report(field, *entry.key, "GitHub does not support YAML's merge key");
    } else if (!meant.empty() && !IsWorkflowKey(entry.name)) {
      Report(field, *entry.key, absl::StrCat(unexpected, "; did you mean ", Quote(meant), "?"),
             meant);
    } else if (IsWorkflowKey(entry.name)) {
      Report(field, *entry.key,
             absl::StrCat(unexpected, "; ",
                          shape.noun.empty() || !shape.words.empty()
                              ? absl::StrCat("`", field.key, "`")
                              : std::string(shape.noun),
                          " does not take it"));
    } else {
      diagnostics_.Warning(entry.key->location,
                           absl::StrCat("unknown key ", Quote(entry.name),
                                        "; unless it is new, GitHub refuses the file"));
      Check(*entry.value, kComputed, {entry.name, nullptr, Severity::kWarning});
    }
  }

  // Returns false if the node holds no expression.
  bool Parse(const yaml::Node& node, Scalar kind, const Field& field) {
    const bool wrapped = HasExpression(node);
    if (!wrapped && (kind != Scalar::kCondition || !node.value.is_string())) return false;
    std::shared_ptr<const expr::Node>& expression =
        expressions_[{&node, kind == Scalar::kCondition}];
    if (field.place->contexts.empty()) {
      const std::string_view subject = field.place->subject;
      diagnostics_.Error(node.location,
                         absl::StrCat(subject.empty() ? absl::StrCat("`", field.key, "`") : subject,
                                      " cannot hold an expression"));
      return true;
    }
    std::string_view text = node.value.string();
    while ((kind == Scalar::kCondition || kind == Scalar::kLine) &&
           absl::ConsumeSuffix(&text, "\n")) {
    }
    yaml::ScalarLocator locator(node.value.string(), node.location);
    const auto locate = [&](size_t offset) { return locator(offset); };
    expr::Parsed parsed =
        (wrapped ? expr::ParseText : expr::Parse)(text, VocabularyOf(*field.place), locate);
    if (const auto* error = std::get_if<expr::SyntaxError>(&parsed)) {
      const std::string_view word = error->location.text();
      const std::vector<std::string>& contexts = VocabularyOf(*field.place).contexts;
      diagnostics_.Add(
          Misspelt({Severity::kError, error->location, error->message}, word,
                   error->message.ends_with('?') ? ClosestSpelling(word, contexts) : ""));
    } else {
      expression = std::make_shared<const expr::Node>(std::get<expr::Node>(std::move(parsed)));
    }
    return true;
  }

  static const expr::Vocabulary& VocabularyOf(const Place& place) {
    thread_local std::map<const Place*, expr::Vocabulary> known;
    const auto [entry, is_new] = known.try_emplace(&place);
    expr::Vocabulary& vocabulary = entry->second;
    if (!is_new) return vocabulary;
    vocabulary = {absl::StrSplit(place.contexts, ' '), place.status_functions, place.hash_files,
                  /*tolerates_unknown_functions=*/true};
    vocabulary.advice = absl::StrCat("; ", place.subject, " can read only ",
                                     Enumerate(vocabulary.contexts, vocabulary.contexts.size()));
    return vocabulary;
  }

  // The value of a key whose meaning is not known.
  static constexpr Shape kComputed{
      .scalar = Scalar::kText, .items = &Conformer::kComputed, .values = &Conformer::kComputed};

  Diagnostics& diagnostics_;
  Expressions expressions_;
};

}  // namespace

Expressions Conform(const yaml::Node& root, const Shape& shape, Diagnostics& diagnostics) {
  Conformer conformer(diagnostics);
  conformer.Check(root, shape, {});
  return std::move(conformer).expressions();
}

std::string NearMiss(std::string_view word, std::span<const std::string> known) {
  std::string closest = ClosestSpelling(word, known);
  // A longer word that merely starts alike may well be a new one.
  return closest.size() > word.size() + 2 ? "" : std::move(closest);
}

bool IsInsert(const yaml::Node::Entry& entry) {
  return HasExpression(*entry.key) && absl::StrReplaceAll(entry.name, {{" ", ""}}) == "${{insert}}";
}

}  // namespace muster::workflow
