#include "lib/history/history.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/status_macros.h"
#include "lib/history/database.h"
#include "lib/history/exports.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/host/file_io.h"
#include "sqlite3.h"
#include "tests/support/scratch.h"

namespace muster::history {
namespace {

using ::testing::HasSubstr;

std::string JobJson(int id, const std::string& name) {
  return absl::StrFormat(
      R"({"id": %d, "name": "%s", "conclusion": "success", "started_at": "2026-03-02T10:00:00Z", "completed_at": "2026-03-02T11:01:00+01:00"})",
      id, name);
}

absl::StatusOr<History> Read(const std::string& bytes) {
  const testing::Scratch folder;
  HistoryBuilder builder;
  RETURN_IF_ERROR(ReadRecords(folder.Write("jobs.json", bytes), builder));
  return std::move(builder).Finish({}, {});
}

std::string ManyJobs(int count, const std::string& name, std::string_view separator) {
  std::string text = JobJson(1, name);
  for (int id = 2; id <= count; ++id) absl::StrAppend(&text, separator, JobJson(id, name));
  return text;
}

TEST(Exports, RecordsMaySpanReadsInAnyLayout) {
  const std::string name = R"(a \"}] \\)";
  for (const std::string& text : {ManyJobs(9000, name, "\n"), ManyJobs(9000, name, ""),
                                  "[" + ManyJobs(9000, name, ",\r\n") + "]"}) {
    const History history = Read(text).value();
    ASSERT_EQ(history.jobs.size(), 9000);
    EXPECT_EQ(history.texts[history.jobs.back().name], R"(a "}] \)");
    EXPECT_EQ(history.jobs.back().seconds(), 60);
  }
}

TEST(Exports, APageMayBeLargerThanARecordMay) {
  const std::string jobs = ManyJobs(3500, std::string(10'000, 'x'), ",\n");
  ASSERT_GT(jobs.size(), JsonSplitter::kMaxObjectBytes);
  EXPECT_EQ(Read(R"({"total_count": 3500, "jobs": [)" + jobs + R"(], "more": {"a": [1]}})")
                .value()
                .jobs.size(),
            3500);
  EXPECT_THAT(Read(R"({"jobs": [)" + jobs).status().message(),
              HasSubstr("jobs.json:3500: the file is cut off here"));
}

TEST(Exports, LinesAreCountedAcrossReads) {
  EXPECT_THAT(
      Read(ManyJobs(9000, "a", "\n") + "\n{\"id\": 1,\n" + JobJson(1, "a")).status().message(),
      HasSubstr("jobs.json:9001: this record is cut off"));
}

TEST(Store, RefusesANewerFileAndLeavesItUntouched) {
  const testing::Scratch folder;
  const std::string path = folder.Path("history.db");
  ASSERT_TRUE(Store::Open(path, /*create=*/true)
                  .value()
                  ->database()
                  .Script("PRAGMA user_version = 3")
                  .ok());
  const std::string before = ReadFile(path).value();
  EXPECT_THAT(Store::Open(path, /*create=*/true).status().message(),
              HasSubstr("from a newer release"));
  EXPECT_EQ(ReadFile(path).value(), before);
}

// A file of version 1 with one job.
std::string WriteVersion1(const testing::Scratch& folder) {
  const std::string path = folder.Path("history.db");
  const auto store = Store::Open(path, /*create=*/true).value();
  EXPECT_TRUE(store->Add(JobRecord{.id = 1, .name = "a", .conclusion = "success"}).ok());
  EXPECT_TRUE(store->database()
                  .Script("ALTER TABLE runs DROP head_sha; ALTER TABLE runs DROP repository;"
                          "ALTER TABLE runs DROP head_repository; ALTER TABLE jobs DROP repository;"
                          "PRAGMA user_version = 1")
                  .ok());
  return path;
}

size_t JobsIn(const std::string& path) {
  HistoryBuilder builder;
  EXPECT_EQ(ReadRecords(path, builder), absl::OkStatus());
  return std::move(builder).Finish({}, {}).jobs.size();
}

// Opens the file to write, and is killed as the last table is about to be altered.
void DieInMigration(const std::string& path) {
  static constexpr auto kTrace = [](unsigned /*kind*/, void* /*own*/, void* /*statement*/,
                                    void* sql) {
    return absl::StrContains(static_cast<const char*>(sql), "ALTER TABLE jobs")
               ? std::raise(SIGKILL)
               : 0;
  };
  const auto watch = +[](sqlite3* connection) {
    return sqlite3_trace_v2(connection, SQLITE_TRACE_STMT, +kTrace, nullptr);
  };
  // NOLINTNEXTLINE: SQLite takes an extension as a function of another type.
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(reinterpret_cast<void*>(watch)));
  Store::Open(path, /*create=*/true).IgnoreError();
}

TEST(Store, ReadsVersion1AsItIs) {
  const testing::Scratch folder;
  const std::string path = WriteVersion1(folder);
  const std::string before = ReadFile(path).value();
  EXPECT_EQ(JobsIn(path), 1);
  EXPECT_EQ(ReadFile(path).value(), before);
}

TEST(Store, AMigrationThatIsKilledLosesNothingAndIsDoneAgain) {
  const testing::Scratch folder;
  const std::string path = WriteVersion1(folder);
  const std::string before = ReadFile(path).value();
  EXPECT_EXIT(DieInMigration(path), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(JobsIn(path), 1);
  EXPECT_EQ(ReadFile(path).value(), before);

  const auto store = Store::Open(path, /*create=*/true).value();
  EXPECT_EQ(store->database().Number("PRAGMA user_version").value(), 2);
  EXPECT_TRUE(
      store->Add(JobRecord{.id = 2, .name = "b", .conclusion = "success", .repository = "o/r"})
          .ok());
  EXPECT_EQ(JobsIn(path), 2);
}

TEST(Store, RefusesAFileThatIsCutOffAnywhere) {
  const testing::Scratch folder;
  const std::string path = folder.Path("history.db");
  ASSERT_TRUE(Store::Open(path, /*create=*/true).value()->Add(JobRecord{.id = 1}).ok());
  const std::string whole = ReadFile(path).value();
  for (const size_t kept : {whole.size() - 1, whole.size() - 1000, whole.size() - 4096,
                            size_t{4096}, size_t{100}, size_t{1}}) {
    folder.Write("history.db", whole.substr(0, kept));
    EXPECT_THAT(Store::Open(path, /*create=*/true).status().message(),
                HasSubstr("history.db: the file is cut off"))
        << kept;
    EXPECT_EQ(ReadFile(path).value(), whole.substr(0, kept));
  }
}

TEST(Store, RefusesAnotherProgramsDatabase) {
  const testing::Scratch folder;
  const std::string path = folder.Path("other.db");
  ASSERT_TRUE(
      Database::Open(path, /*create=*/true).value()->Script("CREATE TABLE notes (text)").ok());
  const std::string before = ReadFile(path).value();
  EXPECT_THAT(Store::Open(path, /*create=*/true).status().message(),
              HasSubstr("not a Muster history file"));
  EXPECT_EQ(ReadFile(path).value(), before);
}

TEST(Store, MergesRecordsAsTheBuilderDoesInAnyOrder) {
  std::vector<JobRecord> records = {
      {.id = 1, .name = "a", .status = "queued", .started = 50, .runner_id = 0, .steps = 0},
      {.id = 1,
       .name = "a",
       .status = "in_progress",
       .started = 100,
       .labels = "big",
       .runner_id = 7},
      {.id = 1,
       .name = "a",
       .status = "completed",
       .conclusion = "failure",
       .started = 100,
       .completed = 160}};
  const auto by_status = [](const JobRecord& a, const JobRecord& b) { return a.status < b.status; };
  std::ranges::sort(records, by_status);
  do {
    const testing::Scratch folder;
    const auto store = Store::Open(folder.Path("history.db"), /*create=*/true).value();
    std::array<HistoryBuilder, 2> builders;
    for (const JobRecord& record : records)
      ASSERT_TRUE(store->Add(record).ok() && builders[0].Add(record).ok());
    ASSERT_TRUE(store->CopyTo(builders[1]).ok());
    for (HistoryBuilder& builder : builders) {
      const History history = std::move(builder).Finish({}, {});
      EXPECT_EQ(history.jobs.at(0).seconds(), 60);
      EXPECT_EQ(history.texts[history.jobs.at(0).labels], "big");
    }
  } while (std::ranges::next_permutation(records, by_status).found);
}

}  // namespace
}  // namespace muster::history
