#include "lib/cli/cost_command.h"

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/cli/records_flags.h"
#include "lib/cli/scenario_flags.h"
#include "lib/cost/demo.h"
#include "lib/cost/ledger.h"
#include "lib/cost/narrow.h"
#include "lib/cost/prices.h"
#include "lib/cost/report.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/host/text_stream.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/render/cost_billing.h"
#include "lib/render/cost_csv.h"
#include "lib/render/cost_json.h"
#include "lib/render/cost_page.h"
#include "lib/render/cost_report.h"
#include "lib/render/document.h"
#include "lib/render/job_json.h"
#include "lib/render/json.h"
#include "lib/render/markdown.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"
#include "lib/render/text.h"

namespace muster::cli {
namespace {

class CostCommand final : public Command {
 public:
  std::string name() const override { return "cost"; }

  std::string summary() const override {
    return "Reports what could be saved, what people wait for, and where runner time and money go. "
           "With no history, "
           "gives the ceiling from timeouts and crons.";
  }

  void Declare(Flags& flags) override {
    flags.Choice("--format", {"text", "markdown", "json", "csv", "html"}, format_,
                 "Default: by the ending of --output, else text");
    flags.Text("-o,--output", "FILE", output_, "Default: stdout");
    flags.List("--by", "WHAT", dimensions_,
               "workflow, job, event, runner, conclusion, branch, repository or an axis; default: "
               "the usual ones");
    flags.Number("--top", "N", top_, 1, std::numeric_limits<int>::max(),
                 "Rows of each table in text and Markdown; default: 10");
    flags.Switch("--fail-on-never-finishing", fail_on_stuck_, "Exit 1 if a job never finishes");
    flags.Amount("--budget-hours", "H", budget_hours_,
                 "Exit 1 beyond this many runner hours a day");
    flags.Amount("--budget-usd", "USD", budget_usd_, "Exit 1 beyond this much money a month");
    flags.Date("--today", today_, "For expiry dates in advice; default: today in UTC");
    flags.Switch("--demo", demo_, "Report on a synthetic project and history");
    records_.Declare(flags);
    flags.List("--billing", "FILE", billing_, "GitHub's usage report, as CSV");
    scenario_.DeclareSettings(flags);
    project_.Declare(flags);
    flags.Examples({"muster-cost --history history.db --since 2026-08-01",
                    "muster-cost --history history.db -o cost.html --fail-on-never-finishing",
                    "gh run view 123 --json jobs | muster-cost --history -"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (demo_ && records_.given())
      return absl::InvalidArgumentError("--demo has a history of its own; leave out --history");
    if (!format_ && output_) format_ = FormatOf(*output_);
    ASSIGN_OR_RETURN(const Snapshot snapshot,
                     demo_ ? SnapshotOfFiles(cost::DemoFiles()) : project_.input().Open());
    ASSIGN_OR_RETURN(const planner::Project project, project_.Load(snapshot));
    RETURN_IF_ERROR(project_.CheckWorkflowNames(std::array{&project}));
    plan::Scenario settings;
    RETURN_IF_ERROR(scenario_.Refine(settings));
    RETURN_IF_ERROR(planner::CheckSettings(std::array{&project}, settings));
    ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans,
                     planner::MakePlans(project, planner::RecordedScenarios(project, settings)));
    const Diagnostics problems = project.library.Problems();
    if (problems.has_errors()) Console::Report(problems);

    Console::Report(project.substitutions);
    const cost::Prices prices = records_.Prices(*project.catalog);
    ASSIGN_OR_RETURN(const Outcome outcome, records_.given() || demo_
                                                ? Report(project.repository, plans, prices, console)
                                                : WithoutHistory(plans, prices, console));
    return problems.has_errors() ? Outcome::kProblems : outcome;
  }

 private:
  static std::string FormatOf(std::string_view path) {
    for (const char* format : {"html", "json", "csv"}) {
      if (path.ends_with(absl::StrCat(".", format))) return format;
    }
    return path.ends_with(".md") ? "markdown" : "text";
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
    if (format_ == "html") return render::CostPage(document);
    return format_ == "markdown" ? render::ToMarkdown(document, render::kStepSummaryBytes)
                                 : render::ToText(document, !output_ && WantsColor());
  }

  absl::StatusOr<cost::Billed> ReadBill(const cost::Ledger* ledger,
                                        std::string_view repository = "") const {
    std::vector<std::vector<history::Charge>> files;
    for (const std::string& path : billing_) {
      ASSIGN_OR_RETURN(const SourceFile file, ReadText(path));
      ASSIGN_OR_RETURN(files.emplace_back(), history::ReadUsageReport(file));
    }
    return cost::SumCharges(std::move(files), records_.since(), records_.until(), ledger,
                            repository);
  }

  absl::StatusOr<Outcome> WithoutHistory(std::span<const plan::Plan> plans,
                                         const cost::Prices& prices, Console& console) const {
    if (format_ == "csv" || fail_on_stuck_ || budget_hours_ || budget_usd_ ||
        !dimensions_.empty()) {
      return absl::InvalidArgumentError(
          "CSV, --by, budgets and --fail-on-never-finishing need --history FILE");
    }
    if (!billing_.empty()) {
      ASSIGN_OR_RETURN(const cost::Billed billed, ReadBill(nullptr));
      RETURN_IF_ERROR(Write(
          format_ == "json"
              ? render::Dump({{"billed", render::BilledJson(billed)}})
              : Format({render::BilledSection(billed, /*has_history=*/false, top_.value_or(10))}),
          console));
      return Outcome::kFine;
    }
    const plan::Ceiling ceiling = plan::CeilingOf(plans);
    RETURN_IF_ERROR(Write(format_ == "json"
                              ? render::Dump({{"ceiling", render::CeilingJson(ceiling)}})
                              : Format(render::CeilingDocument(ceiling, prices)),
                          console));
    return Outcome::kFine;
  }

  absl::StatusOr<std::vector<std::string>> Dimensions(const cost::Ledger& ledger) const {
    std::vector<std::string> known = cost::Dimensions(ledger);
    std::vector<std::string> chosen;
    for (const std::string& given : dimensions_) {
      if (!Contains(known, absl::AsciiStrToLower(given)))
        return Prefixed("--by", absl::InvalidArgumentError(UnknownName("grouping", given, known)));
      AppendUnique(chosen, absl::AsciiStrToLower(given));
    }
    if (!chosen.empty()) return chosen;
    constexpr std::array kUsual = {"workflow", "job",     "event", "runner",
                                   "model",    "backend", "flow",  "suite"};
    std::erase_if(known, [&](const std::string& by) { return !Contains(kUsual, by); });
    if (ledger.history.repositories.size() > 1) known.insert(known.begin(), "repository");
    return known;
  }

  absl::StatusOr<Outcome> Report(const evaluate::Repository& repository,
                                 std::span<const plan::Plan> plans, const cost::Prices& prices,
                                 Console& console) const {
    history::HistoryBuilder builder;
    if (demo_) RETURN_IF_ERROR(cost::AddDemoHistory(plans, builder));
    ASSIGN_OR_RETURN(history::History history, records_.Read(std::move(builder)));
    if (project_.narrowed()) cost::KeepWorkflows(plans, history);
    const cost::Ledger ledger(history, plans, prices, repository.name.value_or(""));
    ASSIGN_OR_RETURN(const std::vector<std::string> dimensions, Dimensions(ledger));
    cost::Report report = cost::MakeReport(
        ledger, {plans, prices, dimensions, today_.value_or(Today()), repository.default_branch});
    if (!billing_.empty()) {
      ASSIGN_OR_RETURN(report.billed, ReadBill(&ledger, repository.name.value_or("")));
    }
    report.synthetic = demo_;

    if (format_ == "json" || format_ == "csv") {
      RETURN_IF_ERROR(
          Write(format_ == "json" ? render::CostJson(report) : render::CostCsv(report), console));
    } else {
      RETURN_IF_ERROR(Write(format_ == "html"
                                ? render::CostPage(report)
                                : Format(render::CostDocument(report, top_.value_or(10)).All()),
                            console));
    }
    return Judge(report, console);
  }

  Outcome Judge(const cost::Report& report, const Console& console) const {
    const double hours = cost::Hours(report.totals.seconds) / report.ledger.days();
    const double usd = report.totals.usd() / report.ledger.days() * cost::kDaysPerMonth;
    std::vector<std::string> failures;
    if (fail_on_stuck_ && !report.advice.empty())
      failures.push_back(
          Count(std::ssize(report.advice), "job never finishes", "jobs never finish"));
    if (budget_hours_ && hours > *budget_hours_)
      failures.push_back(absl::StrCat(
          render::Decimal(hours), " runner hours a day are beyond the budget of ", *budget_hours_));
    if (budget_usd_ && usd > *budget_usd_)
      failures.push_back(absl::StrCat(render::Dollars(usd), " a month is beyond the budget of ",
                                      render::Dollars(*budget_usd_)));
    if (budget_usd_ && report.totals.unpriced_seconds > 0)
      console.Say("warning: --budget-usd cannot count the runners that have no price");
    for (const std::string& failure : failures) console.Say(failure);
    return failures.empty() ? Outcome::kFine : Outcome::kProblems;
  }

  ProjectFlags project_;
  ScenarioFlags scenario_;
  RecordsFlags records_;
  std::optional<std::string> format_;
  std::optional<std::string> output_;
  std::vector<std::string> billing_;
  std::vector<std::string> dimensions_;
  std::optional<int> top_;
  std::optional<double> budget_hours_;
  std::optional<double> budget_usd_;
  std::optional<absl::CivilDay> today_;
  bool fail_on_stuck_ = false;
  bool demo_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCostCommand() { return std::make_unique<CostCommand>(); }

}  // namespace muster::cli
