#include "lib/steps/referenced_files.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/host/snapshot.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

constexpr size_t kMostFiles = 300;
constexpr size_t kMostWords = 20'000;
constexpr int kDeepestScript = 3;

bool IsScript(const std::string& path, std::string_view content) {
  static const LazyRE2 kName = {R"((\.(sh|bash|py|[cm]?[jt]s|rb|pl|ps1)|(^|/)action\.ya?ml)$)"};
  return content.starts_with("#!") || RE2::PartialMatch(path, *kName);
}

std::string Normal(const std::string& folder, std::string_view word) {
  return std::string(absl::StripSuffix(ResolveBeside("", JoinPath(folder, word)), "/"));
}

class Tracer {
 public:
  // `own_actions` says whether `$/` leads into these files too, and `in_workspace` whether `./`
  // does.
  Tracer(const FileTree& files, bool own_actions, bool in_workspace)
      : files_(files), own_actions_(own_actions), in_workspace_(in_workspace) {}

  ReferencedFiles referenced() && { return std::move(referenced_); }
  const std::string& text() const { return referenced_.text; }

  // `folders` are where relative paths in the text may start.
  void Scan(std::string_view text, std::vector<std::string> folders, int depth) {
    static const LazyRE2 kComment = {R"((?m)^\s*(#|//|(description|name):).*$)"};
    static const LazyRE2 kFolder = {R"(\b(?:cd|pushd|-C)\s+["']?([\w./-]+))"};
    static const LazyRE2 kWord = {R"(([\w./@+-]+))"};
    std::string code(text);
    RE2::GlobalReplace(&code, *kComment, "");
    absl::StrAppend(&referenced_.text, code, "\n");
    // A name that is only compared with, or is a pattern of `case`, opens no file.
    static const LazyRE2 kCompared = {
        R"((?m)(==|!=|=~|"\s=\s)\s*["']?[\w./*-]+|^\s*([\w./*-]+ *\|[\s\\]*)*[\w./*-]+ *\))"};
    RE2::GlobalReplace(&code, *kCompared, " ");
    // Nor does the pattern of grep.
    static const LazyRE2 kPattern = {
        R"(\be?grep((?: +-[a-eg-zA-Z]+)*) +('[^'\n]*'|"[^"$\n]*"|[\w./*^-]+))"};
    RE2::GlobalReplace(&code, *kPattern, "grep");
    std::string_view rest = code;
    for (std::string word; folders.size() < 8 && RE2::FindAndConsume(&rest, *kFolder, &word);)
      folders.push_back(Normal(folders.back(), word));
    folders.emplace_back();
    AddActionsIn(code);
    rest = code;
    for (std::string word; RE2::FindAndConsume(&rest, *kWord, &word);)
      TryWord(word, folders, depth);
    ScanImports(code, folders, depth);
    ScanGlobs(code, folders, depth);
  }

  // Adds the local actions that the steps of a composite action use.
  void AddActionsIn(std::string_view text) {
    static const LazyRE2 kUses = {R"(\buses["']?:\s*["']?([$.][\w./\\@+-]+))"};
    for (std::string uses; RE2::FindAndConsume(&text, *kUses, &uses);) AddAction(uses);
  }

  // Every file of a local action may be part of it.
  void AddAction(const std::string& uses) {
    std::optional<std::string> folder = workflow::LocalActionFolder(uses);
    const bool is_own = workflow::IsSelfReference(uses);
    if (!folder || !(is_own ? own_actions_ : in_workspace_)) return;
    // A first folder that the repository lacks is that of the checkout.
    if (const size_t slash = folder->find('/');
        !is_own && !folder->empty() && !files_.KindOf(folder->substr(0, slash)).ok())
      folder->erase(0, slash == std::string::npos ? slash : slash + 1);
    for (const auto& [name, kind, executable] :
         files_.List(*folder).value_or(std::vector<FileTree::Entry>())) {
      const bool is_action = name == "action.yml" || name == "action.yaml";
      if (folder->empty() ? is_action : !name.ends_with(".md"))
        Add(JoinPath(*folder, name), is_action ? 0 : 1);
    }
  }

 private:
  void TryWord(std::string_view word, std::span<const std::string> folders, int depth) {
    static const LazyRE2 kPath = {R"([./]|^[A-Z_]{4,}$|^[A-Z]\w+file$)"};
    if ((depth > 0 && !RE2::PartialMatch(word, *kPath)) || ++words_ > kMostWords) return;
    if (word == "make") word = "Makefile";
    if (word == "npm" || word == "pnpm" || word == "yarn") word = "package.json";
    bool found = false;
    // What stood before a leading slash was a variable, and a first folder may be that of the
    // checkout.
    for (const std::string_view path :
         {absl::StripPrefix(word, "/"), word.substr(word.find('/', 1) + 1)}) {
      for (const std::string& folder : folders)
        found = found || Add(Normal(folder, path), depth + 1);
      if (std::ranges::count(word, '/') < 2 && !IsScript(std::string(word), "")) break;
    }
    if (!found && word.starts_with('.'))
      found = AddModule(
          word,
          {".js", ".mjs", ".cjs", ".ts", "/index.js", "/index.ts", "/action.yml", "/action.yaml"},
          folders, depth);
    static const LazyRE2 kDataFile = {R"(\w\.(json|txt|ya?ml|csv|env|out|list)$|^/tmp/.)"};
    if (!found && RE2::PartialMatch(word, *kDataFile))
      referenced_.made_files.insert(BaseName(std::string(word)));
  }

  void ScanImports(std::string_view code, std::span<const std::string> folders, int depth) {
    static const LazyRE2 kImport = {
        R"((?m)(?:^\s*from|^\s*import|\s-m)\s+(\.*)([\w.]*)(?:[ \t]+import\s+(\([^)]*\)|.*))?)"};
    static const LazyRE2 kName = {R"((\w+))"};
    std::string dots;
    std::string module;
    for (std::string_view names; RE2::FindAndConsume(&code, *kImport, &dots, &module, &names);) {
      std::string stem = absl::StrReplaceAll(module, {{".", "/"}});
      for (size_t i = 1; i < dots.size(); ++i) stem = JoinPath("..", stem);
      if (!module.empty()) AddModule(stem, {".py", "/__init__.py", "/__main__.py"}, folders, depth);
      for (std::string name; RE2::FindAndConsume(&names, *kName, &name);)
        AddModule(JoinPath(stem, name), {".py", "/__init__.py"}, folders, depth);
    }
  }

  // Only the globs that a shell expands count. Others are filters, which open no file.
  void ScanGlobs(std::string_view code, std::span<const std::string> folders, int depth) {
    static const LazyRE2 kExpanded = {
        R"((?m)(?:^|[\s(;|&])(cat|jq|yq|ls|for \w+ in) (?:[^\n|;]*? )??([\w./@+-]*\*[\w./@+*-]*)(?:[\s;)]|$))"};
    std::string command;
    for (std::string pattern; RE2::FindAndConsume(&code, *kExpanded, &command, &pattern);) {
      for (const std::string& folder : folders) {
        const std::vector<std::string> paths = Expand(Normal(folder, pattern));
        if (paths.empty()) continue;
        referenced_.files[Normal(folder, pattern)] = absl::HashOf(paths);
        for (const std::string& path : command == "ls" ? std::vector<std::string>() : paths)
          Add(path, depth + 1);
        break;
      }
    }
  }

  std::vector<std::string> Expand(std::string_view pattern) const {
    std::vector<std::string> paths = {""};
    for (const std::string_view part : absl::StrSplit(pattern, '/')) {
      const RE2 name(absl::StrReplaceAll(RE2::QuoteMeta(part), {{"\\*", ".*"}}));
      for (const std::string& folder : std::exchange(paths, {})) {
        for (const FileTree::Entry& entry :
             files_.List(folder).value_or(std::vector<FileTree::Entry>())) {
          if (RE2::FullMatch(entry.name, name) &&
              (part.starts_with('.') || !entry.name.starts_with('.')))
            paths.push_back(JoinPath(folder, entry.name));
        }
      }
    }
    return paths;
  }

  bool AddModule(std::string_view stem, std::initializer_list<std::string_view> endings,
                 std::span<const std::string> folders, int depth) {
    bool found = false;
    for (const std::string& folder : folders) {
      for (const std::string_view ending : endings)
        found |= Add(Normal(folder, absl::StrCat(stem, ending)), depth + 1);
    }
    return found;
  }

  bool Add(const std::string& path, int depth) {
    if (referenced_.files.contains(path)) return true;
    // A script that a script names may well mention the README, but computes nothing from it.
    if (depth > 2 && absl::StartsWithIgnoreCase(BaseName(path), "readme")) return true;
    // Edits to workflows and catalogs are compared in their own right.
    const bool is_compared = (path.starts_with(kWorkflowFolder) && workflow::IsWorkflowFile(path) &&
                              path == JoinPath(kWorkflowFolder, BaseName(path))) ||
                             path.ends_with(".txtpb");
    if (is_compared || referenced_.files.size() >= kMostFiles || !tried_.insert(path).second)
      return is_compared;
    const absl::StatusOr<std::string> content = files_.Read(path);
    const bool unreadable =
        absl::IsDataLoss(content.status()) || absl::IsOutOfRange(content.status());
    if (!content.ok() && !unreadable) return false;
    // An unreadable file gets a digest that equals none in another tree. git may check out LF as
    // CRLF.
    referenced_.files[path] = unreadable
                                  ? absl::HashOf(&files_)
                                  : absl::HashOf(absl::StrReplaceAll(*content, {{"\r\n", "\n"}}));
    if (content.ok() && depth <= kDeepestScript && IsScript(path, *content))
      Scan(*content, {Normal(path, "..")}, depth);
    return true;
  }

  const FileTree& files_;
  bool own_actions_;
  bool in_workspace_;
  ReferencedFiles referenced_;
  absl::flat_hash_set<std::string> tried_;
  size_t words_ = 0;
};

}  // namespace

ReferencedFiles TraceStep(const workflow::Step& step, const std::string& working_directory,
                          const FileTree& files, const workflow::Workflow::Home* home) {
  std::string text = step.run ? step.run->Raw() : "";
  if (step.condition) absl::StrAppend(&text, "\n", step.condition->Raw());
  // In prose, `make` or `npm` is just a word.
  static const LazyRE2 kProse = {"(?i)(prompt|instructions|message|body|title|description)$"};
  std::string prose;
  for (const auto* bindings : {&step.with, &step.env}) {
    for (const workflow::Binding& binding : *bindings)
      absl::StrAppend(RE2::PartialMatch(binding.name, *kProse) ? &prose : &text, "\n",
                      binding.value.Raw());
  }
  Tracer tracer(files, /*own_actions=*/home == nullptr, /*in_workspace=*/true);
  tracer.Scan(text, {working_directory}, 0);
  if (!prose.empty()) tracer.Scan(prose, {working_directory}, 1);
  tracer.AddAction(step.uses);
  if (home == nullptr || home->files == nullptr) return std::move(tracer).referenced();

  // An action of another repository has its own files, and runs in the workspace.
  Tracer remote(*home->files, /*own_actions=*/true, /*in_workspace=*/false);
  remote.AddAction(step.uses);
  remote.AddActionsIn(tracer.text());
  const ReferencedFiles there = std::move(remote).referenced();
  tracer.Scan(there.text, {""}, 0);
  ReferencedFiles referenced = std::move(tracer).referenced();
  for (const auto& [path, digest] : there.files)
    referenced.files[JoinPath(home->repository, path)] = digest;
  return referenced;
}

}  // namespace muster::steps
