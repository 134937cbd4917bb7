#include "lib/history/exports.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/history/records.h"
#include "lib/host/file_io.h"
#include "nlohmann/json.hpp"
#include "simdjson.h"

namespace muster::history {
namespace {

constexpr int kMaxDepth = 8;

// Finds the end of a value by its brackets and quotes, across any number of reads.
class Scanner {
 public:
  // Returns true once `length` covers the whole value.
  bool Scan(std::string_view text) {
    while (length < text.size()) {
      if (in_string_) {
        if (!SkipString(text)) return false;
        if (depth_ == 0) return true;
        continue;
      }
      const char c = text[length];
      if (depth_ == 0 && length > 0 && (c == ',' || c == '}' || c == ']')) return true;
      ++length;
      in_string_ = c == '"';
      if (c == '{' || c == '[') ++depth_;
      if ((c == '}' || c == ']') && --depth_ <= 0) return true;
    }
    return false;
  }

  size_t length = 0;

 private:
  bool SkipString(std::string_view text) {
    for (size_t quote = text.find('"', length); quote != std::string_view::npos;
         quote = text.find('"', quote + 1)) {
      size_t slashes = 0;
      while (text[quote - slashes - 1] == '\\') ++slashes;
      if (slashes % 2 != 0) continue;
      length = quote + 1;
      in_string_ = false;
      return true;
    }
    length = text.size();
    return false;
  }

  int64_t depth_ = 0;
  bool in_string_ = false;
};

int64_t CountLines(std::string_view text) {
  int64_t lines = 0;
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    ++lines;
  return lines;
}

}  // namespace

bool JsonSplitter::Fill() {
  if (!failure_.ok()) return false;
  lines_dropped_ += CountLines(std::string_view(buffer_).substr(0, position_));
  buffer_.erase(0, std::exchange(position_, 0));
  const absl::StatusOr<bool> more = stream_.ReadMore(buffer_);
  failure_ = more.status();
  if (absl::IsDataLoss(failure_) && buffer_ == "SQLite format 3")
    failure_ = absl::DataLossError(
        "a history file cannot be compressed or piped; give the path of the file itself");
  if (absl::IsDataLoss(failure_)) failure_ = ErrorAt(buffer_.size(), failure_.message());
  return more.value_or(false);
}

char JsonSplitter::Peek() {
  // Files that were joined keep their byte order marks.
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  while (true) {
    while (rest().size() < kMark.size() && Fill()) {
    }
    if (rest().empty()) return 0;
    const char next = buffer_[position_];
    if (!absl::ascii_isspace(next) && !rest().starts_with(kMark)) return next == 0 ? '?' : next;
    position_ += absl::ascii_isspace(next) ? 1 : kMark.size();
  }
}

std::optional<size_t> JsonSplitter::Measure() {
  Scanner scanner;
  while (!scanner.Scan(rest())) {
    if (scanner.length > kMaxObjectBytes) return std::nullopt;
    if (!Fill()) break;
  }
  return scanner.length;
}

JsonSplitter::Verdict JsonSplitter::Visit(size_t length) {
  if (buffer_.capacity() < buffer_.size() + kPadding) buffer_.reserve(buffer_.size() + kPadding);
  return visit_(rest().substr(0, length));
}

absl::Status JsonSplitter::ErrorAt(size_t offset, std::string_view message) const {
  const int64_t line =
      lines_dropped_ + CountLines(std::string_view(buffer_).substr(0, position_ + offset)) + 1;
  return absl::InvalidArgumentError(absl::StrCat(stream_.name(), ":", line, ": ", message));
}

// simdjson does not say where a mistake is, so a slower parser looks for it.
absl::Status JsonSplitter::SyntaxError(size_t length) const {
  const std::string_view text = absl::StripTrailingAsciiWhitespace(rest().substr(0, length));
  size_t offset = 0;
  try {
    const auto keep_nothing = [](int, nlohmann::json::parse_event_t, nlohmann::json&) {
      return false;
    };
    std::ignore = nlohmann::json::parse(text, keep_nothing);
  } catch (const nlohmann::json::parse_error& error) {
    offset = error.byte - 1;
  } catch (const nlohmann::json::exception&) {
    return ErrorAt(0, "a number here is too large");
  }
  // Where the next record starts on a line of its own, the fault is in the line before.
  const size_t next_record = text.find("\n{");
  if (next_record < offset &&
      !absl::StripTrailingAsciiWhitespace(text.substr(0, next_record)).ends_with(R"(jobs": [)") &&
      nlohmann::json::accept(
          text.substr(next_record, text.find('\n', next_record + 1) - next_record)))
    return ErrorAt(next_record, "this record is cut off");
  return offset >= text.size() ? ErrorAt(text.size(), "the file is cut off here")
                               : ErrorAt(offset, "this is not valid JSON");
}

absl::Status JsonSplitter::Expect(char expected) {
  const char next = Peek();
  if (next != expected)
    return next == 0 ? ErrorAt(0, "the file is cut off here")
                     : ErrorAt(0, "this is not valid JSON");
  ++position_;
  return absl::OkStatus();
}

absl::Status JsonSplitter::ReadArray(int depth) {
  ++position_;
  for (bool first = true; Peek() != ']'; first = false) {
    if (!first) RETURN_IF_ERROR(Expect(','));
    RETURN_IF_ERROR(ReadValue(depth + 1));
  }
  return Expect(']');
}

absl::Status JsonSplitter::ReadLargeObject(int depth) {
  absl::Status too_large = ErrorAt(
      0, absl::StrCat("a record is cut off, or larger than ", kMaxObjectBytes >> 20, " MiB"));
  bool has_records = false;
  ++position_;
  for (bool first = true; Peek() != '}'; first = false) {
    if (!first && Peek() != ',') return has_records ? Expect(',') : too_large;
    position_ += first ? 0 : 1;
    const std::optional<size_t> key = Peek() == '"' ? Measure() : std::nullopt;
    if (!key) return too_large;
    const bool is_list =
        rest().starts_with(R"("jobs")") || rest().starts_with(R"("workflow_runs")");
    position_ += *key;
    RETURN_IF_ERROR(Expect(':'));
    if (Peek() == '[' && is_list) {
      has_records = true;
      RETURN_IF_ERROR(ReadArray(depth));
    } else if (const std::optional<size_t> value = Measure()) {
      position_ += *value;
    } else {
      return too_large;
    }
  }
  return has_records ? Expect('}') : too_large;
}

absl::Status JsonSplitter::ReadValue(int depth) {
  const char next = Peek();
  if (next == '[' && depth < kMaxDepth) return ReadArray(depth);
  if (next != '{' && depth == 0 && absl::StrContainsIgnoreCase(rest().substr(0, 300), "sku"))
    return ErrorAt(0, "this is a usage report, and has no jobs; give it to `cost --billing`");
  if (next != '{' || depth > kMaxDepth)
    return ErrorAt(
        0, next == 0 ? "the file is cut off here" : "expected a JSON object with jobs or runs");

  // In JSON Lines, the line's end gives the record's end without a scan.
  size_t length = depth == 0 && one_to_a_line_ ? rest().find('\n') : std::string_view::npos;
  Verdict verdict = length == std::string_view::npos ? Verdict{.is_json = false} : Visit(length);
  if (!verdict.is_json) {
    one_to_a_line_ &= length == std::string_view::npos;
    const std::optional<size_t> measured = Measure();
    if (!measured) return ReadLargeObject(depth);
    one_to_a_line_ &= *measured == rest().size() || absl::ascii_isspace(rest()[*measured]);
    length = *measured;
    verdict = Visit(length);
  }
  if (!verdict.is_json) return SyntaxError(length);
  if (!verdict.problem.empty()) return ErrorAt(verdict.offset, verdict.problem);
  position_ += length;
  return absl::OkStatus();
}

absl::Status JsonSplitter::Split() {
  absl::Status status;
  while (status.ok() && Peek() != 0) status = ReadValue(0);
  return failure_.ok() ? status : failure_;
}

namespace {

namespace dom = simdjson::dom;

static_assert(JsonSplitter::kPadding >= simdjson::SIMDJSON_PADDING);

class ExportReader {
 public:
  explicit ExportReader(Sink& sink) : sink_(sink) {}

  const absl::Status& sink_status() const { return sink_status_; }

  JsonSplitter::Verdict Read(std::string_view text) {
    dom::object object;
    if (parser_.parse(text.data(), text.size(), /*realloc_if_needed=*/false).get(object) !=
        simdjson::SUCCESS)
      return {.is_json = false};
    const absl::Status status = ReadObject(object, nullptr);
    if (status.ok()) return {};
    // The parser keeps no positions, but a record's id is rarely written before the record.
    const size_t offset = fields_.id == 0 ? 0 : text.find(absl::StrCat(fields_.id));
    return {true, std::string(status.message()), offset == std::string_view::npos ? 0 : offset};
  }

 private:
  // `run` is the run that encloses a job in the output of `gh run view`, or null.
  absl::Status ReadObject(dom::object object, const RunRecord* run) {
    RETURN_IF_ERROR(fields_.Read(object));
    if (fields_.wrapped) return ReadObject(*fields_.wrapped, nullptr);
    if (fields_.list) return ReadList(*fields_.list);
    if (fields_.id == 0) {
      return absl::InvalidArgumentError(
          fields_.message.empty()
              ? "this is neither a job nor a run: it has no id"
              : absl::StrCat("this is an error from GitHub: ", fields_.message));
    }
    if (fields_.is_run) return Keep(sink_.Add(fields_.ToRun()));
    if (!fields_.is_job || fields_.job.name.empty())
      return absl::InvalidArgumentError("this is neither a run nor a job with a name and times");
    JobRecord& job = fields_.job;
    if (run != nullptr) {
      if (job.run_id == 0) job.run_id = run->id;
      if (job.attempt == 0) job.attempt = run->attempt;
      if (job.workflow_name.empty()) job.workflow_name = run->name;
    }
    return Keep(sink_.Add(job));
  }

  absl::Status ReadList(dom::array list) {
    RunRecord run = fields_.ToRun();
    for (const dom::element item : list) {
      dom::object record;
      if (item.get(record) != simdjson::SUCCESS)
        return absl::InvalidArgumentError(
            "a list of jobs or runs has an item that is not an object");
      RETURN_IF_ERROR(ReadObject(record, &run));
      if (run.id == 0 && !run.event.empty()) run.id = fields_.job.run_id;
    }
    return run.id == 0 ? absl::OkStatus() : Keep(sink_.Add(run));
  }

  absl::Status Keep(absl::Status status) {
    sink_status_.Update(status);
    return status;
  }

  Sink& sink_;
  absl::Status sink_status_;
  dom::parser parser_;
  Fields fields_;
};

}  // namespace

absl::Status ReadExport(TextStream& stream, Sink& sink) {
  ExportReader reader(sink);
  const auto visit = [&](std::string_view text) { return reader.Read(text); };
  const absl::Status status = JsonSplitter(stream, visit).Split();
  return reader.sink_status().ok() ? status : reader.sink_status();
}

absl::Status ReadRecord(std::string_view json, Sink& sink) {
  ExportReader reader(sink);
  const JsonSplitter::Verdict verdict = reader.Read(simdjson::padded_string(json));
  RETURN_IF_ERROR(reader.sink_status());
  if (!verdict.is_json) return absl::InvalidArgumentError("it is not a valid JSON object");
  return verdict.problem.empty() ? absl::OkStatus() : absl::InvalidArgumentError(verdict.problem);
}

}  // namespace muster::history
