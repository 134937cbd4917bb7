#ifndef MUSTER_LIB_HISTORY_EXPORTS_H_
#define MUSTER_LIB_HISTORY_EXPORTS_H_

#include <string_view>

#include "absl/status/status.h"
#include "lib/history/records.h"
#include "lib/host/text_stream.h"

namespace muster::history {

// Reads REST pages of runs or jobs, arrays, JSON Lines, webhook payloads and `gh run view --json`,
// any of them back to back. After an error, which has the file and line, `sink` holds a part.
absl::Status ReadExport(TextStream& stream, Sink& sink);

// Reads one run or job. If the record is at fault, and not `sink`, the error is InvalidArgument.
absl::Status ReadRecord(std::string_view json, Sink& sink);

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_EXPORTS_H_
