// Runner prices, and sums of runner time with their cost.

#ifndef MUSTER_LIB_COST_PRICES_H_
#define MUSTER_LIB_COST_PRICES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/catalog/catalog.h"
#include "lib/plan/job.h"

namespace muster::cost {

inline constexpr double kDaysPerMonth = 30.44;

// What a minute of a runner costs: by the catalog, and else by GitHub's list.
class Prices {
 public:
  Prices(std::vector<catalog::Price> own, bool is_public)
      : own_(std::move(own)), is_public_(is_public) {}

  // Returns the price in millionths of a dollar, or nullopt if the runner has no known price, which
  // does not mean free. `workflow` is a path, as the runs of Dependabot and Pages are free on
  // standard runners.
  std::optional<int64_t> PerMinute(std::span<const std::string> labels,
                                   std::string_view workflow = "") const;
  std::optional<int64_t> PerMinute(const plan::Job& job) const {
    return job.runner ? PerMinute(*job.runner) : std::nullopt;
  }

  // Returns a sentence that says where the prices come from.
  std::string Basis() const;

 private:
  std::vector<catalog::Price> own_;
  bool is_public_;
};

// Runner time at some rate, and what is known of its cost.
struct Spend {
  // More may be billed than is used, since each job is rounded up to whole minutes.
  void Add(double more_hours, std::optional<int64_t> price_per_minute,
           std::optional<double> billed_hours = std::nullopt);

  double hours = 0;
  double unpriced_hours = 0;
  std::optional<double> usd;  // Of the hours that have a price, if any has.
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_PRICES_H_
