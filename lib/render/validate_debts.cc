#include "lib/render/validate_debts.h"

#include <array>
#include <span>
#include <string>
#include <utility>

#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/checks/debts.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {

Document DebtsDocument(std::span<const checks::Debt> debts) {
  if (debts.empty()) return {Line{"Nothing is excluded or disabled."}};
  constexpr std::array kTitles = {"Excludes of the catalog", "Excludes of workflows",
                                  "Disabled jobs"};
  Groups<int, Item> by_kind;
  for (const checks::Debt& debt : debts) {
    Item item{Line{Name(debt.what)} += Place(debt.location)};
    item.details.push_back({{debt.reason.empty() ? Faint("no reason given") : Span(debt.reason)}});
    Line terms = {debt.issue.empty() ? Faint("no issue") : Name(debt.issue), ", "};
    if (debt.expires.empty()) {
      terms += {Faint("no expiry")};
    } else {
      terms += {debt.expired ? Bad("expired on ") : Span("expires on "), debt.expires};
    }
    item.details.push_back({terms});
    by_kind[static_cast<int>(debt.kind)].push_back(std::move(item));
  }
  return Mapped(by_kind, [&](const auto& it) -> Block {
    return Section{{kTitles.at(it.first)}, {it.second}};
  });
}

std::string DebtsJson(std::span<const checks::Debt> debts) {
  return Dump(
      {{"excludes", JsonArray(debts, [](const checks::Debt& debt) {
          constexpr std::array kKinds = {"CATALOG_EXCLUDE", "MATRIX_EXCLUDE", "DISABLED_JOB"};
          Json json = {{"kind", kKinds.at(static_cast<int>(debt.kind))}, {"what", debt.what}};
          SetPlace(debt.location, json);
          SetIfKnown(json, "reason", debt.reason);
          SetIfKnown(json, "issue", debt.issue);
          SetIfKnown(json, "expires", debt.expires);
          json["expired"] = debt.expired;
          return json;
        })}});
}

}  // namespace muster::render
