#include "lib/lsp/server.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/api/validate_tool.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/checks/finding_list.h"
#include "lib/host/snapshot.h"
#include "lib/lsp/jobs.h"
#include "lib/lsp/protocol.h"
#include "lib/lsp/workspace.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/markdown.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editor.h"

namespace muster::lsp {
namespace {

using checks::Finding;

// After this long without a message, the workflows that an edit left out are validated too.
constexpr int kPauseMilliseconds = 400;

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;

Json DiagnosticOf(const Finding& finding) {
  const int severity = finding.severity == Severity::kWarning ? 2 : 3;
  return {{"range", RangeOf(finding.location)},
          {"severity", finding.severity == Severity::kError ? 1 : severity},
          {"code", finding.check},
          {"source", "muster"},
          {"message", finding.message}};
}

// It goes above a text of several lines, since inside it would become part of the value.
std::optional<Fix> IgnoreComment(const Finding& finding, const workflow::Workflow* workflow) {
  Location at = finding.location;
  if (!at.is_span() || finding.check.starts_with("invalid-")) return std::nullopt;
  const yaml::Node* node =
      workflow != nullptr ? yaml::Editor(*workflow->document).NodeAt(at) : nullptr;
  if (node != nullptr && node->is_scalar()) at = node->location;
  const size_t start = at.file->StartOfLine(at.line());
  const std::string_view indent = at.LineText().substr(0, at.LineText().find_first_not_of(" \t"));
  return Fix{absl::StrCat("Ignore ", finding.check, " on this line"),
             {{Location::Between(*at.file, start, start),
               absl::StrCat(indent, "# muster: ignore[", finding.check, "] TODO: say why.\n")}}};
}

class Server {
 public:
  explicit Server(Channel channel) : channel_(std::move(channel)) {}

  bool Run() && {
    for (;;) {
      // A burst of edits costs one evaluation.
      if (!channel_.HasMessage(0)) UpdateAll(/*quickly=*/true);
      if (HasPartialResult() && !channel_.HasMessage(kPauseMilliseconds))
        UpdateAll(/*quickly=*/false);
      const std::optional<Json> message = channel_.Receive();
      if (!message || TextAt(*message, "/method") == "exit") return has_shut_down_;
      Take(*message);
    }
  }

 private:
  // A file that the editor has open.
  struct OpenFile {
    std::string uri;
    std::string root;
    std::string path;  // From the root.
    Json version;
  };

  // A request about an open file, which has been validated.
  struct Subject {
    const OpenFile& file;
    const api::ValidateResult& result;
    const workflow::Workflow* workflow = nullptr;  // Null for a catalog, or if it is not YAML.
  };

  void Take(const Json& message) {
    const std::string method = TextAt(message, "/method");
    const Json& id = At(message, "/id");
    const auto fail = [&](int code, const std::string& why) {
      channel_.Send({{"id", id}, {"error", {{"code", code}, {"message", why}}}});
    };
    if (message.is_discarded()) {
      fail(kParseError, "the message is not JSON");
    } else if (id.is_null() || method.empty()) {
      TakeNotification(method, At(message, "/params"));
    } else if (has_shut_down_) {
      fail(kInvalidRequest, "the server has shut down");
    } else if (const std::optional<Json> result = Answer(method, At(message, "/params"))) {
      channel_.Send({{"id", id}, {"result", *result}});
    } else {
      fail(kMethodNotFound, "unknown method " + Quote(method));
    }
  }

  void TakeNotification(std::string_view method, const Json& params) {
    const std::string uri = TextAt(params, "/textDocument/uri");
    if (method == "textDocument/didOpen") {
      if (std::optional<OpenFile> file = Locate(uri)) open_[PathOfUri(uri)] = *std::move(file);
    }
    if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      for (auto& [root, workspace] : workspaces_) workspace.Reload();
    }
    const auto found = open_.find(PathOfUri(uri));
    if (found == open_.end()) return;
    OpenFile& file = found->second;
    Workspace& workspace = workspaces_.try_emplace(file.root, file.root).first->second;
    const Json& changes = At(params, "/contentChanges");
    if (method == "textDocument/didClose") {
      workspace.Set(file.path, std::nullopt);
      open_.erase(found);
    } else if (method == "textDocument/didOpen" || (changes.is_array() && !changes.empty())) {
      workspace.Set(file.path, changes.is_array() ? TextAt(changes.back(), "/text")
                                                  : TextAt(params, "/textDocument/text"));
      file.version = At(params, "/textDocument/version");
      published_.erase(found->first);
    }
  }

  // Returns nothing for a file that is neither a workflow nor a catalog.
  std::optional<OpenFile> Locate(const std::string& uri) const {
    const std::string path = PathOfUri(uri);
    std::vector<std::string> roots = folders_;
    std::ranges::sort(roots, std::greater());
    // The repository may be below the workspace's folder, or the editor may have opened one file.
    if (const size_t github = path.rfind("/.github/"); github != std::string::npos)
      roots.insert(roots.begin(), path.substr(0, github));
    for (const std::string& root : roots) {
      const std::optional<std::string> within = PathWithin(root, path);
      if (within && (within->ends_with(".txtpb") || within->ends_with(".textproto") ||
                     within->ends_with(".pbtxt") ||
                     (workflow::IsWorkflowFile(*within) &&
                      *within == JoinPath(kWorkflowFolder, BaseName(path)))))
        return OpenFile{uri, root, *within};
    }
    return std::nullopt;
  }

  bool HasPartialResult() const {
    return std::ranges::any_of(workspaces_, [](const auto& it) { return it.second.is_partial(); });
  }

  void UpdateAll(bool quickly) {
    for (auto& [root, workspace] : workspaces_) {
      if (workspace.is_stale() || (!quickly && workspace.is_partial()))
        Update(root, workspace, quickly);
    }
  }

  void Update(const std::string& root, Workspace& workspace, bool quickly) {
    std::map<std::string, Json> diagnostics;  // By absolute path.
    const absl::Status status = workspace.Update(quickly);
    const auto is_covered = [&](const std::string& path) {
      return !workspace.is_partial() || Contains(workspace.result()->project.library.roots(), path,
                                                 &workflow::Library::File::path);
    };
    for (const auto& [path, sent] : published_) {
      if (const auto within = PathWithin(root, path); within && is_covered(*within))
        diagnostics[path] = Json::array();
    }
    for (const auto& [path, file] : open_) {
      if (file.root != root || !is_covered(file.path)) continue;
      diagnostics[path] = Json::array();
      if (!status.ok())
        diagnostics[path].push_back({{"range", RangeOf(Location::WholeFile(SourceFile("", "")))},
                                     {"severity", 1},
                                     {"source", "muster"},
                                     {"message", status.message()}});
    }
    for (const Finding& finding :
         status.ok() ? workspace.result()->findings.open : std::span<const Finding>()) {
      const std::string path(finding.location.path());
      if (finding.location.known() && is_covered(path) &&
          !workspace.result()->context->IsRemote(finding.location))
        diagnostics[JoinPath(root, path)].push_back(DiagnosticOf(finding));
    }
    for (auto& [path, list] : diagnostics) Publish(path, std::move(list));
  }

  void Publish(const std::string& path, Json list) {
    if (const auto sent = published_.find(path); sent != published_.end() && sent->second == list)
      return;
    Json params = {{"uri", UriOf(path)}, {"diagnostics", list}};
    if (open_.contains(path)) params["version"] = open_.at(path).version;
    channel_.Send({{"method", "textDocument/publishDiagnostics"}, {"params", std::move(params)}});
    published_[path] = std::move(list);
  }

  std::string UriOf(const std::string& path) const {
    return open_.contains(path) ? open_.at(path).uri : render::UriOf(path);
  }

  // Returns nothing for a method that is not known.
  std::optional<Json> Answer(std::string_view method, const Json& params) {
    using Handler = Json (Server::*)(const Subject&, const Json&) const;
    static constexpr auto kHandlers = std::to_array<std::pair<std::string_view, Handler>>({
        {"textDocument/codeAction", &Server::CodeActions},
        {"textDocument/definition", &Server::Definition},
        {"textDocument/hover", &Server::Hover},
        {"textDocument/inlayHint", &Server::InlayHints},
    });
    if (method == "initialize") return Initialize(params);
    has_shut_down_ = method == "shutdown";
    const auto* handler =
        std::ranges::find(kHandlers, method, [](const auto& it) { return it.first; });
    if (handler == kHandlers.end()) return has_shut_down_ ? std::optional(Json()) : std::nullopt;
    const auto file = open_.find(PathOfUri(TextAt(params, "/textDocument/uri")));
    if (file == open_.end()) return Json();
    const auto& [uri, root, path, version] = file->second;
    Workspace& workspace = workspaces_.at(root);
    if (workspace.is_stale()) Update(root, workspace, /*quickly=*/true);
    if (workspace.is_partial() && WorkflowOf(*workspace.result(), path) == nullptr)
      Update(root, workspace, /*quickly=*/false);
    if (workspace.result() == nullptr) return Json();
    return (this->*handler->second)(
        {file->second, *workspace.result(), WorkflowOf(*workspace.result(), path)}, params);
  }

  static const workflow::Workflow* WorkflowOf(const api::ValidateResult& result,
                                              const std::string& path) {
    const std::vector<const workflow::Workflow*> all = result.project.library.Usable();
    const auto found = std::ranges::find(all, path, &workflow::Workflow::path);
    return found == all.end() ? nullptr : *found;
  }

  Json Initialize(const Json& params) {
    for (const Json& folder : At(params, "/workspaceFolders"))
      folders_.push_back(PathOfUri(TextAt(folder, "/uri")));
    folders_.push_back(PathOfUri(TextAt(params, "/rootUri")));
    std::erase(folders_, "");
    constexpr int kWholeText = 1;
    return {{"capabilities",
             {{"textDocumentSync", {{"openClose", true}, {"change", kWholeText}, {"save", true}}},
              {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix"})}}},
              {"definitionProvider", true},
              {"hoverProvider", true},
              {"inlayHintProvider", true}}},
            {"serverInfo", {{"name", "muster"}, {"version", kVersion}}}};
  }

  Json CodeActions(const Subject& subject, const Json& params) const {
    Json fixes = Json::array();
    Json ignores = Json::array();
    for (const Finding& finding : subject.result.findings.open) {
      const Location& at = finding.location;
      if (at.path() != subject.file.path || !at.is_span()) continue;
      const Location asked = SpanAt(*at.file, At(params, "/range/start"), At(params, "/range/end"));
      if (at.end_line() < asked.line() || asked.end_line() < at.line()) continue;
      if (finding.fix != nullptr)
        fixes.push_back(ActionOf(*finding.fix, finding, subject.file.root));
      if (const std::optional<Fix> ignore = IgnoreComment(finding, subject.workflow))
        ignores.push_back(ActionOf(*ignore, finding, subject.file.root));
    }
    fixes.insert(fixes.end(), ignores.begin(), ignores.end());
    return fixes;
  }

  Json ActionOf(const Fix& fix, const Finding& finding, const std::string& root) const {
    Json changes = Json::object();
    for (const TextEdit& edit : fix.edits)
      changes[UriOf(JoinPath(root, edit.span.path()))].push_back(
          {{"range", RangeOf(edit.span)}, {"newText", WithLineEndsOfFile(edit)}});
    return {{"title", fix.title},
            {"kind", "quickfix"},
            {"isPreferred", fix.safe},
            {"diagnostics", Json::array({DiagnosticOf(finding)})},
            {"edit", {{"changes", std::move(changes)}}}};
  }

  static Location PlaceOf(const Subject& subject, const Json& params) {
    return SpanAt(*subject.workflow->source, At(params, "/position"), At(params, "/position"));
  }

  Json Definition(const Subject& subject, const Json& params) const {
    if (subject.workflow == nullptr) return {};
    const Location place = PlaceOf(subject, params);
    const std::optional<std::string> folder = ActionAt(place, *subject.workflow);
    for (const char* name : {"action.yml", "action.yaml"}) {
      if (folder && subject.result.project.files->KindOf(JoinPath(*folder, name)).ok())
        return {{"uri", UriOf(JoinPath(subject.file.root, JoinPath(*folder, name)))},
                {"range", RangeOf(Location::WholeFile(*place.file))}};
    }
    const Location found = DefinitionAt(place, *subject.workflow);
    if (!found.known() || subject.result.context->IsRemote(found)) return {};
    return {{"uri", UriOf(JoinPath(subject.file.root, found.path()))}, {"range", RangeOf(found)}};
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): all handlers have one type.
  Json Hover(const Subject& subject, const Json& params) const {
    for (const workflow::JobSpec& job : subject.workflow != nullptr
                                            ? subject.workflow->jobs
                                            : std::span<const workflow::JobSpec>()) {
      const render::Document rows = job.location.Contains(PlaceOf(subject, params))
                                        ? RowsOf(job, subject.result.context->plans)
                                        : render::Document();
      if (!rows.empty())
        return {
            {"contents",
             {{"kind", "markdown"}, {"value", render::ToMarkdown(rows, render::kCommentBytes)}}},
            {"range", RangeOf(job.location)}};
    }
    return {};
  }

  Json InlayHints(const Subject& subject, const Json& params) const {
    Json hints = Json::array();
    if (subject.workflow == nullptr) return hints;
    const SourceFile& file = *subject.workflow->source;
    const Location asked = SpanAt(file, At(params, "/range/start"), At(params, "/range/end"));
    for (const workflow::JobSpec& job : subject.workflow->jobs) {
      const int line = job.location.line();
      const std::string counts = line < asked.line() || line > asked.end_line() || job.has_errors
                                     ? ""
                                     : CountsOf(job, subject.result.context->plans);
      if (counts.empty()) continue;
      hints.push_back({{"position", RangeOf(Location::Of(file, file.Line(line)))["end"]},
                       {"label", counts},
                       {"paddingLeft", true}});
    }
    return hints;
  }
  // NOLINTEND(readability-convert-member-functions-to-static)

  Channel channel_;
  bool has_shut_down_ = false;
  std::vector<std::string> folders_;
  std::map<std::string, Workspace> workspaces_;  // By root.

  // These go by absolute path.
  std::map<std::string, OpenFile> open_;
  std::map<std::string, Json> published_;
};

}  // namespace

bool Serve(Channel channel) { return Server(std::move(channel)).Run(); }

}  // namespace muster::lsp
