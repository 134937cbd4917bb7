#include "lib/cli/front_command.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/api/inputs.h"
#include "lib/api/jobs_tool.h"
#include "lib/api/validate_tool.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/checks/finding_list.h"
#include "lib/cli/command.h"
#include "lib/cli/project_flags.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/render/document.h"
#include "lib/render/jobs_causes.h"
#include "lib/render/jobs_report.h"
#include "lib/render/phrases.h"

namespace muster::cli {
namespace {

using render::Item;
using render::Items;
using render::Name;
using render::Section;

std::string Help() {
  return absl::StrCat(
      "Muster tells you which GitHub Actions jobs will run, before anything is merged.\n\n"
      "Usage: muster [TOOL [FLAG...]]\nWith no tool, it gives an overview of the "
      "repository.\n\n",
      JoinMapped(
          kTools, "",
          [](const Tool& it) { return absl::StrFormat("  %-13s%s\n", it.name, it.answers); }),
      "  completions  A script for bash, zsh or fish\n\n"
      "Examples:\n  muster diff main\n  muster help jobs\n  source <(muster completions bash)\n");
}

// Replaces this process with the tool that `words` names. It returns only if that fails.
absl::Status ExecTool(std::vector<std::string> words) {
  if (FindByName(kTools, words[0]) == nullptr) {
    std::vector<std::string> known = NamesOf(kTools);
    known.insert(known.end(), {"completions", "help"});
    return absl::InvalidArgumentError(UnknownName("tool", words[0], known));
  }
  words[0] = ProgramOf(words[0]);
  return ReplaceProcess(std::move(words));
}

absl::Status Run(const std::vector<std::string>& words, Console& console) {
  if (words.empty()) {
    RETURN_IF_ERROR(PrepareProcess());
    ASSIGN_OR_RETURN(const render::Document overview, Overview());
    if (overview.empty()) {
      console.Print("There are no workflows here.\n\n" + Help());
    } else {
      console.Print(overview, std::nullopt);
    }
  } else if (words[0] == "completions") {
    if (words.size() != 2) return absl::InvalidArgumentError("completions takes bash, zsh or fish");
    ASSIGN_OR_RETURN(const std::string script, CompletionScript(words[1]));
    console.Print(script);
  } else if (HasWord("help --help -h", words[0])) {
    if (words.size() > 1 && !HasWord("completions help", words[1]))
      return ExecTool({words[1], "--help"});
    console.Print(Help());
  } else if (words[0] == "--version") {
    console.Print(absl::StrCat("muster ", kVersion, "\n"));
  } else {
    return ExecTool(words);
  }
  return console.status();
}

}  // namespace

std::string ProgramOf(std::string_view tool) {
  const std::string installed = ResolveBeside(OwnProgram(), absl::StrCat("muster-", tool));
  // Bazel's outputs have no prefix.
  const std::string built = ResolveBeside(OwnProgram(), std::string(tool));
  return !Exists(installed) && Exists(built) ? built : installed;
}

int FrontMain(std::span<const std::unique_ptr<Command>> own, int argc, const char* const* argv) {
  const std::string program = OwnProgram();
  for (const std::unique_ptr<Command>& command : own) {
    if (program.ends_with(command->name())) return Main(*command, argc, argv);
  }
  for (const std::unique_ptr<Command>& command : own) {
    if (argc > 1 && argv[1] == command->name()) return Main(*command, argc - 1, argv + 1);
  }
  Console console("muster");
  const absl::Status status = Run({argv + 1, argv + argc}, console);
  if (!status.ok()) console.Say(absl::StrCat("error: ", status.message()));
  return static_cast<int>(status.ok() ? Outcome::kFine : Outcome::kFailed);
}

namespace {

constexpr size_t kMostFindings = 3;

Section FindingsSection(std::vector<checks::Finding> findings) {
  std::ranges::stable_sort(findings, {}, &checks::Finding::severity);
  Items items = Mapped(findings, [](const checks::Finding& it) {
    return Item{{Name(absl::StrCat(it.location.path(), ":", std::max(it.location.line(), 1))), ": ",
                 std::string(NameOf(it.severity)), ": ", it.message,
                 render::Faint(absl::StrCat(" [", it.check, "]"))}};
  });
  return {{findings.empty() ? "No findings" : Count(std::ssize(findings), "finding")},
          {render::Capped(std::move(items), kMostFindings)}};
}

}  // namespace

absl::StatusOr<render::Document> Overview() {
  ASSIGN_OR_RETURN(const Snapshot snapshot, OpenSnapshot(std::nullopt, std::nullopt));
  if (!snapshot.files->KindOf(std::string(kWorkflowFolder)).ok()) return render::Document();
  ProjectFlags flags;
  ASSIGN_OR_RETURN(const planner::LoadOptions project, flags.Options());
  api::Log quiet;
  ASSIGN_OR_RETURN(const std::unique_ptr<api::ValidateResult> checked,
                   api::Validate(snapshot, {.project = project}, quiet));
  // If the catalog does not load, this call fails, and the findings say why.
  const auto jobs =
      api::Jobs(snapshot, {.project = project, .scenario = {.event = "pull_request"}}, quiet);
  render::Document document = {Section{{"What runs on a pull request is not known"}}};
  Item first_step = {
      {Name("muster jobs -e pull_request --changed PATH"), "  lists the jobs of a change"}};
  if (jobs.ok()) {
    document = render::OverviewDocument((*jobs)->plans[0]);
    if (const auto best = render::FindBestFlag((*jobs)->plans, /*fetched=*/false)) {
      first_step = {{Name("muster jobs -e pull_request " + best->flag),
                     "  settles the most: it affects ", Count(best->jobs, "job")}};
    }
  }
  document.emplace_back(FindingsSection(checked->findings.open));
  document.emplace_back(
      Section{{"Try next"},
              {Items{first_step,
                     {{Name("muster jobs --format html >ci.html"), "  shows all jobs on one page"}},
                     {{Name("muster diff"), "  shows what your edits do to them"}},
                     {{Name("muster validate"), "  lists every finding, and ", Name("muster help"),
                       " every tool"}}}}});
  return document;
}

}  // namespace muster::cli
