#include "lib/render/diff_alarms.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/diff/omissions.h"
#include "lib/diff/report.h"
#include "lib/diff/required.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"
#include "lib/required/merge_gate.h"

namespace muster::render {
namespace {

using Kind = diff::Omission::Kind;

Item EndangeredItem(const diff::Endangered& found) {
  using Level = required::Reporting::Level;
  const std::string where(required::Describe(found.gate));
  Item item{
      {found.blocks() ? Bad("Required check ") : Notice("Required check "), Name(found.check)}};
  if (found.now == Level::kNever) {
    item.line += {" would no longer report ", where, ", so nothing could merge"};
  } else if (found.now == Level::kSometimes) {
    item.line += {" would no longer always report ", where, ", so some changes could not merge"};
  } else {
    item.line += {" may no longer report ", where, ": that now rests on something unknown"};
  }
  item.line += Place(found.was_at);
  if (!found.new_names.empty())
    item.details.push_back({{"its job now reports as ", Name(Enumerate(found.new_names, 4))}});
  if (found.obstacle)
    item.details.push_back(
        {Line{Ellipsize(found.obstacle->text, 300)} += Place(found.obstacle->location)});
  return item;
}

Item LoosenedItem(const diff::LoosenedGate& gate) {
  return {Line{Bad("Required check "), Name(gate.check), " no longer waits for ",
               Name(Enumerate(gate.jobs, 4)), ", which could then fail and still merge"} +=
          Place(gate.location)};
}

Item CutOffItem(const diff::CutOff& cut) {
  return {Line{Name(BaseName(cut.workflow)), Bad(" would no longer start"), " after ",
               Name(cut.leader), ", as no workflow has that name now. It runs ",
               Name(Enumerate(cut.jobs, 3))} += Place(cut.location)};
}

Item OmissionItem(const diff::Omission& omission) {
  Line line = {Name(omission.workflow)};
  line += omission.kind == Kind::kWouldNotStart
              ? Line{Bad(" would not start")}
              : Line{Bad(" would now fail"), " on ", Name(Enumerate(omission.scenarios, 4))};
  line += {": "};
  bool is_code = false;
  const std::string_view cause =
      absl::StripSuffix(omission.cause.message, ", so the run does not start");
  for (const std::string_view part : absl::StrSplit(cause, '`'))
    line += {Span(std::exchange(is_code, !is_code) ? Style::kName : Style::kPlain, part)};
  return {line += Place(omission.cause.location)};
}

}  // namespace

Items AlarmItems(const diff::Report& report) {
  Items items;
  for (const diff::Omission& omission : report.omissions) {
    if (omission.kind <= Kind::kWouldFail) items.push_back(OmissionItem(omission));
  }
  Append(items, Mapped(report.cut_off, CutOffItem));
  Append(items, Mapped(report.endangered, EndangeredItem));
  Append(items, Mapped(report.loosened, LoosenedItem));
  return items;
}

Items OldBreakageItems(const diff::Report& report) {
  Items items;
  for (const auto& [kind, words] :
       {std::pair(Kind::kDidNotLoad, "Not compared, as it did not load before the change: "),
        std::pair(Kind::kBrokenAsBefore, "Broken before this change, and still: ")}) {
    std::vector<std::string> files;
    for (const diff::Omission& omission : report.omissions) {
      if (omission.kind == kind) files.push_back(BaseName(omission.workflow));
    }
    if (!files.empty()) items.push_back({{words, Name(Enumerate(files))}});
  }
  return items;
}

}  // namespace muster::render
