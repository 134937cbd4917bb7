// The command line of `muster jobs`.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/jobs_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/host/snapshot.h"
#include "lib/plan/job_group.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/render/document.h"
#include "lib/render/job_drawing.h"
#include "lib/render/job_graph.h"
#include "lib/render/job_json.h"
#include "lib/render/jobs_page.h"
#include "lib/render/jobs_report.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::cli {
namespace {

class JobsCommand final : public Command {
 public:
  explicit JobsCommand(api::MakeMachine sandbox) : steps_{sandbox} {}

  std::string name() const override { return "jobs"; }
  std::string summary() const override {
    return "Lists the jobs that a repository's GitHub workflows would run. With no scenario, "
           "counts them for every scenario.";
  }

  void Declare(Flags& flags) override {
    flags.Choice("--format", {"text", "markdown", "json", "mermaid", "dot", "html"}, format_,
                 "Default: text. mermaid and dot draw one scenario, by default a pull request");
    flags.Switch("--all", list_.all,
                 "Show every row of a matrix, also in a long list or a picture");
    flags.Text("--why", "TEXT", options_.why,
               "Explain the jobs whose names contain this text, even if they do not run");
    DeclareScenario(flags, options_.scenario);
    project_.Declare(flags);
    steps_.Declare(flags);
    flags.Examples({"muster-jobs", "muster-jobs --cron '0 2 * * *'",
                    "muster-jobs -e pull_request --changed-since origin/main",
                    "muster-jobs -e push --why macos", "muster-jobs --replay 200",
                    "muster-jobs --format html >ci.html"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    const bool is_picture = format_ == "mermaid" || format_ == "dot";
    api::ScenarioOptions& scenario = options_.scenario;
    if ((is_picture || format_ == "html") &&
        (options_.why || scenario.replay || scenario.about_matrices())) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--format ", *format_, " cannot be used with --why, --replay, --matrix or --target-os"));
    }
    if (is_picture && !scenario.names_one()) scenario.event = plan::kPullRequest;
    ASSIGN_OR_RETURN(const Snapshot snapshot, project_.input().Open());
    ASSIGN_OR_RETURN(options_.project, project_.Options());
    ASSIGN_OR_RETURN(options_.steps, steps_.Options(options_.project, console));
    options_.with_target = !format_ || format_ == "text" || format_ == "markdown";
    options_.with_reasons = format_ == "html";
    list_.fetched = options_.project.fetcher != nullptr;
    ASSIGN_OR_RETURN(std::unique_ptr<api::JobsResult> made, api::Jobs(snapshot, options_, console));
    const api::JobsResult& result = *KeepUntilExit(std::move(made));
    if (format_ == "json") {
      PrintJson(result, console);
    } else if (format_ == "html") {
      Diagnostics caveats = result.problems;
      caveats.AddAll(result.project.substitutions);
      console.Print(render::JobsPage(result.project.repository.name, result.plans, caveats, list_));
    } else if (is_picture) {
      PrintPicture(result, console);
    } else {
      PrintReport(result, console);
    }
    return result.problems.has_errors() ? Outcome::kProblems : Outcome::kFine;
  }

 private:
  void PrintJson(const api::JobsResult& result, Console& console) const {
    if (options_.why) {
      console.Report(result.project.substitutions);
      console.Print(render::AnswersJson(result.answers));
      return;
    }
    render::Json json = render::JobsJson(result.plans);
    json["caveats"] = render::JsonArray(result.project.substitutions.all(), render::CaveatJson);
    if (result.replay) json["replay"] = render::ReplayJson(*result.replay);
    console.Print(render::Dump(json));
  }

  void PrintPicture(const api::JobsResult& result, Console& console) const {
    const plan::Plan& plan = result.plans.front();
    const render::JobGraph graph =
        render::GraphOf(plan, list_.all ? plan::Grouping::kByRow : plan::Grouping::kByMatrix);
    const std::string text = format_ == "dot" ? render::ToDot(graph) : render::ToMermaid(graph);
    console.Report(result.project.substitutions);
    if (graph.nodes.empty())
      console.Say(absl::StrCat("no job starts on ", plan.scenario.name,
                               "; choose another scenario with -e EVENT"));
    if (format_ == "mermaid" &&
        (text.size() > render::kMostMermaidBytes || graph.edges.size() > render::kMostMermaidEdges))
      console.Say(
          "this is more than Mermaid draws by default; use --workflow FILE or --format dot");
    console.Print(text);
  }

  void PrintReport(const api::JobsResult& result, Console& console) const {
    render::Document document = DocumentOf(result);
    if (const Diagnostics& caveats = result.project.substitutions; !caveats.all().empty())
      document.insert(document.begin(), render::CaveatItems(caveats));
    const bool is_folded = !options_.why && !result.replay && options_.scenario.names_one() &&
                           std::ranges::any_of(result.plans, [&](const plan::Plan& it) {
                             return render::IsFolded(it, list_);
                           });
    if (is_folded && format_ != "markdown") {
      console.Print(render::ToText(document, WantsColor(), render::kFoldedWidth));
    } else {
      console.Print(document, format_);
    }
  }

  render::Document DocumentOf(const api::JobsResult& result) const {
    if (!result.answers.empty()) return render::AnswersDocument(result.answers);
    if (options_.why)
      return {render::Line{"No job in any scenario has a name that contains ",
                           render::Name(*options_.why), "."}};
    if (result.replay) return render::ReplayDocument(*result.replay);
    if (result.plans.empty() || (!options_.scenario.names_one() && !list_.all))
      return render::ScenariosDocument(result.plans, list_);
    render::Document document;
    for (const plan::Plan& plan : result.plans) {
      Append(document, render::JobsDocument(plan, list_));
      for (const plan::Plan& target : result.of_target)
        Append(document, render::AlsoStartedDocument(target));
      Append(document, render::SummaryDocument(plan, list_));
    }
    return document;
  }

  api::JobsOptions options_;
  render::ListOptions list_;
  ProjectFlags project_;
  StepFlags steps_;
  std::optional<std::string> format_;
};

}  // namespace

std::unique_ptr<Command> MakeJobsCommand(api::MakeMachine sandbox) {
  return std::make_unique<JobsCommand>(sandbox);
}

}  // namespace muster::cli
