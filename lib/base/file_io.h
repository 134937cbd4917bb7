#ifndef MUSTER_LIB_BASE_FILE_IO_H_
#define MUSTER_LIB_BASE_FILE_IO_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace muster {

// The most that Muster reads of a catalog or workflow. GitHub stops at 1,048,576 characters.
inline constexpr size_t kMaxSourceBytes = size_t{8} << 20;

// The error for a file of more than kMaxSourceBytes.
absl::Status FileTooLarge();

// Errors give the cause without the path. A missing file is NotFound.
absl::StatusOr<std::string> ReadFile(const std::string& path);

bool IsFolder(const std::string& path);

// Writes all of `bytes` to a file descriptor.
absl::Status WriteAll(int descriptor, std::string_view bytes);

// Appends `lines` to a file, starting on a line of their own. After an error the file holds what it
// held before.
absl::Status AppendLines(const std::string& path, std::string_view lines);

// Records that the run reads this open file, or this path. ReadFile does so itself.
void NoteInput(int descriptor);
void NoteInput(const std::string& path);

// Fails if the run has read this file, under any of its names.
absl::Status CheckIsNoInput(const std::string& path);

// Gives a file this content in one step: a reader sees the old or the new, never a part. Errors
// name the file.
absl::Status ReplaceFile(const std::string& path, std::string_view bytes);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_FILE_IO_H_
