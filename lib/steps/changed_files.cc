// Models the outputs of tj-actions/changed-files.

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/steps/actions.h"
#include "lib/steps/change_filter.h"
#include "lib/steps/changed_files_patterns.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Condition;
using expr::Value;
using Names = std::vector<std::string>;

constexpr Version kWithSafeOutput = {42, 0, 1};  // And with the rewriting of patterns.
constexpr Version kWithMatrix = {44, 0, 0};      // And with `any_` outputs that need no patterns.
constexpr Version kWithAppendedKeys = {45, 0, 3};
constexpr Version kWithAnyAdded = {47, 0, 0};

constexpr std::string_view kInputs =
    "files files_separator files_from_source_file files_from_source_file_separator files_ignore "
    "files_ignore_separator files_ignore_from_source_file files_ignore_from_source_file_separator "
    "files_yaml files_yaml_from_source_file files_yaml_from_source_file_separator "
    "files_ignore_yaml files_ignore_yaml_from_source_file "
    "files_ignore_yaml_from_source_file_separator negation_patterns_first "
    "dir_names dir_names_max_depth dir_names_exclude_current_dir "
    "separator json escape_json matrix safe_output quotepath use_rest_api "
    "output_renamed_files_as_deleted_and_added "
    "sha base_sha since until since_last_remote_commit path "
    // These change no output.
    "token api_url fetch_depth skip_initial_fetch fetch_missing_history_max_retries "
    "fetch_additional_submodule_history fail_on_initial_diff_error fail_on_submodule_diff_error "
    "write_output_files output_dir";

// A list of files that the action gives, with git's letters for the changes in it, in its order.
struct Output {
  std::string_view name;
  std::string_view letters;
  std::string_view summary;  // The X in any_X, only_X and other_X_files, if it has those.
};

constexpr auto kOutputs = std::to_array<Output>({
    {"all_changed_files", "AMR", "changed"},
    {"all_modified_files", "AMRD", "modified"},
    {"deleted_files", "D", "deleted"},
    {"all_changed_and_modified_files", "ADMRT"},
    {"added_files", "A"},
    {"modified_files", "M"},
    {"renamed_files", "R"},
    {"type_changed_files", "T"},
    {"copied_files"},
    {"unmerged_files"},
    {"unknown_files"},
});

struct Options {
  PatternRules patterns;
  bool any_needs_patterns = false;
  bool has_any_added = false;
  bool folders = false;
  bool without_root = false;
  size_t depth = 0;  // No limit.
  bool json = false;
  bool escape_json = true;
  bool safe = true;
  bool quotes_names = true;
  bool by_api = false;
  bool splits_renames = false;
  bool since_last_push = false;
  std::string separator = " ";
};

// Returns false unless the input is absent or a boolean. Any other value fails the step.
bool ReadFlag(const ActionCall& call, std::string_view name, bool& flag) {
  if (call.inputs.Find(name) == nullptr) return true;
  const Value input = TrimmedInput(call, name);
  if (!input.is_string()) return false;
  flag = Contains(std::array{"true", "True", "TRUE"}, input.string());
  return flag || Contains(std::array{"false", "False", "FALSE"}, input.string());
}

std::optional<Options> ReadOptions(const ActionCall& call, Version version) {
  Options options;
  bool matrix = false;
  const std::array<std::pair<std::string_view, bool*>, 11> flags = {{
      {"negation_patterns_first", &options.patterns.negations_first},
      {"dir_names", &options.folders},
      {"dir_names_exclude_current_dir", &options.without_root},
      {"json", &options.json},
      {"escape_json", &options.escape_json},
      {"matrix", &matrix},
      {"safe_output", &options.safe},
      {"quotepath", &options.quotes_names},
      {"use_rest_api", &options.by_api},
      {"output_renamed_files_as_deleted_and_added", &options.splits_renames},
      {"since_last_remote_commit", &options.since_last_push},
  }};
  for (const auto& [name, flag] : flags) {
    if (!ReadFlag(call, name, *flag)) return std::nullopt;
  }
  const Value depth = TrimmedInput(call, "dir_names_max_depth");
  if (!IsText(depth, "") &&
      !(depth.is_string() && absl::SimpleAtoi(depth.string(), &options.depth)))
    return std::nullopt;
  if (const Value* separator = call.inputs.Find("separator")) {
    if (!separator->is_string() || separator->string().empty()) return std::nullopt;
    options.separator = separator->string();
  }
  if (matrix && version >= kWithMatrix) {
    options.json = true;
    options.escape_json = false;
  }
  // Old releases differ in whether they have these.
  if (version < kWithSafeOutput && (options.patterns.negations_first || options.by_api))
    return std::nullopt;
  options.safe &= version >= kWithSafeOutput;
  options.patterns.rewrites = version >= kWithSafeOutput;
  options.patterns.appends_to_key = version >= kWithAppendedKeys;
  options.any_needs_patterns = version < kWithMatrix;
  options.has_any_added = version >= kWithAnyAdded;
  return options;
}

std::optional<ChangeSet> FindChanges(const ActionCall& call, const Options& options) {
  static constexpr std::array<std::string_view, 5> kBounds = {"sha", "base_sha", "since", "until",
                                                              "since_last_remote_commit"};
  const Value event = GithubValue(call, "event_name");
  const bool pull_request = IsText(event, "pull_request") || IsText(event, "pull_request_target");
  if (options.by_api && !pull_request) return std::nullopt;
  const bool push = IsText(event, "push") && IsText(GithubValue(call, "ref_type"), "branch");
  const bool bounded = options.since_last_push ||
                       std::ranges::any_of(std::span(kBounds).first(4), [&](std::string_view name) {
                         return !IsText(TrimmedInput(call, name), "");
                       });
  if (bounded || !(pull_request || push || IsText(event, "merge_group")))
    return ChangeSet::Other(call, "changed-files", kBounds);
  std::optional<ChangeSet> files = ChangeSet::Given(call);
  // Git quotes such a name and the API does not. Which is asked depends on the workspace.
  const auto is_quoted = [&](const std::string& name) {
    return name.find_first_of("\"\\") != std::string::npos ||
           (options.quotes_names && !IsAscii(name));
  };
  if (!files || !files->known()) return files;
  const bool renames_are_unsure = files->changes().may_hide_renames() && !options.splits_renames;
  if (renames_are_unsure || std::ranges::any_of(files->changes().paths(), is_quoted))
    return std::nullopt;
  return files;
}

class Writer {
 public:
  Writer(const Options& options, const ChangeSet& files) : options_(options), files_(files) {
    if (!files.known()) return;
    for (const auto& [path, kind] : files.changes().kinds())
      by_letter_[LetterOf(kind)].push_back(path);
  }

  ActionResult Write(const std::vector<PatternList>& lists) && {
    for (const PatternList& list : lists) {
      if (files_.known()) {
        WriteKnown(list);
      } else {
        WriteUnknown(list);
      }
    }
    if (lists.back().name.empty()) return std::move(result_);
    for (const std::string summary : {"changed", "modified"}) {
      const std::string name = summary + "_keys";
      const Names& keys = keys_[summary];
      Value value =
          files_.known() ? Listed(keys) : files_.Text(name, absl::StrJoin(keys, ", ") + Format());
      Set(name, files_.known() && keys.empty() && options_.json ? NoKeys() : std::move(value));
    }
    return std::move(result_);
  }

 private:
  static std::string OutputName(const PatternList& list, std::string_view name) {
    return absl::StrCat(list.name, list.name.empty() ? "" : "_", name);
  }

  void Set(std::string name, Value value) {
    result_.outputs.members.emplace_back(std::move(name), std::move(value));
  }

  // The old path of a renamed file is in no list, unless renames are split.
  char LetterOf(ChangeKind kind) const {
    switch (kind) {
      case ChangeKind::kAdded:
        return 'A';
      case ChangeKind::kDeleted:
        return 'D';
      case ChangeKind::kModified:
        return 'M';
      case ChangeKind::kRenamedFrom:
        return options_.splits_renames ? 'D' : ' ';
      case ChangeKind::kRenamedTo:
        return options_.splits_renames ? 'A' : 'R';
      case ChangeKind::kTypeChanged:
        break;
    }
    return 'T';
  }

  using ByLetter = std::map<char, Names>;

  static Names Joined(const ByLetter& files, std::string_view letters) {
    Names joined;
    for (const char letter : letters) {
      if (const auto found = files.find(letter); found != files.end())
        Append(joined, found->second);
    }
    return joined;
  }

  // Some releases write an empty list, and others leave the output unset.
  static Value NoKeys() {
    const Value written = expr::NewUnknown(
        {"whether changed-files writes an empty list of keys", "--assume JOB.OUTPUT=VALUE"});
    return expr::Choose(expr::Truth(written), Value::String("[]"), Value::String(""));
  }

  // Returns the files themselves, or with `dir_names` their distinct folders.
  Names Shaped(const Names& files) const {
    if (!options_.folders) return files;
    Names folders;
    absl::flat_hash_set<std::string> seen;
    for (const std::string& file : files) {
      std::vector<std::string_view> parts = absl::StrSplit(file, '/');
      parts.pop_back();
      if (parts.empty() && options_.without_root) continue;
      if (options_.depth > 0 && parts.size() > options_.depth) parts.resize(options_.depth);
      const std::string folder = parts.empty() ? "." : absl::StrJoin(parts, "/");
      if (seen.insert(folder).second) folders.push_back(folder);
    }
    return folders;
  }

  // The action compares the joined lists, so it splits a name that contains the separator.
  Names Unmatched(const Names& matched, std::string_view letters) const {
    const auto cut = [&](const Names& names) -> Names {
      if (options_.json) return names;
      return absl::StrSplit(absl::StrJoin(names, options_.separator), options_.separator);
    };
    const Names pieces = cut(matched);
    const absl::flat_hash_set<std::string> taken(pieces.begin(), pieces.end());
    Names others = cut(Shaped(Joined(by_letter_, letters)));
    std::erase_if(others, [&](const std::string& name) { return taken.contains(name); });
    return others;
  }

  Value Listed(const Names& names) const {
    static constexpr LazyRE2 kUnsafe = {"[^ -~]|[:*?<>|;`$()&!]"};
    std::string text = options_.json ? JsonList(names) : absl::StrJoin(names, options_.separator);
    absl::StripAsciiWhitespace(&text);
    if (options_.json && options_.escape_json) absl::StrReplaceAll({{"\"", "\\\""}}, &text);
    if (options_.safe) RE2::GlobalReplace(&text, *kUnsafe, R"(\\\0)");
    return Value::Of(std::move(text));
  }

  void WriteKnown(const PatternList& list) {
    ByLetter selected;
    for (const auto& [letter, files] : by_letter_) selected[letter] = list.Select(files);
    for (const Output& output : kOutputs)
      WriteKnown(list, output, Joined(selected, output.letters));
  }

  void WriteKnown(const PatternList& list, const Output& output, const Names& selected) {
    const Names matched = Shaped(selected);
    const bool any = !matched.empty() && !(options_.any_needs_patterns && list.globs.empty());
    const std::string filter = list.name.empty() ? "the patterns" : "filter " + Quote(list.name);
    const plan::Reason match = MatchReason(filter, selected, list.location);
    // Where options or the kinds of change decide, a match would explain nothing.
    const bool explains = !list.globs.empty() && any != selected.empty() &&
                          (any || absl::StrContains(output.letters, 'M'));
    const auto set = [&](std::string_view name, const Value& value, const plan::Reason& reason) {
      Set(OutputName(list, name), value.At(list.location));
      if (explains) result_.reasons.emplace_back(OutputName(list, name), reason);
    };
    const auto set_list = [&](std::string_view name, const Names& names, const plan::Reason& why) {
      set(name, Listed(names), why);
      set(absl::StrCat(name, "_count"), Value::Of(absl::StrCat(names.size())), why);
    };
    set_list(output.name, matched, match);
    if (output.letters == "A" && options_.has_any_added)
      set("any_added", TrueOrFalse(!matched.empty()), match);
    if (output.summary.empty()) return;
    const Names others = Unmatched(matched, output.letters);
    const plan::Reason miss =
        others.empty() || !any
            ? match
            : plan::Reason{
                  absl::StrCat(Quote(others.front()), " is changed and does not match ", filter),
                  list.location};
    const std::string summary(output.summary);
    set_list(absl::StrCat("other_", summary, "_files"), others, miss);
    set("any_" + summary, TrueOrFalse(any), match);
    set("only_" + summary, TrueOrFalse(any && others.empty() && !list.globs.empty()), miss);
    if (list.name.empty()) return;
    if (any) keys_[summary].push_back(list.name);
    if (explains) result_.reasons.emplace_back(summary + "_keys", match);
  }

  // Describes the options that decide which names are listed, for the text of an unknown.
  std::string Shape() const {
    return absl::StrCat(
        options_.folders ? ", dir_names" : "",
        options_.folders && options_.depth > 0 ? absl::StrCat(", depth ", options_.depth) : "",
        options_.folders && options_.without_root ? ", without the root" : "",
        options_.splits_renames ? ", renames split" : "",
        options_.quotes_names ? "" : ", unquoted");
  }

  // Describes those options, and the ones that decide how the list is formatted.
  std::string Format() const {
    const std::string json = options_.escape_json ? ", escaped json" : ", json";
    const std::string separator = options_.separator == " "
                                      ? ""
                                      : ", by " + expr::Describe(Value::String(options_.separator));
    return absl::StrCat(Shape(), options_.json ? json : separator, options_.safe ? "" : ", unsafe");
  }

  void WriteUnknown(const PatternList& list) {
    const Names ways = list.Ways();
    const std::string all = absl::StrJoin(ways, "; ");
    const auto set = [&](const std::string& name, const Value& value) {
      Set(OutputName(list, name), value);
    };
    const auto set_list = [&](const std::string& name) {
      set(name, files_.Text(name, all + Format()));
      set(name + "_count", files_.Text(name + "_count", all + Shape()));
    };
    const auto any_of = [&](const std::string& name) {
      return Condition::Any(
          Mapped(ways, [&](const std::string& way) { return files_.Term(name, way + Shape()); }));
    };
    if (options_.has_any_added) set("any_added", TrueOrFalse(any_of("any_added")));
    for (const Output& output : kOutputs) {
      set_list(std::string(output.name));
      if (output.summary.empty()) continue;
      const std::string summary(output.summary);
      const Condition any = any_of("any_" + summary);
      const bool has_patterns = !list.globs.empty();
      set_list(absl::StrCat("other_", summary, "_files"));
      set("any_" + summary, TrueOrFalse(any & (has_patterns || !options_.any_needs_patterns)));
      set("only_" + summary,
          TrueOrFalse(any & has_patterns & files_.Term("only_" + summary, all + Shape())));
      if (!list.name.empty()) keys_[summary].push_back(absl::StrCat(list.name, ": [", all, "]"));
    }
  }

  const Options& options_;
  const ChangeSet& files_;
  ActionResult result_;
  ByLetter by_letter_;
  // By summary: the keys that match. If the files are unknown, each key with its patterns.
  std::map<std::string, Names> keys_;
};

std::optional<ActionResult> Run(const ActionCall& call, Version version) {
  const Value folder = TrimmedInput(call, "path");
  const std::optional<Options> options = ReadOptions(call, version);
  if (!HasOnlyInputs(call, kInputs) || !(IsText(folder, "") || IsText(folder, ".")) || !options)
    return std::nullopt;
  const std::optional<std::vector<PatternList>> lists = ReadPatternLists(call, options->patterns);
  const std::optional<ChangeSet> files = FindChanges(call, *options);
  if (!lists || !files) return std::nullopt;
  return Writer(*options, *files).Write(*lists);
}

}  // namespace

ActionModel ChangedFilesModel() {
  return {
      .spans = {{{40, 0, 0}, {40, 2, 3}},
                {kWithSafeOutput, {42, 0, 7}},
                {kWithMatrix, {45, 0, 2}},
                {kWithAppendedKeys, {46, 0, 5}},
                {kWithAnyAdded, {47, 0, 6}}},
      .refs = {{"v42", kWithSafeOutput},
               {"v45", {45, 0, 2}},
               {"af292f1e84", {40, 0, 0}},
               {"ac21d93904", kWithSafeOutput},
               {"2d756ea4c5", kWithMatrix},
               {"48d8f15b2a", {45, 0, 2}},
               {"c3a1bb2c99", kWithAppendedKeys},
               {"ed68ef82c0", {46, 0, 0}},
               {"24d32ffd49", {47, 0, 0}},
               {"9426d40962", {47, 0, 6}}},
      .run = Run,
  };
}

}  // namespace muster::steps
