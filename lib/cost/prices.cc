#include "lib/cost/prices.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/catalog/catalog.h"
#include "lib/plan/limits.h"

namespace muster::cost {

std::optional<int64_t> Prices::PerMinute(std::span<const std::string> labels,
                                         std::string_view workflow) const {
  for (const catalog::Price& price : std::views::reverse(own_)) {
    const auto fits = [&](const std::string& label) {
      return price.runner.Fits(absl::AsciiStrToLower(label));
    };
    if (!labels.empty() && std::ranges::any_of(labels, fits) != price.runner.negated)
      return price.usd_micros_per_minute;
  }
  const std::optional<plan::HostedRunner> hosted = plan::FindHostedRunner(labels);
  if (!hosted) return std::nullopt;
  const bool is_free = is_public_ || workflow.starts_with("dynamic/dependabot/") ||
                       workflow.starts_with("dynamic/pages/");
  return is_free && hosted->standard ? 0 : hosted->usd_micros_per_minute;
}

std::string Prices::Basis() const {
  return absl::StrCat("Prices are ", own_.empty() ? "" : "the catalog's, and else ", "GitHub's of ",
                      plan::kListPriceDate,
                      is_public_
                          ? ", with standard runners free in this public repository."
                          : ", before any included minutes; --public makes standard runners free.");
}

void Spend::Add(double more_hours, std::optional<int64_t> price_per_minute,
                std::optional<double> billed_hours) {
  // Terms that cancel out can leave a tiny rounding error.
  const auto sum = [](double a, double b) { return std::abs(a + b) < 1e-9 ? 0 : a + b; };
  hours = sum(hours, more_hours);
  if (price_per_minute) {
    usd = sum(usd.value_or(0), billed_hours.value_or(more_hours) * 60 *
                                   static_cast<double>(*price_per_minute) / 1e6);
  } else {
    unpriced_hours = sum(unpriced_hours, more_hours);
  }
}

}  // namespace muster::cost
