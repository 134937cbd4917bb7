#include "lib/render/phrases.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"

namespace muster::render {

Line Place(const Location& location) {
  if (!location.known()) return {};
  return {Faint(" ("), Faint(location.FileAndLine()), Faint(")")};
}

Items ReasonItems(std::span<const plan::Reason> reasons) {
  Items items;
  for (const plan::Reason& reason : reasons) {
    Item& item = items.emplace_back(Line{reason.text} += Place(reason.location));
    if (!reason.note.empty()) item.details.push_back({{reason.note}});
  }
  return items;
}

Items Capped(Items items, size_t most) {
  if (items.size() <= most + 1) return items;
  const size_t rest = items.size() - most;
  items.resize(most);
  items.push_back({{Faint(absl::StrCat("and ", rest, " more"))}});
  return items;
}

Items CaveatItems(const Diagnostics& caveats) {
  return Mapped(caveats.all(),
                [](const Diagnostic& it) { return Item{Line{it.message} += Place(it.location)}; });
}

std::string HintOf(const expr::Source& source) {
  std::string hint = absl::StrReplaceAll(source.hint, {{"{}", source.name}});
  if (source.step != nullptr && !source.step->unreliable_run)
    absl::StrAppend(&hint, " or --run-steps, which runs ", source.step->title);
  return hint;
}

Items UnknownItems(const expr::Sources& sources, size_t most) {
  const auto item_of = [](const auto& source) {
    Item item{{Name(Ellipsize(source->name, 120))}};
    if (!source->hint.empty()) item.line += {Faint(": set it with "), Name(HintOf(*source))};
    if (source->step == nullptr || !source->step->unreliable_run) return item;
    const auto& [why, log] = *source->step->unreliable_run;
    Item& unreliable_run = item.details.emplace_back(Line{Notice("unreliable: "), why} +=
                                                     Place(source->step->location));
    for (const std::string_view line : absl::StrSplit(log, '\n', absl::SkipEmpty()))
      unreliable_run.details.push_back({{Faint("| "), Name(line)}});
    return item;
  };
  return Capped(Mapped(sources, item_of), most);
}

Document StepsDocument(const expr::Sources& unknowns) {
  expr::Sources unreliable;
  std::vector<std::string> untried;
  for (const auto& source : unknowns) {
    const expr::DecidingStep* step = source->step.get();
    if (step != nullptr && step->unreliable_run) unreliable.push_back(source);
    if (step != nullptr && !step->unreliable_run)
      AppendUnique(untried,
                   absl::StrCat(step->title, " of ", BaseName(std::string(step->location.path()))));
  }
  if (!unreliable.empty())
    return {Section{
        {"Steps whose results are unreliable"}, {UnknownItems(unreliable, 12)}, /*folded=*/true}};
  if (untried.empty()) return {};
  return {
      Line{Name("--run-steps"), Faint(" would run "), Faint(Enumerate(untried, 2)), Faint(".")}};
}

Document ObservedDocument(std::span<const plan::Plan> plans) {
  std::vector<std::string> names;
  for (const plan::Plan& plan : plans) {
    for (const plan::Run& run : plan.runs) {
      for (const auto& output : run.observed) AppendUnique(names, output->name);
    }
  }
  if (names.empty()) return {};
  return {Line{Faint("Observed by running steps: "), Name(Enumerate(names, 4))}};
}

std::string Thousands(int64_t number) {
  std::string digits = absl::StrCat(number);
  for (auto end = std::ssize(digits) - 3; end > (number < 0 ? 1 : 0); end -= 3)
    digits.insert(end, ",");
  return digits;
}

std::string Decimal(double number) {
  const double size = std::abs(number);
  if (size >= 1000) return Thousands(std::llround(number));
  if (size > 0 && size < 0.005)
    return absl::StrFormat("%.*f", static_cast<int>(std::ceil(-std::log10(size))), number);
  return absl::StrFormat("%.*f", size >= 100 ? 1 : 2, number);
}

std::string Duration(double seconds) {
  if (seconds < 59.95) return absl::StrFormat("%.3g s", seconds);
  return seconds < 5997 ? absl::StrFormat("%.3g min", std::round(seconds / 6) / 10)
                        : Thousands(std::llround(seconds / 60)) + " min";
}

std::string Signed(double number) { return (number > 0 ? "+" : "") + Decimal(number); }

}  // namespace muster::render
