// The command line of `muster cost`.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/api/cost_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/cost/demo.h"
#include "lib/cost/prices.h"
#include "lib/cost/report.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/host/file_io.h"
#include "lib/host/snapshot.h"
#include "lib/render/cost_billing.h"
#include "lib/render/cost_json.h"
#include "lib/render/cost_page.h"
#include "lib/render/cost_report.h"
#include "lib/render/document.h"
#include "lib/render/job_json.h"
#include "lib/render/json.h"
#include "lib/render/markdown.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::cli {
namespace {

class CostCommand final : public Command {
 public:
  explicit CostCommand(api::MakeMachine sandbox) : steps_{sandbox} {}

  std::string name() const override { return "cost"; }

  std::string summary() const override {
    return "Reports what could be saved, what people wait for, and where runner time and money go. "
           "With no history, it "
           "gives the most that scheduled jobs could take, from their timeouts and crons.";
  }

  void Declare(Flags& flags) override {
    flags.Choice("--format", {"text", "markdown", "json", "csv", "html"}, format_,
                 "Default: from the extension of --output, else text");
    flags.Text("-o,--output", "FILE", output_, "Write the report to this file; default: stdout");
    flags.List("--by", "WHAT", options_.dimensions,
               "Group by workflow, job, event, runner, conclusion, branch, repository or an axis; "
               "default: "
               "the usual ones");
    flags.Number("--top", "N", top_, 1, std::numeric_limits<int>::max(),
                 "Rows of each table in text and Markdown; default: 10");
    flags.Text("--cut", "PERCENT", cut_,
               "Propose jobs to take off pull requests, to save this share of their hours");
    DeclareRequired(flags, options_.required);
    flags.Switch("--fail-on-never-finishing", fail_on_stuck_, "Exit 1 if a job never finishes");
    flags.Amount("--budget-hours", "H", budget_hours_,
                 "Exit 1 if jobs take more runner hours a day than this");
    flags.Amount("--budget-usd", "USD", budget_usd_, "Exit 1 if jobs cost more a month than this");
    flags.Date("--today", options_.today, "For expiry dates in advice; default: today in UTC");
    flags.Switch("--demo", options_.demo, "Report on a synthetic project and history");
    DeclareHistory(flags, options_.history);
    flags.List("--billing", "FILE", options_.billing, "GitHub's usage report, as CSV");
    DeclareSettings(flags, options_.settings);
    project_.Declare(flags);
    steps_.Declare(flags);
    flags.Examples({"muster-cost --history history.db --since 2026-08-01",
                    "muster-cost --history history.db --cut 20 --required-check test",
                    "muster-cost --history history.db -o cost.html --fail-on-never-finishing",
                    "gh run view 123 --json jobs | muster-cost --history -"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    const bool has_history = !options_.history.paths.empty();
    if (options_.demo && has_history)
      return absl::InvalidArgumentError("--demo has a history of its own; leave out --history");
    if (!format_ && output_) format_ = FormatOf(*output_);
    if (!options_.demo && !has_history &&
        (format_ == "csv" || fail_on_stuck_ || budget_hours_ || budget_usd_ || cut_ ||
         !options_.dimensions.empty())) {
      return absl::InvalidArgumentError(
          "CSV, --by, --cut, budgets and --fail-on-never-finishing need --history FILE");
    }
    if (cut_) {
      ASSIGN_OR_RETURN(options_.cut_percent, PercentToCut());
    }
    options_.find_server = format_ == "html";
    ASSIGN_OR_RETURN(const Snapshot snapshot,
                     options_.demo ? SnapshotOfFiles(cost::DemoFiles()) : project_.input().Open());
    ASSIGN_OR_RETURN(options_.project, project_.Options());
    ASSIGN_OR_RETURN(options_.steps, steps_.Options(options_.project, console));
    ASSIGN_OR_RETURN(const std::unique_ptr<api::CostResult> result,
                     api::Cost(snapshot, options_, console));
    RETURN_IF_ERROR(Write(format_ == "json" ? JsonOf(*result) : TextOf(*result), console));
    console.Tell(render::ToText(render::ObservedDocument(result->plans), /*color=*/false));
    const Outcome outcome = result->report ? OutcomeOf(*result->report, console) : Outcome::kFine;
    return result->project.library.Problems().has_errors() ? Outcome::kProblems : outcome;
  }

 private:
  static std::string FormatOf(std::string_view path) {
    for (const char* format : {"html", "json", "csv"}) {
      if (path.ends_with(absl::StrCat(".", format))) return format;
    }
    return path.ends_with(".md") ? "markdown" : "text";
  }

  absl::StatusOr<double> PercentToCut() const {
    if (format_ == "csv")
      return absl::InvalidArgumentError("CSV cannot show --cut; choose another format");
    double percent = 0;
    if (absl::SimpleAtod(absl::StripSuffix(*cut_, "%"), &percent) && percent > 0 && percent <= 100)
      return percent;
    return absl::InvalidArgumentError(
        "--cut takes a percentage above 0 and up to 100, such as 20, not " + Quote(*cut_));
  }

  absl::Status Write(const std::string& text, Console& console) const {
    if (!output_) {
      console.Print(text);
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(Prefixed("--output", CheckIsNoInput(*output_)));
    RETURN_IF_ERROR(ReplaceFile(*output_, text));
    console.Say("wrote " + *output_);
    return absl::OkStatus();
  }

  std::string Format(const render::Document& document) const {
    if (format_ == "html") return render::HtmlPage("CI cost", render::ToHtml(document));
    return format_ == "markdown" ? render::ToMarkdown(document, render::kStepSummaryBytes)
                                 : render::ToText(document, !output_ && WantsColor());
  }

  static std::string JsonOf(const api::CostResult& result) {
    if (result.report) return render::CostJson(*result.report);
    if (result.billed) return render::Dump({{"billed", render::BilledJson(*result.billed)}});
    return render::Dump({{"ceiling", render::CeilingJson(*result.ceiling)}});
  }

  std::string TextOf(const api::CostResult& result) const {
    const int top = top_.value_or(10);
    if (result.ceiling) return Format(render::CeilingDocument(*result.ceiling, *result.prices));
    if (result.billed)
      return Format({render::BilledSection(*result.billed, /*has_history=*/false, top)});
    if (format_ == "csv") return render::CostCsv(*result.report);
    if (format_ == "html") return render::CostPage(*result.report);
    return Format(render::CostDocument(*result.report, top).All());
  }

  Outcome OutcomeOf(const cost::Report& report, Console& console) const {
    const double hours = cost::Hours(report.totals.seconds) / report.ledger.days();
    const double usd = report.totals.usd() / report.ledger.days() * cost::kDaysPerMonth;
    std::vector<std::string> failures;
    const int64_t stuck = std::ranges::count_if(report.timeouts.never_finishing,
                                                &cost::NeverFinishingJob::still_runs);
    if (fail_on_stuck_ && stuck > 0)
      failures.push_back(Count(stuck, "job never finishes", "jobs never finish"));
    if (budget_hours_ && hours > *budget_hours_)
      failures.push_back(absl::StrCat(
          render::Decimal(hours), " runner hours a day are over the budget of ", *budget_hours_));
    if (budget_usd_ && usd > *budget_usd_)
      failures.push_back(absl::StrCat(render::Dollars(usd), " a month is over the budget of ",
                                      render::Dollars(*budget_usd_)));
    if (budget_usd_ && report.totals.unpriced_seconds > 0)
      console.Say("warning: --budget-usd cannot count the runners that have no price");
    for (const std::string& failure : failures) console.Say(failure);
    return failures.empty() ? Outcome::kFine : Outcome::kProblems;
  }

  api::CostOptions options_;
  ProjectFlags project_;
  StepFlags steps_;
  std::optional<std::string> format_;
  std::optional<std::string> output_;
  std::optional<std::string> cut_;
  std::optional<int> top_;
  std::optional<double> budget_hours_;
  std::optional<double> budget_usd_;
  bool fail_on_stuck_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCostCommand(api::MakeMachine sandbox) {
  return std::make_unique<CostCommand>(sandbox);
}

}  // namespace muster::cli
