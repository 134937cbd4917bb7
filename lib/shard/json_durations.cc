#include "lib/shard/json_durations.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/escape.h"
#include "lib/base/json_file.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/shard/durations.h"
#include "simdjson.h"

namespace muster::shard {
namespace {

namespace dom = simdjson::dom;
using simdjson::SUCCESS;

class Reader {
 public:
  Reader(const SourceFile& file, absl::FunctionRef<void(std::string_view, Micros)> add)
      : file_(file), add_(add) {}

  absl::Status Read(dom::element root) const {
    dom::array list;
    dom::object object;
    if (root["tests"].get(list) == SUCCESS) return ReadReport(list);
    if (root.get(list) == SUCCESS) return ReadPairs(list);
    if (root.get(object) != SUCCESS) return Unrecognised();
    if (root["summary"].is_object())
      return absl::InvalidArgumentError(file_.path() +
                                        ": this report has only a summary, and no tests");
    for (const auto [test, seconds] : object) RETURN_IF_ERROR(Add(test, {seconds}));
    return absl::OkStatus();
  }

 private:
  absl::Status Unrecognised() const {
    return absl::InvalidArgumentError(
        file_.path() +
        ": this is neither pytest-split's file, JUnit XML nor pytest-json-report's output");
  }

  absl::Status Complain(std::string_view test, std::string_view message) const {
    const size_t offset = std::min(file_.text().find(JsonString(test)),
                                   file_.text().find(absl::StrCat("\"", test, "\"")));
    return absl::InvalidArgumentError(absl::StrCat(
        offset == std::string::npos ? file_.path() : Location::AtOffset(file_, offset).ToString(),
        ": ", message));
  }

  absl::Status Add(std::string_view test, const absl::InlinedVector<dom::element, 3>& stages,
                   bool skipped = false) const {
    if (test.empty() || test.find_first_of("\r\n") != std::string_view::npos)
      return Complain(test, "a test's id must be one line");
    Micros total = 0;
    for (const dom::element stage : stages) {
      double seconds = 0;
      const std::optional<Micros> time =
          stage.get(seconds) == SUCCESS ? FromSeconds(seconds) : std::nullopt;
      if (!time)
        return Complain(test, absl::StrCat("the duration of ", Quote(test), kNotADuration));
      total += *time;
    }
    add_(test, skipped || stages.empty() ? kSkipped : total);
    return absl::OkStatus();
  }

  absl::Status ReadPairs(dom::array pairs) const {
    for (const dom::element pair : pairs) {
      std::string_view test;
      dom::element seconds;
      if (pair.at(0).get(test) != SUCCESS || pair.at(1).get(seconds) != SUCCESS)
        return Unrecognised();
      RETURN_IF_ERROR(Add(test, {seconds}));
    }
    return absl::OkStatus();
  }

  absl::Status ReadReport(dom::array tests) const {
    for (const dom::element entry : tests) {
      std::string_view test;
      if (entry["nodeid"].get(test) != SUCCESS) return Unrecognised();
      absl::InlinedVector<dom::element, 3> stages;
      for (const char* stage : {"setup", "call", "teardown"}) {
        if (dom::element seconds; entry[stage]["duration"].get(seconds) == SUCCESS)
          stages.push_back(seconds);
      }
      std::string_view outcome;
      RETURN_IF_ERROR(
          Add(test, stages, entry["outcome"].get(outcome) == SUCCESS && outcome == "skipped"));
    }
    return absl::OkStatus();
  }

  const SourceFile& file_;
  absl::FunctionRef<void(std::string_view, Micros)> add_;
};

}  // namespace

absl::Status ReadJsonDurations(const SourceFile& file,
                               absl::FunctionRef<void(std::string_view, Micros)> add) {
  dom::parser parser;
  dom::element root;
  const simdjson::error_code error = parser.parse(file.text()).get(root);
  if (error == SUCCESS) return Reader(file, add).Read(root);
  // simdjson does not say where a mistake is.
  RETURN_IF_ERROR(ParseJsonFile(file).status());
  return absl::InvalidArgumentError(
      absl::StrCat(file.path(), ": ", simdjson::error_message(error)));
}

}  // namespace muster::shard
