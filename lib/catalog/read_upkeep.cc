#include "lib/catalog/read_upkeep.h"

#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "lib/catalog/upkeep.h"
#include "lib/filter/pattern.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {

void ReadUpkeep(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  Upkeep& upkeep = resolver.catalog().upkeep;
  if (file.repository().has_public_()) upkeep.is_public = file.repository().public_();

  ForEachValue(
      file.waivers(), outline, "waivers", [&](const v1::Waiver& waiver, const Outline& at) {
        resolver.RequireFields("waiver", at, {"check"});
        if (absl::StripAsciiWhitespace(waiver.reason()).empty())
          resolver.Error(at.location, "a waiver needs a `reason`");
        upkeep.waivers.push_back(
            {waiver.check(), waiver.file(), waiver.message(), waiver.reason(), at.location});
      });

  ForEachValue(
      file.registries(), outline, "registries",
      [&](const v1::Registry& registry, const Outline& at) {
        if (!resolver.RequireFields("registry", at, {"axis", "file", "pattern"})) return;
        resolver.Require("axis", registry.axis(), at.Field("axis").location);
        if (upkeep.registries.size() == kMaxListed) {
          resolver.Error(at.location,
                         absl::StrCat("a catalog may have at most ", kMaxListed, " registries"));
        }
        const auto parse = [](const std::string& text) { return filter::Pattern::Parse(text); };
        upkeep.registries.push_back({registry.axis(), ResolveBeside("", registry.file()),
                                     registry.pattern(), Mapped(registry.ignore(), parse),
                                     at.location});
      });

  ForEachValue(file.prices(), outline, "prices", [&](const v1::Price& price, const Outline& at) {
    if (!resolver.RequireFields("price", at, {"runner", "usd_per_minute"})) return;
    if (std::isnan(price.usd_per_minute()) || price.usd_per_minute() < 0 ||
        price.usd_per_minute() > 1000) {
      resolver.Error(at.Field("usd_per_minute").location,
                     "a price is from 0 to 1000 dollars a minute");
      return;
    }
    upkeep.prices.push_back({filter::Pattern::Parse(absl::AsciiStrToLower(price.runner())),
                             std::llround(price.usd_per_minute() * 1e6)});
  });
}

}  // namespace muster::catalog
