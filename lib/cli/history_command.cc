// The command line of `muster history`, with its actions `sync` and `import`.

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/api/inputs.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/sync/client.h"
#include "lib/sync/sync.h"

namespace muster::cli {
namespace {

class RealClockAndConsole final : public sync::ClockAndConsole {
 public:
  explicit RealClockAndConsole(Console& console) : console_(console) {}

  history::Time Now() override { return UnixSeconds(); }
  void Sleep(int64_t seconds) override { SleepSeconds(seconds); }
  void Say(std::string_view progress) override { console_.Say(progress); }

 private:
  Console& console_;
};

// Returns the end of a sync's last line, which says whether the history is complete.
std::string DescribeCompleteness(const sync::Progress& progress) {
  if (!progress.stopped_by.empty()) {
    return absl::StrCat(". It is not complete: ", progress.stopped_by,
                        ". The next sync continues from here.");
  }
  std::string limits;
  const auto add = [&](std::optional<absl::CivilDay> day, std::string_view what) {
    if (day) absl::StrAppend(&limits, " Runs from before ", absl::FormatCivilTime(*day), what);
  };
  add(progress.runs_before, " were not checked; an earlier --since fetches them.");
  add(progress.reruns_before, " were not checked for re-runs; one sync a week does that.");
  add(progress.searched_before,
      " came from GitHub's search, which can miss some; one sync a week asks again.");
  if (progress.lacks_reasons) limits += " The reasons for cancelled jobs were not fetched.";
  return limits.empty() ? ", and is up to date." : "." + limits;
}

class HistoryCommand final : public Command {
 public:
  std::string name() const override { return "history"; }

  std::string summary() const override {
    return "Keeps a repository's runs and jobs in one file, for cost and diff. `sync` takes them "
           "from GitHub, and `import` from exports.";
  }

  void Declare(Flags& flags) override {
    flags.List("action", "sync | import FILE", arguments_, "A FILE may be a folder; - is stdin");
    flags.Input("--db", "FILE", database_, "The history file; it is created if it does not exist");
    flags.Heading("Sync (the token is GH_TOKEN or GITHUB_TOKEN)");
    flags.Input("--repository", "OWNER/NAME", repository_,
                "Default: from $GITHUB_REPOSITORY, the catalog or the git remote");
    flags.Input("--api-url", "URL", api_url_, "Default: $GITHUB_API_URL, else GitHub's");
    flags.Date("--since", since_,
               "The first day to fetch; default: as far back as earlier syncs, or at first all "
               "that GitHub has");
    flags.Number("--max-requests", "N", max_requests_, 1, std::numeric_limits<int>::max(),
                 "Stop after this many requests; default: 900");
    flags.Number("--max-wait", "SECONDS", max_wait_, 0, std::numeric_limits<int>::max(),
                 "Stop if a rate limit lasts longer than this; default: 300");
    input_.Declare(flags, /*with_revision=*/false);
    flags.Examples({"muster-history sync --db history.db --since 2026-08-01",
                    "gh run view 123 --json jobs | muster-history import --db history.db -"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    const std::vector<std::string> actions = {"sync", "import"};
    if (arguments_.empty())
      return absl::InvalidArgumentError("give an action, `sync` or `import`; see --help");
    if (!Contains(actions, arguments_[0]))
      return absl::InvalidArgumentError(UnknownName("action", arguments_[0], actions));
    if (database_.value_or("").empty())
      return absl::InvalidArgumentError("name the history file with --db FILE");
    return arguments_[0] == "sync" ? Sync(console) : Import(console);
  }

 private:
  absl::StatusOr<Outcome> Import(Console& console) const {
    std::vector<std::string> paths;
    for (const std::string& given : std::span(arguments_).subspan(1)) {
      ASSIGN_OR_RETURN(const history::Listing listing, history::ListHistory(given));
      if (!listing.left_out.empty())
        console.Say("warning: import leaves out what does not look like a history: " +
                    Enumerate(listing.left_out, 3));
      Append(paths, listing.files);
    }
    if (paths.empty() && IsTerminal(kStdin))
      return absl::InvalidArgumentError("name the files to import, or - for stdin");
    if (paths.empty()) paths = {"-"};
    ASSIGN_OR_RETURN(const std::unique_ptr<history::Store> store,
                     history::Store::Open(*database_, /*create=*/true));
    Outcome outcome = Outcome::kFine;
    for (const std::string& path : paths) {
      if (IsSameFile(path, *database_)) continue;
      const absl::Status status =
          store->database().Transaction([&] { return history::ReadRecords(path, *store); });
      if (status.ok()) continue;
      console.Say(absl::StrCat("error: ", status.message(), "; nothing of that file was imported"));
      outcome = Outcome::kFailed;
    }
    ASSIGN_OR_RETURN(const std::string contents, store->Contents());
    console.Print(absl::StrCat("The history holds ", contents, ".\n"));
    return outcome;
  }

  absl::StatusOr<std::string> Repository(Console& console) const {
    if (repository_) return *repository_;
    if (const auto name = Environment("GITHUB_REPOSITORY"); name && !input_.repo) return *name;
    ASSIGN_OR_RETURN(const Snapshot snapshot, input_.Open());
    ASSIGN_OR_RETURN(const std::shared_ptr<const catalog::Catalog> catalog,
                     api::RequireCatalog(snapshot, console));
    if (catalog != nullptr && catalog->facts.repository) return *catalog->facts.repository;
    if (const auto name = snapshot.git ? snapshot.git->HostedName() : std::nullopt) return *name;
    return absl::InvalidArgumentError("name the repository with --repository OWNER/NAME");
  }

  absl::StatusOr<Outcome> Sync(Console& console) const {
    if (arguments_.size() > 1)
      return absl::InvalidArgumentError(
          absl::StrCat("unexpected argument ", Quote(arguments_[1]), "; see --help"));
    sync::Request request{.since = since_};
    ASSIGN_OR_RETURN(request.repository, Repository(console));
    RETURN_IF_ERROR(plan::CheckRepositoryName(request.repository));
    sync::Access& access = request.access;
    access.api_url =
        api_url_.value_or(Environment("GITHUB_API_URL").value_or("https://api.github.com"));
    access.token = absl::StripAsciiWhitespace(
        Environment("GH_TOKEN").value_or(Environment("GITHUB_TOKEN").value_or("")));
    access.max_requests = max_requests_.value_or(access.max_requests);
    access.max_wait_seconds = max_wait_.value_or(access.max_wait_seconds);
    if (access.token.empty())
      console.Say(
          "neither GH_TOKEN nor GITHUB_TOKEN is set; GitHub then allows 60 requests an hour");

    ASSIGN_OR_RETURN(const std::unique_ptr<history::Store> store,
                     history::Store::Open(*database_, /*create=*/true));
    RealClockAndConsole clock(console);
    ASSIGN_OR_RETURN(const sync::Progress progress, sync::Sync(request, *store, clock));
    ASSIGN_OR_RETURN(const std::string contents, store->Contents());
    console.Print(absl::StrCat("After ", Count(progress.requests, "request"), " the history holds ",
                               contents, DescribeCompleteness(progress), "\n"));
    return Outcome::kFine;
  }

  SnapshotFlags input_;
  std::vector<std::string> arguments_;
  std::optional<std::string> database_;
  std::optional<std::string> repository_;
  std::optional<std::string> api_url_;
  std::optional<absl::CivilDay> since_;
  std::optional<int> max_requests_;
  std::optional<int> max_wait_;
};

}  // namespace

std::unique_ptr<Command> MakeHistoryCommand() { return std::make_unique<HistoryCommand>(); }

}  // namespace muster::cli
