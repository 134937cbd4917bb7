#include "lib/render/coverage_items.h"

#include <array>
#include <cstddef>
#include <string>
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

Json RemainderJson(const coverage::Remainder& remainder) {
  constexpr std::array kKinds = {"NOTHING", "UNKNOWN", "OTHER_SCENARIOS", "OTHER_VALUES",
                                 "OTHER_JOBS"};
  return {{"axis", remainder.axis},
          {"values", remainder.values},
          {"left", kKinds.at(static_cast<int>(remainder.kind))},
          {"cover", remainder.cover}};
}

}  // namespace muster::render
