#include "lib/cli/shard_command.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/host/text_stream.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/plan/limits.h"
#include "lib/render/shard_report.h"
#include "lib/shard/collected.h"
#include "lib/shard/durations.h"
#include "lib/shard/sizing.h"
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
    flags.List("--durations", "FILE", durations_,
               "pytest-split's file, JUnit XML or pytest-json-report's output");
    flags.Input("--tests", "FILE", tests_,
                "The collected tests, or - for stdin; default: those in the durations");
    flags.Number("--shards", "N", shards_, 1, plan::kMaxMatrixJobs, "How many shards");
    flags.Number("--index", "I", index_, 1, plan::kMaxMatrixJobs,
                 "Print this shard's tests; it counts from 1");
    flags.Switch("--by-file", by_file_, "Keep a file's tests together");
    flags.Text("--empty", "TEXT", empty_, "What an empty shard prints; default: --collect-only");
    flags.Choice("--format", {"text", "markdown", "json"}, format_, "Default: text");
    flags.Heading("Choosing the number of shards");
    flags.Amount("--target-minutes", "M", target_minutes_, "How long a job may take");
    flags.Amount("--setup-minutes", "M", setup_minutes_, "What a job takes before its first test");
    flags.Number("--workers", "N", workers_, 1, 4096, "Tests that run at once, as with pytest -n");
    flags.Examples({"muster-shard --durations report.xml --target-minutes 60 --setup-minutes 12",
                    "pytest --collect-only -q | muster-shard --durations report.xml --tests - "
                    "--shards 4 --index 1"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    const shard::Budget budget{60 * target_minutes_.value_or(0), 60 * setup_minutes_.value_or(0),
                               workers_.value_or(1)};
    RETURN_IF_ERROR(CheckFlags(budget));
    ASSIGN_OR_RETURN(const shard::Suite suite, ReadSuite(console));
    if (target_minutes_ && !suite.is_timed())
      return absl::InvalidArgumentError(
          "--target-minutes needs timings, and none of these tests has one");
    const shard::Sizing sizing =
        shards_ ? Split(suite, budget) : shard::ChooseShards(suite, budget);
    if (index_ > std::ssize(sizing.split.shards)) return BadIndex(std::ssize(sizing.split.shards));

    if (format_ == "json") {
      console.Print(render::SplitJson(suite, sizing, budget, index_));
    } else if (index_) {
      if (!sizing.too_long.empty())
        console.Say(absl::StrCat("warning: ", sizing.too_long[0]->id, " alone exceeds the target"));
      PrintShard(suite, sizing.split, console);
    } else {
      console.Print(render::SplitDocument(suite, sizing, budget), format_);
    }
    return target_minutes_ && !sizing.fits && !index_ ? Outcome::kProblems : Outcome::kFine;
  }

 private:
  absl::Status BadIndex(int64_t count) const {
    return absl::InvalidArgumentError(
        absl::StrCat("--index counts from 1 to ", count, ", so it cannot be ", *index_));
  }

  absl::Status CheckFlags(const shard::Budget& budget) const {
    if (!shards_ && !target_minutes_)
      return absl::InvalidArgumentError("give --shards N, or --target-minutes M to choose it");
    if (durations_.empty() && !tests_)
      return absl::InvalidArgumentError("give --durations FILE, --tests FILE or both");
    if (shards_ && index_ > shards_) return BadIndex(*shards_);
    if (!target_minutes_ && (setup_minutes_ || workers_))
      return absl::InvalidArgumentError("--setup-minutes and --workers need --target-minutes");
    if (target_minutes_ && budget.target_seconds <= budget.setup_seconds)
      return absl::InvalidArgumentError(
          "--target-minutes leaves no time for tests after the set-up");
    return absl::OkStatus();
  }

  absl::StatusOr<shard::Suite> ReadSuite(const Console& console) const {
    shard::Durations durations;
    for (const std::string& path : durations_) {
      ASSIGN_OR_RETURN(const SourceFile file, ReadText(path));
      RETURN_IF_ERROR(durations.Add(file));
    }
    std::vector<std::string> tests;
    if (tests_) {
      ASSIGN_OR_RETURN(const SourceFile file, ReadText(*tests_));
      ASSIGN_OR_RETURN(tests, shard::ReadCollected(file));
    } else {
      RETURN_IF_ERROR(durations.CheckNamed());
      tests = durations.Tests();
      if (by_file_) std::ranges::sort(tests);
    }
    // Otherwise a collection that crashed would pass on every shard.
    if (tests.empty())
      return absl::InvalidArgumentError(tests_ ? "--tests lists no test"
                                               : "the durations name no test; give --tests FILE");
    if (const absl::Status named = durations.CheckNamed(); !named.ok())
      console.Say(absl::StrCat("warning: ", named.message()));
    return shard::Suite(std::move(tests), durations, by_file_);
  }

  shard::Sizing Split(const shard::Suite& suite, const shard::Budget& budget) const {
    return target_minutes_ ? shard::TryShards(suite, *shards_, budget)
                           : shard::Sizing{suite.SplitInto(*shards_)};
  }

  void PrintShard(const shard::Suite& suite, const shard::Split& split, Console& console) const {
    const std::vector<std::string_view>& tests = split.shards[*index_ - 1].tests;
    const std::string which = absl::StrCat("shard ", *index_, " of ", split.shards.size());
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

  std::vector<std::string> durations_;
  std::optional<std::string> tests_;
  std::optional<std::string> empty_;
  std::optional<std::string> format_;
  std::optional<int> shards_;
  std::optional<int> index_;
  std::optional<int> workers_;
  std::optional<double> target_minutes_;
  std::optional<double> setup_minutes_;
  bool by_file_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeShardCommand() { return std::make_unique<ShardCommand>(); }

}  // namespace muster::cli
