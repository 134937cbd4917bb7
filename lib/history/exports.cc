#include "lib/history/exports.h"

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/history/fields.h"
#include "lib/history/json_splitter.h"
#include "lib/history/records.h"
#include "lib/host/text_stream.h"
#include "simdjson.h"

namespace muster::history {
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
  // `run` is the one around a job, where `gh run view` gives it.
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
        return absl::InvalidArgumentError("a list of jobs or runs holds something else");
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
  return verdict.complaint.empty() ? absl::OkStatus()
                                   : absl::InvalidArgumentError(verdict.complaint);
}

}  // namespace muster::history
