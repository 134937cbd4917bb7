// The command line of `muster jobs`.

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/api/jobs_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/host/snapshot.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"
#include "lib/render/job_json.h"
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
    flags.Choice("--format", {"text", "markdown", "json"}, format_, "Default: text");
    flags.Text("--why", "TEXT", options_.why,
               "Explain the jobs whose names contain this text, even if they do not run");
    DeclareScenario(flags, options_.scenario);
    project_.Declare(flags);
    steps_.Declare(flags);
    flags.Examples({"muster-jobs", "muster-jobs --cron '0 2 * * *'",
                    "muster-jobs -e pull_request --changed-since origin/main",
                    "muster-jobs -e push --why macos", "muster-jobs --replay 200"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    ASSIGN_OR_RETURN(const Snapshot snapshot, project_.input().Open());
    ASSIGN_OR_RETURN(options_.project, project_.Options());
    ASSIGN_OR_RETURN(options_.steps, steps_.Options(options_.project, console));
    options_.with_target = format_ != "json";
    ASSIGN_OR_RETURN(std::unique_ptr<api::JobsResult> made, api::Jobs(snapshot, options_, console));
    const api::JobsResult& result = *KeepUntilExit(std::move(made));
    if (format_ == "json") {
      PrintJson(result, console);
    } else {
      if (const Diagnostics& caveats = result.project.substitutions; !caveats.all().empty()) {
        console.Print({render::CaveatItems(caveats)}, format_);
        console.Print("\n");
      }
      console.Print(DocumentOf(result), format_);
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

  render::Document DocumentOf(const api::JobsResult& result) const {
    if (!result.answers.empty()) return render::AnswersDocument(result.answers);
    if (options_.why)
      return {render::Line{"No job in any scenario has a name that contains ",
                           render::Name(*options_.why), "."}};
    if (result.replay) return render::ReplayDocument(*result.replay);
    if (!options_.scenario.names_one()) return render::ScenariosDocument(result.plans);
    render::Document document;
    for (const plan::Plan& plan : result.plans) Append(document, render::JobsDocument(plan));
    for (const plan::Plan& plan : result.of_target) {
      const render::Document also = render::AlsoStartedDocument(plan);
      document.insert(document.end() - 1, also.begin(), also.end());
    }
    return document;
  }

  api::JobsOptions options_;
  ProjectFlags project_;
  StepFlags steps_;
  std::optional<std::string> format_;
};

}  // namespace

std::unique_ptr<Command> MakeJobsCommand(api::MakeMachine sandbox) {
  return std::make_unique<JobsCommand>(sandbox);
}

}  // namespace muster::cli
