#include "lib/workflow/job_fields.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/workflow/template.h"

namespace muster::workflow {
namespace {

using expr::Value;

void AppendSegments(const Value& value, std::vector<std::string>& segments) {
  if (value.is_array()) {
    for (const Value& item : value.array().items) AppendSegments(item, segments);
  } else if (value.is_object()) {
    for (const auto& member : value.object().members) AppendSegments(member.value, segments);
  } else if (std::string text = expr::Display(value); !text.empty()) {
    segments.push_back(std::move(text));
  }
}

void LeaveUnevaluated(std::string_view part, const Value& value, plan::Job& job) {
  job.unevaluated[std::string(part)] = value;
  expr::MergeSources(job.unevaluated_for, expr::SourcesOf(value));
}

}  // namespace

absl::Status SetRunner(const Value& runs_on, plan::Job& job, Location& blame) {
  if (!runs_on.IsFullyKnown()) {
    LeaveUnevaluated(plan::kRunnerPart, runs_on, job);
    return absl::OkStatus();
  }
  const Value* labels = runs_on.is_object() ? runs_on.Find("labels") : &runs_on;
  if (const Value* group = runs_on.Find("group")) job.runner_group = expr::ToText(*group);
  std::vector<std::string> names;
  if (labels != nullptr) AppendSegments(*labels, names);
  if (names.empty() && job.runner_group.empty()) {
    return WrongType("`runs-on` takes labels or a group",
                     runs_on.is_object() ? runs_on : Value().At(runs_on.origin()), blame);
  }
  job.runner = std::move(names);
  job.runner_location = runs_on.origin();
  return absl::OkStatus();
}

absl::Status SetTimeout(const Value& minutes, plan::Job& job, Location& blame) {
  job.timeout_location = minutes.origin();
  if (minutes.is_unknown()) {
    LeaveUnevaluated(plan::kTimeoutPart, minutes, job);
    return absl::OkStatus();
  }
  if (!minutes.is_number() || std::isnan(minutes.number()))
    return WrongType("`timeout-minutes` takes a number", minutes, blame);
  job.timeout_minutes =
      static_cast<int>(std::clamp<double>(minutes.number(), 0, std::numeric_limits<int>::max()));
  return absl::OkStatus();
}

std::string NameWithValues(std::string_view base, std::span<const Value> shown) {
  std::vector<std::string> segments;
  for (const Value& value : shown) AppendSegments(value, segments);
  return segments.empty() ? std::string(base)
                          : absl::StrCat(base, " (", absl::StrJoin(segments, ", "), ")");
}

std::string CutName(std::string_view name) {
  constexpr int kLongest = 100;
  return Ellipsize(name, kLongest);
}

}  // namespace muster::workflow
