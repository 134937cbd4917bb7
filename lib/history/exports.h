// Reads runs and jobs from JSON exports of any size, as GitHub's API and `gh` write them.

#ifndef MUSTER_LIB_HISTORY_EXPORTS_H_
#define MUSTER_LIB_HISTORY_EXPORTS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/history/records.h"
#include "lib/host/file_io.h"

namespace muster::history {

// Splits a stream of JSON into objects that are small enough to parse, without keeping all of it in
// memory. It descends into arrays, and into the arrays of an object that is too large.
class JsonSplitter {
 public:
  static constexpr size_t kMaxObjectBytes = size_t{32} << 20;
  // An object is followed by this many readable bytes, which simdjson needs.
  static constexpr size_t kPadding = 64;

  // A visitor's result for some text that may be an object.
  struct Verdict {
    bool is_json = true;
    std::string problem;  // Set if it is JSON but not a valid record.
    size_t offset = 0;    // Where in the text that error is.
  };
  using Visitor = absl::FunctionRef<Verdict(std::string_view)>;

  JsonSplitter(TextStream& stream, Visitor visit) : stream_(stream), visit_(visit) {}

  // Visits every object. Errors name the file and line.
  absl::Status Split();

 private:
  absl::Status ReadValue(int depth);
  absl::Status ReadArray(int depth);
  absl::Status ReadLargeObject(int depth);
  absl::Status Expect(char expected);

  // Skips blanks, and returns the next byte, or 0 at the end.
  char Peek();
  // Reads more input. Returns false at the end, or after an error, which is kept in `failure_`.
  bool Fill();
  std::string_view rest() const { return std::string_view(buffer_).substr(position_); }
  // Returns the length of the value that starts here, or of as much of it as the file has. Returns
  // nullopt if it is too large.
  std::optional<size_t> Measure();
  Verdict Visit(size_t length);

  absl::Status ErrorAt(size_t offset, std::string_view message) const;
  absl::Status SyntaxError(size_t length) const;

  TextStream& stream_;
  Visitor visit_;
  std::string buffer_;
  size_t position_ = 0;
  int64_t lines_dropped_ = 0;
  bool one_to_a_line_ = true;
  absl::Status failure_;
};

// Reads REST pages of runs or jobs, arrays, JSON Lines, webhook payloads and `gh run view --json`,
// in any sequence. Errors name the file and line, and `sink` may have received earlier records.
absl::Status ReadExport(TextStream& stream, Sink& sink);

// Reads one run or job. If the record is at fault, and not `sink`, the error is InvalidArgument.
absl::Status ReadRecord(std::string_view json, Sink& sink);

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_EXPORTS_H_
