#include "lib/steps/known_action.h"

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/action_model.h"
#include "lib/steps/changed_files.h"
#include "lib/steps/ci_trigger.h"
#include "lib/steps/paths_filter.h"
#include "lib/steps/skip_duplicates.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Value;
using Span = ActionModel::Span;

constexpr int kAnyNumber = 9999;

const std::vector<ActionModel>& Models() {
  static const absl::NoDestructor<std::vector<ActionModel>> models({
      PathsFilterModel(),
      ChangedFilesModel(),
      CiTriggerModel(),
      SkipDuplicatesModel(),
  });
  return *models;
}

bool IsCommit(std::string_view ref) {
  static constexpr LazyRE2 kCommit = {"[0-9a-f]{40}"};
  return RE2::FullMatch(ref, *kCommit);
}

// The releases that "4", "4.0" or "4.0.2" may stand for.
std::optional<Span> ParseNumbers(std::string_view text) {
  const std::vector<std::string_view> numbers = absl::StrSplit(text, '.');
  Span span = {{0, 0, 0}, {kAnyNumber, kAnyNumber, kAnyNumber}};
  if (numbers.size() > span.first.size()) return std::nullopt;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!absl::SimpleAtoi(numbers[i], &span.first[i])) return std::nullopt;
    span.last[i] = span.first[i];
  }
  return span;
}

// The releases that a commit may be, by the comment after it. With none, it may be any.
std::optional<Span> ReleasesInComment(const ActionCall& call, std::string_view commit) {
  static constexpr LazyRE2 kComment = {R"(#(?:.*?[\s@=])??(?:v|(\d+\.))(\d+(?:\.\d+)*)(?:\s|$))"};
  const std::string_view line =
      call.location.known() ? call.location.file->Line(call.location.line) : "";
  const size_t at = line.find(commit);
  std::string_view major;
  std::string_view numbers;
  if (at == std::string_view::npos ||
      !RE2::PartialMatch(line.substr(at), *kComment, &major, &numbers))
    return Span{{0, 0, 0}, {kAnyNumber, kAnyNumber, kAnyNumber}};
  return ParseNumbers(absl::StrCat(major, numbers));
}

std::optional<Span> FindRef(const std::vector<ActionModel::Ref>& refs, std::string_view ref) {
  const bool commit = IsCommit(ref);
  for (const auto& [name, version] : refs) {
    if (commit ? ref.starts_with(name) : ref == name) return Span{version, version};
  }
  return std::nullopt;
}

std::optional<Span> ReleasesOfRef(const std::vector<ActionModel::Ref>& known, std::string_view ref,
                                  const ActionCall& call) {
  if (const std::optional<Span> found = FindRef(known, ref)) return found;
  if (IsCommit(ref)) return ReleasesInComment(call, ref);
  return absl::ConsumePrefix(&ref, "v") ? ParseNumbers(ref) : std::nullopt;
}

// The releases that the call may mean, if it uses this action.
std::optional<Span> ReleasesOf(const ActionModel& model, const ActionCall& call) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(call.uses, absl::MaxSplits('@', 1));
  const auto [repository, ref] = parts;
  if (absl::EqualsIgnoreCase(repository, model.repository))
    return ReleasesOfRef(model.refs, ref, call);
  for (const ActionModel::Fork& fork : model.forks) {
    if (!absl::EqualsIgnoreCase(repository, fork.repository)) continue;
    if (!fork.releases) return FindRef(fork.refs, ref);
    const std::optional<Span> named = ReleasesOfRef(fork.refs, ref, call);
    if (named && named->first >= fork.releases->first && named->first <= fork.releases->last)
      return named;
  }
  return std::nullopt;
}

// Makes unknown each output that another release of the action gives otherwise.
void KeepAgreed(const ActionCall& call, const ActionResult& other, ActionResult& result) {
  const Value unset = Value::String("");
  for (const expr::Object::Member& output : other.outputs.members) {
    if (result.outputs.Find(output.name) == nullptr) result.outputs.Set(output.name, unset);
  }
  const Value version = expr::NewUnknown(
      {absl::StrCat("the version of ", call.uses),
       "--assume JOB.OUTPUT=VALUE, or a comment such as `# v1.2.3` after it", call.location});
  for (expr::Object::Member& output : result.outputs.members) {
    const Value* found = other.outputs.Find(output.name);
    const Value& theirs = found != nullptr ? *found : unset;
    if (expr::Same(output.value, theirs)) continue;
    output.value =
        expr::Derive(expr::Unknown::Kind::kNamed,
                     absl::StrCat("by_version(", expr::Describe(output.value), ", ",
                                  expr::Describe(theirs), ")"),
                     std::array{version, output.value, theirs}, expr::Unknown::Type::kScalar);
    std::erase_if(result.reasons, [&](const auto& it) { return it.first == output.name; });
  }
}

std::optional<ActionResult> Run(const ActionModel& model, const Span& releases,
                                const ActionCall& call) {
  std::optional<ActionResult> agreed;
  for (const Span& span : model.spans) {
    if (span.last < releases.first || releases.last < span.first) continue;
    std::optional<ActionResult> result = model.run(call, span.first);
    if (!result) return std::nullopt;
    if (agreed) KeepAgreed(call, *agreed, *result);
    agreed = std::move(result);
  }
  return agreed;
}

}  // namespace

Value ChangedFiles(const Changes* changes) {
  if (changes == nullptr)
    return expr::NewUnknown({.name = "changed_files",
                             .hint = "--changed FILE or --changed-since REV",
                             .kind = expr::Source::Kind::kChangedFiles});
  return Value::Of(expr::Array{Mapped(changes->paths(), Value::String)});
}

std::optional<ActionResult> RunKnownAction(const ActionCall& call) {
  for (const ActionModel& model : Models()) {
    if (const std::optional<Span> releases = ReleasesOf(model, call))
      return Run(model, *releases, call);
  }
  return std::nullopt;
}

}  // namespace muster::steps
