#include "lib/history/database.h"

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/host/file_io.h"
#include "sqlite3.h"

namespace muster::history {
namespace {

absl::Status Damaged(const std::string& path) {
  return absl::DataLossError(
      path + ": the file is cut off or damaged; restore a copy, or remove it and sync again");
}

}  // namespace

bool Database::Row::IsNull(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

int64_t Database::Row::Number(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Database::Row::Text(int column) const {
  if (column >= sqlite3_column_count(statement_)) return {};
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::string& path, bool create) {
  constexpr int kWaitForLockMilliseconds = 10'000;
  std::unique_ptr<Database> database(new Database(path));
  // The "./" stops SQLite from giving a name such as ":memory:" its special meaning. Even a reader
  // asks for write access, to roll back a transaction that a killed process left.
  NoteInput(path);
  const std::string file = path.starts_with('/') ? path : "./" + path;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  if (sqlite3_open_v2(file.c_str(), &database->connection_, flags, nullptr) != SQLITE_OK)
    return database->Failure();
  sqlite3_busy_timeout(database->connection_, kWaitForLockMilliseconds);
  RETURN_IF_ERROR(database->CheckWhole());
  return database;
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

absl::Status Database::CheckWhole() {
  // This read rolls back what a killed process left. SQLite notices missing pages, but reads the
  // missing end of a page as zeros.
  RETURN_IF_ERROR(Run("PRAGMA schema_version"));
  ASSIGN_OR_RETURN(const int64_t page_bytes, Number("PRAGMA page_size"));
  return FileSize(path_).value_or(0) % page_bytes == 0 ? absl::OkStatus() : Damaged(path_);
}

absl::Status Database::Failure() const {
  if (sqlite3_errcode(connection_) == SQLITE_CORRUPT) return Damaged(path_);
  return absl::InternalError(absl::StrCat(path_, ": ", sqlite3_errmsg(connection_)));
}

absl::Status Database::Script(const std::string& sql) {
  return sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK
             ? absl::OkStatus()
             : Failure();
}

absl::Status Database::Query(const char* sql, std::initializer_list<Cell> parameters,
                             absl::FunctionRef<absl::Status(const Row&)> visit) {
  sqlite3_stmt*& kept = statements_[sql];
  if (kept == nullptr && sqlite3_prepare_v2(connection_, sql, -1, &kept, nullptr) != SQLITE_OK)
    return Failure();
  sqlite3_stmt* const statement = kept;
  const absl::Cleanup reset = [statement] {
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
  };
  int position = 0;
  for (const Cell& cell : parameters) {
    ++position;
    if (const auto* number = std::get_if<int64_t>(&cell))
      sqlite3_bind_int64(statement, position, *number);
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
      sqlite3_bind_text64(statement, position, text->empty() ? "" : text->data(), text->size(),
                          SQLITE_STATIC, SQLITE_UTF8);
    }
  }
  int result = sqlite3_step(statement);
  for (; result == SQLITE_ROW; result = sqlite3_step(statement))
    RETURN_IF_ERROR(visit(Row(statement)));
  return result == SQLITE_DONE ? absl::OkStatus() : Failure();
}

absl::Status Database::Run(const char* sql, std::initializer_list<Cell> parameters) {
  return Query(sql, parameters, [](const Row&) { return absl::OkStatus(); });
}

absl::StatusOr<int64_t> Database::Number(const char* sql, std::initializer_list<Cell> parameters) {
  int64_t number = 0;
  RETURN_IF_ERROR(Query(sql, parameters, [&](const Row& row) {
    number = row.Number(0);
    return absl::OkStatus();
  }));
  return number;
}

absl::Status Database::Transaction(absl::FunctionRef<absl::Status()> work) {
  RETURN_IF_ERROR(Run("BEGIN IMMEDIATE"));
  absl::Status status = work();
  if (status.ok()) status = Run("COMMIT");
  if (!status.ok()) Run("ROLLBACK").IgnoreError();
  return status;
}

}  // namespace muster::history
