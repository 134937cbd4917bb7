#include "lib/sync/sync.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/date.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/sync/client.h"
#include "tests/support/fake_github.h"
#include "tests/support/scratch.h"

namespace muster::testing {
namespace {

using history::kDay;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Response = FakeGithub::Response;

constexpr int64_t kStart = 1'780'000'000;

class FakeClockAndConsole final : public sync::ClockAndConsole {
 public:
  history::Time Now() override { return now; }
  void Sleep(int64_t seconds) override {
    sleeps.push_back(seconds);
    now += seconds;
    if (on_waking) on_waking();
  }
  void Say(std::string_view progress) override { absl::StrAppend(&said, progress, "\n"); }

  history::Time now = kStart + 10 * kDay;
  std::vector<int64_t> sleeps;
  std::function<void()> on_waking;
  std::string said;
};

class SyncTest : public ::testing::Test {
 protected:
  // Each is `apart_` seconds newer than the one before.
  void AddRuns(int count, const FakeGithub::Run& like = {}) {
    for (int i = 0; i < count; ++i) {
      github_.runs.push_back(like);
      github_.runs.back().created = newest_ += apart_;
    }
    clock_.now = std::max(clock_.now, newest_);
  }

  // Sixty runs a day for five weeks, up to now. They are skipped, and so cost no request each.
  void AddBusyWeeks() {
    apart_ = kDay / 60;
    AddRuns(35 * 60, {.conclusion = "skipped"});
  }

  absl::StatusOr<sync::Progress> Sync(int budget = 900,
                                      std::optional<absl::CivilDay> since = std::nullopt) {
    const auto store = history::Store::Open(path_, /*create=*/true).value();
    store->database().Script("PRAGMA synchronous = OFF").IgnoreError();
    return sync::Sync({name_, {github_.url(), "s3cret", budget}, since, github_.list_depth}, *store,
                      clock_);
  }

  absl::CivilDay DaysAgo(int days) const { return history::DayOf(clock_.now) - days; }

  void Edit(const std::string& sql) const {
    ASSERT_EQ(history::Store::Open(path_, /*create=*/true).value()->database().Script(sql),
              absl::OkStatus());
  }

  // Replaces text in every answer.
  void Spoil(const std::string& from, const std::string& to) {
    github_.fault = [=](int, Response& response) {
      absl::StrReplaceAll({{from, to}}, &response.body);
    };
  }

  history::History Stored() const {
    history::HistoryBuilder builder;
    EXPECT_EQ(history::ReadRecords(path_, builder), absl::OkStatus());
    return std::move(builder).Finish({}, {});
  }

  void ExpectEverythingOnce() const {
    size_t jobs = 0;
    for (const FakeGithub::Run& run : github_.runs)
      jobs += run.deleted || (run.conclusion == "skipped" && run.attempts == 1)
                  ? 0
                  : run.jobs * run.attempts;
    const history::History stored = Stored();
    EXPECT_EQ(stored.runs.size(), github_.runs.size());
    EXPECT_EQ(stored.jobs.size(), jobs);
    EXPECT_EQ(stored.set_aside.unfinished, 0);
  }

  void FailOnce(int number, const Response& instead) {
    github_.fault = [=](int request, Response& response) {
      if (request == number) response = instead;
    };
  }

  std::string name_ = "o/r";
  int64_t newest_ = kStart;
  int64_t apart_ = 97;
  Scratch folder_;
  std::string path_ = folder_.Path("history.db");
  FakeClockAndConsole clock_;
  FakeGithub github_;
};

TEST_F(SyncTest, ReadsEveryPageOfEveryAttempt) {
  AddRuns(2, {.jobs = 130, .attempts = 2});
  EXPECT_EQ(Sync().value().requests, 1 + 2 * 3);
  ExpectEverythingOnce();
}

TEST_F(SyncTest, GetsPastTheCapOfAThousandResults) {
  AddRuns(2500, {.conclusion = "skipped"});
  EXPECT_LT(Sync().value().requests, 30);
  ExpectEverythingOnce();
}

TEST_F(SyncTest, AnUnchangedHistoryIsCheapAndALateRerunComesWithinAWeek) {
  AddBusyWeeks();
  EXPECT_EQ(Sync().value().requests, 25);
  EXPECT_EQ(Sync().value().requests, 2);
  github_.runs[size_t{6} * 60].attempts = 2;  // It is 29 days old.
  for (int day = 1; day < 7; ++day) {
    clock_.now += kDay;
    EXPECT_EQ(Sync().value().requests, 2);
  }
  clock_.now += kDay;
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
  EXPECT_EQ(Sync().value().requests, 2);
}

TEST_F(SyncTest, ARerunIsNotLostHoweverLateTheNextSync) {
  AddBusyWeeks();
  ASSERT_TRUE(Sync().ok());
  github_.runs[size_t{6} * 60].attempts = 2;
  apart_ = kDay;
  AddRuns(60);
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, AnOldRunThatEndsIsSeenAtOnce) {
  AddBusyWeeks();
  github_.runs[100].conclusion = "";
  ASSERT_TRUE(Sync().ok());
  github_.runs[100].conclusion = "failure";
  EXPECT_EQ(Sync().value().requests, 2 + 1 + 1);
  ExpectEverythingOnce();
  EXPECT_EQ(Stored().runs.at(101).result, history::Result::kFailure);
}

TEST_F(SyncTest, RefusesASinceInTheFuture) {
  AddRuns(3);
  EXPECT_THAT(Sync(900, DaysAgo(-1)).status().message(), HasSubstr("is in the future"));
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, ALaterSinceHoldsForOneSyncAndAnEarlierOneForGood) {
  apart_ = kDay;
  AddRuns(150);
  ASSERT_TRUE(Sync(5, DaysAgo(119)).ok());
  EXPECT_EQ(Sync(900, DaysAgo(9)).value().stopped_by, "");
  EXPECT_EQ(Stored().jobs.size(), 10);
  ASSERT_TRUE(Sync().ok());
  EXPECT_EQ(Stored().jobs.size(), 120);
  ASSERT_TRUE(Sync(1, DaysAgo(200)).ok());
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, ALaterSinceLeavesNoGap) {
  apart_ = kDay;
  AddRuns(5);
  ASSERT_TRUE(Sync().ok());
  AddRuns(200);
  ASSERT_TRUE(Sync(900, DaysAgo(1)).ok());
  EXPECT_EQ(Stored().runs.size(), 5 + 2);
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

// With no time between them, the runs can only be read by page numbers.
class DeletionTest : public SyncTest, public ::testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(SecondsApart, DeletionTest, ::testing::Values(0, 97));

TEST_P(DeletionTest, ADeletedRunHidesNoOther) {
  apart_ = GetParam();
  AddRuns(250, {.conclusion = "skipped"});
  size_t doomed = github_.runs.size();
  github_.fault = [&](int, Response&) { github_.runs.at(--doomed).deleted = true; };
  ASSERT_EQ(Sync().value().stopped_by, "");
  ExpectEverythingOnce();
}

TEST_F(SyncTest, AStaleSearchIndexLeavesNoGap) {
  AddBusyWeeks();
  github_.runs[100].conclusion = "";
  github_.stale = [](std::vector<std::string>& runs) { runs.clear(); };
  ASSERT_TRUE(Sync(900, DaysAgo(10)).ok());
  ASSERT_TRUE(Sync(900, DaysAgo(50)).ok());
  github_.runs[100].conclusion = "failure";
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, RunsThatComeAndGoBetweenShortSyncsHideNoOther) {
  for (int seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::filesystem::remove(path_);
    github_.runs.clear();
    for (int burst = 0; burst < 8; ++burst) {
      apart_ = random() % 3 == 0 ? 0 : 5000;
      AddRuns(static_cast<int>(random() % 150), {.conclusion = "skipped"});
    }
    apart_ = 1;
    for (int round = 0; round < 6; ++round) {
      ASSERT_TRUE(Sync(1 + static_cast<int>(random() % 3)).ok());
      const size_t first = random() % github_.runs.size();
      const size_t end = std::min(github_.runs.size(), first + random() % 200);
      for (size_t i = first; i < end; ++i) github_.runs[i].deleted = true;
      AddRuns(static_cast<int>(random() % 120), {.conclusion = "skipped"});
    }
    ASSERT_EQ(Sync(40).value().stopped_by, "") << seed;
    const history::History stored = Stored();
    for (int id = 1; id <= std::ssize(github_.runs); ++id)
      ASSERT_TRUE(github_.runs[id - 1].deleted || stored.runs.contains(id)) << seed << " " << id;
  }
}

TEST_F(SyncTest, OneRequestAtATimeGetsPastManyDeletedRuns) {
  AddRuns(900, {.conclusion = "skipped"});
  ASSERT_TRUE(Sync(6).ok());
  for (size_t i = 500; i < 900; ++i) github_.runs[i].deleted = true;
  for (int round = 0; round < 15; ++round) ASSERT_TRUE(Sync(1).ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, FillsOnceTheGapsThatAnEarlierReleaseLeft) {
  AddBusyWeeks();
  clock_.now += 60 * kDay;
  ASSERT_TRUE(Sync().ok());
  Edit(R"(DELETE FROM runs WHERE id BETWEEN 20 AND 300;
          DELETE FROM sync_state WHERE name = 'unfiltered' OR name LIKE 'cursor%')");
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
  EXPECT_EQ(Sync().value().requests, 2);
}

TEST_F(SyncTest, RunsTooDeepForThePlainListAreSearchedForAgainEachWeek) {
  github_.list_depth = 300;
  apart_ = 0;
  AddRuns(150, {.conclusion = "skipped"});
  apart_ = kDay;
  AddRuns(500, {.conclusion = "skipped"});
  github_.stale = [](std::vector<std::string>& runs) { runs.clear(); };
  EXPECT_EQ(Sync().value().searched_before, DaysAgo(296));
  EXPECT_EQ(Stored().runs.size(), 300);
  github_.stale = nullptr;
  clock_.now += 7 * kDay;
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, SaysWhatItDidNotCheck) {
  using Days = std::pair<std::optional<absl::CivilDay>, std::optional<absl::CivilDay>>;
  const auto unchecked = [&](std::optional<absl::CivilDay> since) {
    const sync::Progress progress = Sync(900, since).value();
    return Days(progress.runs_before, progress.reruns_before);
  };
  AddBusyWeeks();
  EXPECT_EQ(unchecked(DaysAgo(20)), Days(DaysAgo(20), {}));
  EXPECT_EQ(unchecked(DaysAgo(90)).first, DaysAgo(90));
  EXPECT_EQ(unchecked({}), Days(DaysAgo(90), DaysAgo(2)));
  clock_.now += 7 * kDay;
  EXPECT_EQ(unchecked({}), Days());
}

TEST_F(SyncTest, TheClosingLineNamesTheLimitOfSince) {
  github_.BetweenRequests(
      [&] { github_.runs.push_back({.created = history::StartOf(absl::CivilDay(2020))}); });
  EXPECT_EQ(
      folder_.Shell(absl::StrCat(
          "GH_TOKEN=x ", std::filesystem::absolute("tools/history").string(),
          " sync --db history.db --repository o/r --since 2020-06-01 --api-url ", github_.url())),
      "After 1 request the history holds 0 runs and 0 jobs. Runs from before 2020-06-01 were "
      "not checked; an earlier --since fetches them.\n");
}

TEST_F(SyncTest, ADeletedRunIsGivenUp) {
  AddRuns(2);
  AddRuns(1, {.conclusion = ""});
  ASSERT_TRUE(Sync().ok());
  github_.runs[2].deleted = true;
  EXPECT_EQ(Sync().value().stopped_by, "1 record could not be read");
  EXPECT_EQ(Sync().value().stopped_by, "");
  EXPECT_EQ(Sync().value().requests, 1);
}

TEST_F(SyncTest, AnUnreadableJobBlocksNoOtherAndIsAskedForAgain) {
  AddRuns(2, {.jobs = 3});
  for (const char* name : {R"("")", "[]", R"("\ud800")"}) {
    std::filesystem::remove(path_);
    Spoil(R"("job 1")", name);
    EXPECT_EQ(Sync().value().stopped_by, "2 records could not be read") << name;
    EXPECT_EQ(Stored().jobs.size(), 4);
    github_.fault = nullptr;
    EXPECT_EQ(Sync().value().stopped_by, "");
    ExpectEverythingOnce();
  }
  EXPECT_THAT(clock_.said, HasSubstr("could not read job 200001: `name` cannot be []"));
}

TEST_F(SyncTest, AnUnreadableRunBlocksNoOtherAndKeepsItsJobs) {
  AddRuns(120);
  Spoil(R"({"id": 21, )", R"({"id": 21, "updated_at": "soon", )");
  EXPECT_EQ(Sync(900, DaysAgo(20)).value().stopped_by, "1 record could not be read");
  EXPECT_THAT(clock_.said, HasSubstr("could not read run 21: `updated_at` cannot be"));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, AWrongDateAtTheEndOfAPageSkipsNothing) {
  AddRuns(150, {.conclusion = "skipped"});
  Spoil(Timestamp(github_.runs[50].created), "2020-01-01T00:00:00Z");
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, AnnotationsThatKeepFailingBlockNothing) {
  AddRuns(2);
  AddRuns(3, {.conclusion = "cancelled", .annotation = "The run was canceled by @o."});
  github_.fault = [&](int, Response& response) {
    if (github_.requests.back().path.ends_with("/annotations")) response = {500};
  };
  EXPECT_EQ(Sync().value().stopped_by, "3 records could not be read");
  ExpectEverythingOnce();
  github_.fault = nullptr;
  EXPECT_EQ(Sync().value().stopped_by, "");
  EXPECT_EQ(std::ranges::count(Stored().jobs, history::Cause::kManual, &history::PastJob::cause),
            3);
}

TEST_F(SyncTest, LeavesATenthOfTheQuota) {
  AddRuns(50);
  github_.limit = 1000;
  github_.remaining = 120;
  // The second time nothing is spent, nor the third, when our clock is ahead of GitHub's.
  for (const int seconds_to_reset : {1799, 1799, -60}) {
    github_.reset = clock_.now + seconds_to_reset;
    EXPECT_THAT(Sync().value().stopped_by, HasSubstr("the last tenth"));
    EXPECT_EQ(github_.remaining, 100);
  }
  github_.reset = clock_.now + 59;
  clock_.on_waking = [&] { github_.remaining = 1000; };
  EXPECT_EQ(Sync().value().stopped_by, "");
  EXPECT_THAT(clock_.sleeps, ElementsAre(60));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, FollowsARenamedRepositoryUnderEitherName) {
  AddRuns(1);
  ASSERT_TRUE(Sync().ok());
  github_.former_name = std::exchange(github_.name, "p/new");
  // One request more than otherwise, for the redirect or for the id.
  for (const char* name : {"o/r", "p/new"}) {
    name_ = name;
    AddRuns(5);
    EXPECT_EQ(Sync().value().requests, 1 + 1 + 5);
    ExpectEverythingOnce();
  }
}

TEST_F(SyncTest, RefusesAnotherRepositoryThatTookTheName) {
  AddRuns(1);
  ASSERT_TRUE(Sync().ok());
  AddRuns(1);
  ++github_.repository_id;
  EXPECT_THAT(Sync().status().message(), HasSubstr("another repository that had this name"));
  EXPECT_EQ(Stored().runs.size(), 1);
}

TEST_F(SyncTest, AMistypedNameLeavesNoTrace) {
  AddRuns(3);
  name_ = "o/typo";
  EXPECT_THAT(Sync(900, DaysAgo(1)).status().message(), HasSubstr("check the repository's name"));
  name_ = "o/r";
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, GoesOnWhereTheFirstReleaseStopped) {
  AddRuns(150, {.conclusion = "skipped"});
  clock_.now += 60 * kDay;
  const std::string page = github_.url() + "/repos/o/r/actions/runs?page=2";
  Edit(absl::StrCat("INSERT INTO sync_state VALUES ('repository', 'o/r'), ('since', 0), ",
                    "('last_pass', ", clock_.now, ");",
                    "INSERT INTO sync_pages (url, total) VALUES ('first', 150);",
                    "INSERT INTO sync_queue VALUES ('", page, "', 1514764800, 0, ",
                    github_.runs[50].created, ", 0)"));
  github_.former_name = std::exchange(github_.name, name_ = "p/new");
  ASSERT_TRUE(Sync(3 + 2).ok());  // Three are for the ids.
  ExpectEverythingOnce();
}

TEST_F(SyncTest, ForgetsAFutureSinceThatTheFirstReleaseKept) {
  AddRuns(3);
  Edit(absl::StrCat("INSERT INTO sync_state VALUES ('repository', 'o/r'), ('since', ",
                    clock_.now + 400 * kDay, "), ('last_pass', ", clock_.now, ")"));
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, CatchesUpOnRerunsAndUnfinishedRuns) {
  AddRuns(3);
  AddRuns(1, {.conclusion = ""});
  ASSERT_TRUE(Sync().ok());
  EXPECT_EQ(Stored().set_aside.unfinished, 1);
  github_.runs[0].attempts = 2;
  github_.runs[3].conclusion = "failure";
  AddRuns(1);
  clock_.now += kDay;
  EXPECT_EQ(Sync().value().requests, 1 + 3);
  ExpectEverythingOnce();
}

TEST_F(SyncTest, StopsAtItsBudgetAndGoesOn) {
  AddRuns(250);
  for (int round = 0; round < 6; ++round) {
    const sync::Progress progress = Sync(40).value();
    EXPECT_EQ(progress.stopped_by, "the budget of 40 requests is spent");
    clock_.now += kDay;
  }
  EXPECT_EQ(Sync(40).value().stopped_by, "");
  ExpectEverythingOnce();
}

TEST_F(SyncTest, AsksOnceWhyARunWasCancelledButForEachTimeout) {
  AddRuns(1, {.jobs = 50,
              .conclusion = "cancelled",
              .annotation = "Canceling since a higher priority waiting request for ci exists"});
  AddRuns(1, {.jobs = 2,
              .conclusion = "cancelled",
              .annotation = "The job has exceeded the maximum execution time of 1m0s"});
  EXPECT_EQ(Sync().value().requests, 1 + 2 + 1 + 2);
  const history::History stored = Stored();
  EXPECT_EQ(std::ranges::count(stored.jobs, history::Cause::kSuperseded, &history::PastJob::cause),
            50);
  EXPECT_EQ(std::ranges::count(stored.jobs, history::Cause::kTimeout, &history::PastJob::cause), 2);
}

TEST_F(SyncTest, GoesOnWithoutPermissionForAnnotations) {
  AddRuns(2, {.conclusion = "cancelled"});
  FailOnce(3, {403, R"({"message": "Resource not accessible by integration"})"});
  EXPECT_TRUE(Sync().value().lacks_reasons);
  EXPECT_THAT(clock_.said, HasSubstr("checks: read"));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, WaitsForBothKindsOfRateLimit) {
  AddRuns(3);
  github_.fault = [&](int request, Response& response) {
    if (request == 1) response = {429, "{}", {{"Retry-After", "7"}}};
    if (request == 3)
      response = {
          403,
          "{}",
          {{"X-RateLimit-Remaining", "0"}, {"X-RateLimit-Reset", absl::StrCat(clock_.now + 20)}}};
    if (request == 5 || request == 6)
      response = {403, R"({"message": "You have exceeded a secondary rate limit."})"};
  };
  ASSERT_TRUE(Sync().ok());
  EXPECT_THAT(clock_.sleeps, ElementsAre(7, 21, 60, 120));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, StopsBeforeALongRateLimit) {
  AddRuns(3);
  github_.fault = [&](int request, Response& response) {
    if (request == 2)
      response = {
          403,
          "{}",
          {{"X-RateLimit-Remaining", "0"}, {"X-RateLimit-Reset", absl::StrCat(clock_.now + 1799)}}};
  };
  EXPECT_EQ(Sync().value().stopped_by, "GitHub's rate limit applies for another 30 minutes");
  EXPECT_EQ(github_.requests.size(), 2);
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, RetriesServerErrorsAndCutOffBodies) {
  AddRuns(3);
  github_.fault = [](int request, Response& response) {
    if (request == 1) response = {502, "<html>"};
    if (request == 2) response.cut_off = true;
    if (request == 4) response.body.pop_back();
  };
  ASSERT_TRUE(Sync().ok());
  EXPECT_THAT(clock_.sleeps, ElementsAre(1, 2, 1));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, GivesUpOnALastingErrorAndLosesNothing) {
  AddRuns(3);
  github_.fault = [](int request, Response& response) {
    if (request > 2) response = {500, R"({"message": "bad token s3cret"})"};
  };
  EXPECT_THAT(Sync().status().message(), HasSubstr("answered 500: bad token ***"));
  EXPECT_THAT(clock_.said, Not(HasSubstr("s3cret")));
  EXPECT_EQ(Stored().jobs.size(), 1);
  github_.fault = nullptr;
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
}

TEST_F(SyncTest, ARunThatFailsIsPutOffAndNotLost) {
  AddRuns(5);
  github_.fault = [&](int, Response& response) {
    if (github_.requests.back().path.ends_with("/4/jobs")) response = {502};
    if (github_.requests.back().path.ends_with("/2/jobs")) response = {404};
  };
  EXPECT_THAT(Sync().value().stopped_by, HasSubstr("2 records could not be read"));
  EXPECT_EQ(Stored().jobs.size(), 3);
  github_.fault = nullptr;
  EXPECT_EQ(Sync().value().stopped_by, "");
  ExpectEverythingOnce();
}

TEST_F(SyncTest, TheTokenStaysWithItsHost) {
  AddRuns(1);
  FakeGithub mirror;
  mirror.runs = github_.runs;
  FailOnce(2,
           {301, "", {{"Location", mirror.url() + "/repos/o/r/actions/runs/1/jobs?filter=all"}}});
  ASSERT_TRUE(Sync().ok());
  ExpectEverythingOnce();
  EXPECT_EQ(github_.requests.at(0).headers["authorization"], "Bearer s3cret");
  EXPECT_FALSE(mirror.requests.at(0).headers.contains("authorization"));
  EXPECT_THAT(ReadFile(path_).value(), Not(HasSubstr("s3cret")));
}

TEST_F(SyncTest, RefusesAnotherRepositorysFile) {
  AddRuns(1);
  ASSERT_TRUE(Sync().ok());
  const auto store = history::Store::Open(path_, /*create=*/false).value();
  EXPECT_THAT(sync::Sync({"o/other", {github_.url()}}, *store, clock_).status().message(),
              HasSubstr("holds the history of o/r"));
}

TEST_F(SyncTest, SurvivesBeingKilled) {
  AddRuns(30, {.jobs = 150});
  const std::string command =
      absl::StrCat("echo $$ >pid; exec ", std::filesystem::absolute("tools/history").string(),
                   " sync --db history.db --repository o/r --api-url ", github_.url());
  for (int round = 0; round < 8; ++round) {
    // The delay moves the kill from the wait for an answer to the writing of it.
    std::thread killer;
    int last = 0;
    const auto fault = [&](int request, Response&) {
      if (request != last) return;
      killer = std::thread([&] {
        absl::SleepFor(absl::Microseconds(500 * round));
        kill(std::stoi(ReadFile(folder_.Path("pid")).value()), SIGKILL);
      });
    };
    github_.BetweenRequests([&] {
      last = static_cast<int>(github_.requests.size()) + 4 + round % 2;
      github_.fault = fault;
    });
    EXPECT_THAT(folder_.Shell(command), HasSubstr("[exit 137]"));
    github_.BetweenRequests([&] {
      killer.join();
      github_.fault = nullptr;
    });
  }
  EXPECT_THAT(folder_.Shell(command), HasSubstr("30 runs and 4500 jobs, and is up to date"));
  github_.BetweenRequests([&] { ExpectEverythingOnce(); });
}

TEST_F(SyncTest, SaysWhatIsWrongWithAnAnswer) {
  AddRuns(1);
  FailOnce(1, {401, R"({"message": "Bad credentials"})"});
  EXPECT_THAT(Sync().status().message(), HasSubstr("Bad credentials; check GH_TOKEN"));
  github_.fault = [&](int, Response& response) {
    response = {302, "", {{"Location", github_.url() + "/again"}}};
  };
  EXPECT_THAT(Sync().status().message(), HasSubstr("too many redirects"));
  Spoil("workflow_runs", "items");
  EXPECT_THAT(Sync().status().message(), HasSubstr("has no list of `workflow_runs`"));
}

TEST_F(SyncTest, AJobAmongTheRunsIsNotStored) {
  AddRuns(1);
  Spoil(
      R"("workflow_runs": [)",
      R"("workflow_runs": [{"id": 1, "run_id": 1, "name": "j", "status": "queued", "started_at": "2026-06-01T00:00:00Z"}, )");
  EXPECT_EQ(Sync().value().stopped_by, "1 record could not be read");
  EXPECT_THAT(clock_.said, HasSubstr("it has the fields of a job"));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, SendsNothingWithABadTokenOrAddress) {
  const auto store = history::Store::Open(path_, /*create=*/true).value();
  EXPECT_THAT(sync::Sync({name_, {github_.url(), "two words"}}, *store, clock_).status().message(),
              HasSubstr("the token contains a space"));
  const std::string with_user = absl::StrReplaceAll(github_.url(), {{"//", "//me@"}});
  EXPECT_THAT(sync::Sync({name_, {with_user}}, *store, clock_).status().message(),
              HasSubstr("with no user name"));
  EXPECT_TRUE(github_.requests.empty());
}

TEST_F(SyncTest, TheCommandFindsTheRepositorysName) {
  const auto run = [&](std::string_view before, std::string_view flags = "") {
    return folder_.Shell(absl::StrCat(before, " GH_TOKEN=x ",
                                      std::filesystem::absolute("tools/history").string(),
                                      " sync --db history.db --api-url ", github_.url(), flags));
  };
  EXPECT_THAT(run("mkdir .github;"), HasSubstr("name the repository with --repository"));
  EXPECT_THAT(run("", " o/r"), HasSubstr("unexpected argument 'o/r'"));
  // The server knows only o/r. Each source takes the place of the one before it.
  for (const char* before : {"git init -q; git remote add origin git@example.com:o/r.git;",
                             "git remote set-url origin git@example.com:o/x.git; echo 'repository "
                             "{ name: \"o/r\" }' >.github/muster.txtpb;",
                             "rm .github/muster.txtpb; GITHUB_REPOSITORY=o/r"})
    EXPECT_THAT(run(before), HasSubstr("the history holds 0 runs")) << before;
}

TEST_F(SyncTest, TheCommandWaitsAndSaysWhenItStopsEarly) {
  github_.BetweenRequests([&] {
    github_.runs.assign(3, {.created = UnixSeconds() - kDay});
    FailOnce(1, {429, "{}", {{"Retry-After", "1"}}});
  });
  const std::string output = folder_.Shell(absl::StrCat(
      "GH_TOKEN=x ", std::filesystem::absolute("tools/history").string(),
      " sync --db history.db --repository o/r --max-requests 3 --api-url ", github_.url()));
  EXPECT_THAT(output, HasSubstr("waiting"));
  EXPECT_THAT(output, HasSubstr("It is not complete: the budget of 3 requests is spent."));
}

}  // namespace
}  // namespace muster::testing
