// The command line of `muster shard`.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/api/shard_tool.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/plan/limits.h"
#include "lib/render/shard_report.h"
#include "lib/shard/suite.h"

namespace muster::cli {
namespace {

class ShardCommand final : public Command {
 public:
  std::string name() const override { return "shard"; }

  std::string summary() const override {
    return "Splits a test suite into shards of even length, and prints one shard's tests, files or "
           "packages for pytest, Jest, Vitest, Playwright, RSpec or Go.";
  }

  void Declare(Flags& flags) override {
    flags.List("--durations", "FILE", options_.durations,
               "pytest-split's file, JUnit XML or pytest-json-report's output");
    flags.Input("--tests", "FILE", options_.tests,
                "The collected tests, or - for stdin; default: those in the durations");
    flags.Number("--shards", "N", options_.shards, 1, plan::kMaxMatrixJobs, "How many shards");
    flags.Number("--index", "I", options_.index, 1, plan::kMaxMatrixJobs,
                 "Print this shard's tests; it counts from 1");
    flags.Switch("--by-file", options_.by_file, "Keep a file's tests together");
    flags.Text("--empty", "TEXT", empty_, "What an empty shard prints; default: --collect-only");
    flags.Choice("--format", {"text", "markdown", "json"}, format_, "Default: text");
    flags.Heading("Choosing the number of shards");
    flags.Amount("--target-minutes", "M", options_.target_minutes, "How long a job may take");
    flags.Amount("--setup-minutes", "M", options_.setup_minutes,
                 "How long a job takes before its first test");
    flags.Number("--workers", "N", options_.workers, 1, 4096,
                 "Tests that run at once, as with pytest -n");
    flags.Examples({"muster-shard --durations report.xml --target-minutes 60 --setup-minutes 12",
                    "pytest --collect-only -q | muster-shard --durations report.xml --tests - "
                    "--shards 4 --index 1"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    ASSIGN_OR_RETURN(const std::unique_ptr<api::ShardResult> result, api::Shard(options_, console));
    const auto& [suite, budget, sizing] = *result;
    if (format_ == "json") {
      console.Print(render::SplitJson(suite, sizing, budget, options_.index));
    } else if (options_.index) {
      if (!sizing.too_long.empty())
        console.Say(absl::StrCat("warning: ", sizing.too_long[0]->id, " alone exceeds the target"));
      PrintShard(suite, sizing.split, console);
    } else {
      console.Print(render::SplitDocument(suite, sizing, budget), format_);
    }
    return options_.target_minutes && !sizing.fits && !options_.index ? Outcome::kProblems
                                                                      : Outcome::kFine;
  }

 private:
  void PrintShard(const shard::Suite& suite, const shard::Split& split, Console& console) const {
    const std::vector<std::string_view>& tests = split.shards[*options_.index - 1].tests;
    const std::string which = absl::StrCat("shard ", *options_.index, " of ", split.shards.size());
    if (tests.empty() && empty_) {
      console.Say(which + " is empty");
      console.Print(empty_->empty() ? "" : *empty_ + "\n");
      return;
    }
    if (tests.empty()) {
      // With no arguments at all, pytest would run every test.
      console.Say(which + " is empty; printing --collect-only, so that pytest runs nothing");
      console.Print("--collect-only\n");
      return;
    }
    console.Say(absl::StrCat(which, " has ", tests.size(), " of ",
                             Count(std::ssize(suite.tests()), "test"), ". ",
                             render::DistanceToBound(suite, split)));
    console.Print(absl::StrJoin(tests, "\n") + "\n");
  }

  api::ShardOptions options_;
  std::optional<std::string> empty_;
  std::optional<std::string> format_;
};

}  // namespace

std::unique_ptr<Command> MakeShardCommand() { return std::make_unique<ShardCommand>(); }

}  // namespace muster::cli
