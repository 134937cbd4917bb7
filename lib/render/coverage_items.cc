#include "lib/render/coverage_items.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Item RemainderItem(const coverage::Remainder& remainder) {
  using Kind = coverage::Remainder::Kind;
  const bool one = remainder.values.size() == 1;
  const auto listed = [](const std::vector<std::string>& names, size_t most) {
    return Name(Enumerate(
        Mapped(names, [](const std::string& name) { return Ellipsize(name, 80); }), most));
  };
  Line line = {Faint(remainder.axis), " ",
               listed(remainder.values, remainder.kind == Kind::kNothing ? 50 : 8)};
  if (remainder.kind == Kind::kNothing)
    return {line += {Bad(one ? " loses its last job" : " lose their last job")}};
  if (remainder.kind == Kind::kUnknown)
    return {line += {Notice(" may have no job left"), ": the matrix is no longer known"}};
  line += {one ? " still runs" : " still run", remainder.kind == Kind::kJobs ? " in " : " on "};
  if (remainder.kind == Kind::kElsewhere) line.spans.back() = ", but only on ";
  return {line += {listed(remainder.cover, 4)}};
}

namespace {

std::string_view JsonWord(coverage::Remainder::Kind kind) {
  using enum coverage::Remainder::Kind;
  switch (kind) {
    case kNothing:
      return "NOTHING";
    case kUnknown:
      return "UNKNOWN";
    case kElsewhere:
      return "OTHER_SCENARIOS";
    case kPartners:
      return "OTHER_VALUES";
    case kJobs:
      return "OTHER_JOBS";
  }
  return "";
}

}  // namespace

Json RemainderJson(const coverage::Remainder& remainder) {
  return {{"axis", remainder.axis},
          {"values", remainder.values},
          {"left", JsonWord(remainder.kind)},
          {"cover", remainder.cover}};
}

}  // namespace muster::render
