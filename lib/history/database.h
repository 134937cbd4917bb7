// A thin wrapper around SQLite, whose errors name the file.

#ifndef MUSTER_LIB_HISTORY_DATABASE_H_
#define MUSTER_LIB_HISTORY_DATABASE_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

struct sqlite3;
struct sqlite3_stmt;

namespace muster::history {

class Database {
 public:
  using Cell = std::variant<std::monostate, int64_t, std::string_view>;

  // One row of a result, valid during a visit.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    bool IsNull(int column) const;
    int64_t Number(int column) const;
    std::string_view Text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  // Fails if the file is truncated.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& path, bool create);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const std::string& path() const { return path_; }

  // Runs any number of statements, with no parameters.
  absl::Status Script(const std::string& sql);
  // `sql` must be a string literal, since the prepared statement is cached by its address.
  absl::Status Run(const char* sql, std::initializer_list<Cell> parameters = {});
  absl::Status Query(const char* sql, std::initializer_list<Cell> parameters,
                     absl::FunctionRef<absl::Status(const Row&)> visit);
  // Returns the first cell of the result, or zero.
  absl::StatusOr<int64_t> Number(const char* sql, std::initializer_list<Cell> parameters = {});

  // Keeps all of `work`'s changes, or none, even if the process is killed.
  absl::Status Transaction(absl::FunctionRef<absl::Status()> work);

 private:
  explicit Database(std::string path) : path_(std::move(path)) {}
  absl::Status CheckWhole();
  absl::Status Failure() const;

  std::string path_;
  sqlite3* connection_ = nullptr;
  absl::flat_hash_map<const void*, sqlite3_stmt*> statements_;
};

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_DATABASE_H_
