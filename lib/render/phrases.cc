#include "lib/render/phrases.h"

#include "absl/strings/str_cat.h"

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

std::string Thousands(int64_t number) {
  std::string digits = absl::StrCat(number);
  for (auto end = std::ssize(digits) - 3; end > (number < 0 ? 1 : 0); end -= 3)
    digits.insert(end, ",");
  return digits;
}

}  // namespace muster::render
