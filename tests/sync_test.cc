#include "lib/sync/sync.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/file_io.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"
#include "tests/support/fake_github.h"
#include "tests/support/scratch.h"

namespace muster::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Response = FakeGithub::Response;

constexpr int64_t kStart = 1'780'000'000;

class FakeSurroundings final : public sync::Surroundings {
 public:
  history::Time Now() override { return now; }
  void Sleep(int64_t seconds) override {
    sleeps.push_back(seconds);
    now += seconds;
  }
  void Say(std::string_view progress) override { absl::StrAppend(&said, progress, "\n"); }

  history::Time now = kStart + 10 * history::kDay;
  std::vector<int64_t> sleeps;
  std::string said;
};

class SyncTest : public ::testing::Test {
 protected:
  void AddRuns(int count, const FakeGithub::Run& like = {}) {
    for (int i = 0; i < count; ++i) {
      github_.runs.push_back(like);
      github_.runs.back().created = kStart + 97 * std::ssize(github_.runs);
    }
  }

  absl::StatusOr<sync::Progress> Sync(int budget = 900) {
    const auto store = history::Store::Open(path_, /*create=*/true).value();
    store->database().Script("PRAGMA synchronous = OFF").IgnoreError();
    return sync::Sync({"o/r", {github_.url(), "s3cret", budget}}, *store, surroundings_);
  }

  history::History Stored() const {
    history::HistoryBuilder builder;
    EXPECT_EQ(history::ReadRecords(path_, builder), absl::OkStatus());
    return std::move(builder).Finish({}, {});
  }

  void ExpectEverythingOnce() const {
    size_t jobs = 0;
    for (const FakeGithub::Run& run : github_.runs)
      jobs += run.conclusion == "skipped" ? 0 : run.jobs * run.attempts;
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

  Scratch folder_;
  std::string path_ = folder_.Path("history.db");
  FakeSurroundings surroundings_;
  FakeGithub github_;
};

TEST_F(SyncTest, ReadsEveryPageOfEveryAttempt) {
  AddRuns(2, {.jobs = 130, .attempts = 2});
  EXPECT_EQ(Sync().value().requests, 1 + 2 * 3);
  ExpectEverythingOnce();
}

TEST_F(SyncTest, GetsPastTheCapOfAThousandResults) {
  AddRuns(2500, {.conclusion = "skipped"});
  EXPECT_LT(Sync().value().requests, 45);
  ExpectEverythingOnce();
}

TEST_F(SyncTest, AnUnchangedRepositoryCostsNoRequest) {
  AddRuns(150);
  ASSERT_TRUE(Sync().ok());
  ASSERT_TRUE(Sync().ok());
  EXPECT_EQ(Sync().value().requests, 0);
}

TEST_F(SyncTest, CatchesUpOnRerunsAndUnfinishedRuns) {
  AddRuns(3);
  AddRuns(1, {.conclusion = ""});
  ASSERT_TRUE(Sync().ok());
  EXPECT_EQ(Stored().set_aside.unfinished, 1);
  github_.runs[0].attempts = 2;
  github_.runs[3].conclusion = "failure";
  AddRuns(1);
  surroundings_.now += history::kDay;
  EXPECT_EQ(Sync().value().requests, 1 + 3);
  ExpectEverythingOnce();
}

TEST_F(SyncTest, StopsAtItsBudgetAndGoesOn) {
  AddRuns(250);
  for (int round = 0; round < 6; ++round) {
    const sync::Progress progress = Sync(40).value();
    EXPECT_EQ(progress.stopped_by, "the budget of 40 requests is spent");
    surroundings_.now += history::kDay;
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
  EXPECT_EQ(std::ranges::count(stored.jobs, history::Cause::kSuperseded, &history::Job::cause), 50);
  EXPECT_EQ(std::ranges::count(stored.jobs, history::Cause::kTimeout, &history::Job::cause), 2);
}

TEST_F(SyncTest, GoesOnWithoutPermissionForAnnotations) {
  AddRuns(2, {.conclusion = "cancelled"});
  FailOnce(3, {403, R"({"message": "Resource not accessible by integration"})"});
  ASSERT_TRUE(Sync().ok());
  EXPECT_THAT(surroundings_.said, HasSubstr("checks: read"));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, WaitsForBothKindsOfRateLimit) {
  AddRuns(3);
  github_.fault = [&](int request, Response& response) {
    if (request == 1) response = {429, "{}", {{"Retry-After", "7"}}};
    if (request == 3)
      response = {403,
                  "{}",
                  {{"X-RateLimit-Remaining", "0"},
                   {"X-RateLimit-Reset", absl::StrCat(surroundings_.now + 20)}}};
    if (request == 5 || request == 6)
      response = {403, R"({"message": "You have exceeded a secondary rate limit."})"};
  };
  ASSERT_TRUE(Sync().ok());
  EXPECT_THAT(surroundings_.sleeps, ElementsAre(7, 21, 60, 120));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, StopsBeforeALongRateLimit) {
  AddRuns(3);
  github_.fault = [&](int request, Response& response) {
    if (request == 2)
      response.headers.insert({{"X-RateLimit-Remaining", "0"},
                               {"X-RateLimit-Reset", absl::StrCat(surroundings_.now + 1799)}});
  };
  EXPECT_EQ(Sync().value().stopped_by, "GitHub's rate limit holds for another 30 minutes");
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
  EXPECT_THAT(surroundings_.sleeps, ElementsAre(1, 2, 1));
  ExpectEverythingOnce();
}

TEST_F(SyncTest, GivesUpOnALastingErrorAndLosesNothing) {
  AddRuns(3);
  github_.fault = [](int request, Response& response) {
    if (request > 2) response = {500, R"({"message": "bad token s3cret"})"};
  };
  EXPECT_THAT(Sync().status().message(), HasSubstr("answered 500: bad token ***"));
  EXPECT_THAT(surroundings_.said, Not(HasSubstr("s3cret")));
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
  EXPECT_THAT(Sync().value().stopped_by, HasSubstr("2 runs or jobs could not be fetched"));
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
  EXPECT_THAT(sync::Sync({"o/other", {github_.url()}}, *store, surroundings_).status().message(),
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
    const int last = static_cast<int>(github_.requests.size()) + 4 + round % 2;
    github_.fault = [&](int request, Response&) {
      if (request != last) return;
      killer = std::thread([&] {
        absl::SleepFor(absl::Microseconds(500 * round));
        kill(std::stoi(ReadFile(folder_.Path("pid")).value()), SIGKILL);
      });
    };
    EXPECT_THAT(folder_.Shell(command), HasSubstr("[exit 137]"));
    killer.join();
  }
  github_.fault = nullptr;
  EXPECT_THAT(folder_.Shell(command), HasSubstr("30 runs and 4500 jobs, and is up to date"));
  ExpectEverythingOnce();
}

}  // namespace
}  // namespace muster::testing
