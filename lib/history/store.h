// The history file: runs and jobs as GitHub gave them, each once, in SQLite.

#ifndef MUSTER_LIB_HISTORY_STORE_H_
#define MUSTER_LIB_HISTORY_STORE_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/version.h"
#include "lib/history/database.h"
#include "lib/history/records.h"

namespace muster::history {

class Store final : public Sink {
 public:
  // Returns whether a file on disk is a database, as opposed to an export.
  static bool IsDatabase(const std::string& path);

  // Refuses another program's database, and one of a newer version, without changing them.
  // `create` is for writing: it also migrates an older file, which reading leaves as it is.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& path, bool create);

  explicit Store(std::unique_ptr<Database> database) : database_(std::move(database)) {}

  // A finished job is never replaced by an unfinished one, nor a run by an older state of it. A
  // field that the new record lacks keeps its stored value.
  absl::Status Add(const JobRecord& job) override;
  absl::Status Add(const RunRecord& run) override;

  absl::Status CopyTo(Sink& sink);

  // Returns text such as "12 runs and 340 jobs".
  absl::StatusOr<std::string> Contents();

  Database& database() { return *database_; }

 private:
  std::unique_ptr<Database> database_;
};

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_STORE_H_
